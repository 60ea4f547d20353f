"""Points as CSV."""

import csv
from pathlib import Path

from .base import Json, replacing
from .points import PHASES, Point

OWN = ("study", "status", "ranks", "format", "transport", "time_us", "speedup", "efficiency")
DETAILS = (
    *("source", "rows", "nnz", "op", "k", "precision", "chosen", "partitioner", "imbalance"),
    *("halo_entries", "setup_ms", "device_name", "shared_gpu"),
)
COLUMNS = (*OWN, *(f"{phase}_us" for phase in PHASES), *DETAILS, "transport_used", "note")


def cell(value: object) -> object:
    """A spreadsheet would take text that starts with one of these for a formula."""
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return value


def row_of(point: Point) -> Json:
    return {
        **{key: getattr(point, key) for key in (*OWN, "note")},
        **{f"{phase}_us": time for phase, time in point.phases_us.items()},
        **{key: point.details.get(key) for key in DETAILS},
        "transport_used": point.details.get("transport"),
    }


def write(points: list[Point], path: Path) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        for point in points:
            writer.writerow({key: cell(value) for key, value in row_of(point).items()})
