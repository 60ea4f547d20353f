"""Errors, files and exit statuses."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

JOBS = Path(__file__).resolve().parents[1]

Json = dict[str, Any]


class JobError(Exception):
    """Wrong usage or bad input, unless the status says that the machine failed."""

    def __init__(self, message: str, status: int = 2) -> None:
        super().__init__(message)
        self.status = status


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def read_json(path: Path) -> Json:
    try:
        value = json.loads(path.read_bytes())
    except ValueError as error:
        raise JobError(f"{path} is not one JSON object: {error}") from None
    if not isinstance(value, dict):
        raise JobError(f"{path} is not one JSON object")
    return value


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if all goes well."""
    if not path.parent.is_dir():
        raise JobError(f"cannot write {path}: there is no folder {path.parent}")
    draft = path.with_name(f".{os.urandom(6).hex()}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: Json) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, indent=2) + "\n", encoding="ascii")


def run_program(main: Callable[[], int]) -> NoReturn:
    try:
        sys.exit(main())
    except JobError as error:
        say(f"jobs: {error}")
        sys.exit(error.status)
    except OSError as error:
        say(f"jobs: {error}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
