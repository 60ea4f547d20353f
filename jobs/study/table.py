"""Points as CSV."""

import csv
from collections.abc import Sequence
from pathlib import Path

from .base import Json, replacing
from .points import PHASES, Point

OWN = ("study", "status", "ranks", "format", "transport", "time_us", "speedup", "efficiency")
DETAILS = (
    *("source", "rows", "nnz", "op", "k", "precision", "chosen", "partitioner", "imbalance"),
    *("halo_entries", "setup_ms", "device_name", "shared_gpu"),
)
COLUMNS = (*OWN, *(f"{phase}_us" for phase in PHASES), *DETAILS, "transport_used", "note")
SOLVE = ("solve_ms", "again_ms", "iterations", "residual", "reason", "method", "precond")
SOLVE_COLUMNS = (*COLUMNS, *SOLVE, "attempts")
LEVEL_OWNER = ("study", "status", "ranks", "format", "transport")
LEVEL = ("rows", "entries", "smoother", "degree", "setup_seconds", "cycle_seconds")
LEVEL_COLUMNS = (*LEVEL_OWNER, "level", "level_ranks", "level_format", *LEVEL)


def cell(value: object) -> object:
    """A spreadsheet would take text that starts with one of these for a formula."""
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return value


def row_of(point: Point) -> Json:
    return {
        **{key: getattr(point, key) for key in (*OWN, "note")},
        **{f"{phase}_us": time for phase, time in point.phases_us.items()},
        **{key: point.details.get(key) for key in (*DETAILS, *SOLVE)},
        "transport_used": point.details.get("transport"),
        "attempts": point.choice() if "attempts" in point.details else None,
    }


def level_rows_of(point: Point) -> list[Json]:
    return [
        {
            **{key: getattr(point, key) for key in LEVEL_OWNER},
            **{key: level.get(key) for key in LEVEL},
            "level": depth,
            "level_ranks": level["ranks"],
            "level_format": level.get("format"),
        }
        for depth, level in enumerate(point.levels)
    ]


def write(rows: list[Json], columns: Sequence[str], path: Path) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows({key: cell(row.get(key)) for key in columns} for row in rows)
