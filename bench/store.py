"""Raw results on disk: one JSON file per suite, one result per line."""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

VERSION = 1

Result = dict[str, Any]


class BenchmarkError(Exception):
    """A fault that the user can mend, and that needs no traceback."""


@dataclass
class Record:
    """One suite's results, all from one kind of machine."""

    machine: dict[str, Any] = field(default_factory=dict)
    results: list[Result] = field(default_factory=list)


def identity(result: Result) -> tuple[Any, ...]:
    keys = ("source", "op", "k", "precision", "format")
    return (*(result[key] for key in keys), result.get("layout", "row-major"))


def load(folder: Path, suite: str) -> Record:
    path = folder / f"{suite}.json"
    if not path.exists():
        return Record()
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] != VERSION:
            raise BenchmarkError(f"{path} has version {stored['version']}; this reads {VERSION}")
        return Record(stored["machine"], stored["results"])
    except (ValueError, KeyError, TypeError) as error:
        raise BenchmarkError(f"{path} is not a file of results: {error!r}") from error


def compact(result: Result) -> str:
    rounded = {k: float(f"{v:.5g}") if isinstance(v, float) else v for k, v in result.items()}
    return json.dumps(rounded, separators=(",", ":"))


def add(folder: Path, suite: str, new: Record) -> None:
    """Replaces the results that were measured again, and keeps the rest.

    Ratios across machines mean nothing, so results from another one are set aside.
    """
    path = folder / f"{suite}.json"
    old = load(folder, suite)
    if any(old.machine.get(key, value) != value for key, value in new.machine.items()):
        aside = path.replace(path.with_suffix(".json.old"))
        print(f"The results from {old.machine} are now in {aside}", file=sys.stderr)
        old = Record()
    results = {identity(result): result for result in old.results + new.results}
    lines = ",\n".join(compact(result) for result in results.values())
    machine = json.dumps(old.machine | new.machine)
    folder.mkdir(parents=True, exist_ok=True)
    replace_text(
        path, f'{{"version": {VERSION}, "machine": {machine}, "results": [\n{lines}\n]}}\n'
    )


def replace_text(path: Path, text: str) -> None:
    """An interrupted write leaves the old file whole."""
    draft = path.with_name(path.name + ".draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
