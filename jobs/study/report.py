"""Turns a sweep's folder into tables and plots."""

import sys
from importlib.util import find_spec
from pathlib import Path

from . import model, solve_model, table
from .base import say
from .plan import Plan
from .points import Series, read_study

Studies = dict[str, list[Series]]


def project(plan: Plan, folder: Path, measured: list[Series]) -> tuple[list[Series], list[str]]:
    """A series for each measured one, or an empty one, and the reasons for those. The model has
    no transports in it, so each format is projected once."""
    projector = solve_model.project if plan.op == "solve" else model.project
    projected: list[Series] = []
    refusals: dict[str, str] = {}
    for series in measured:
        entry = series[0].format
        known = any(earlier[0].format == entry for earlier in projected if earlier)
        try:
            wanted = plan.project > 0 and not known
            projected.append(projector(plan, folder, series) if wanted else [])
            refusals.pop(entry, None)
        except model.OutsideModelError as reason:
            say(f"{series[0].study} {entry}: no projection: {reason}")
            refusals.setdefault(entry, f"NO PROJECTION for format {entry}: {reason}")
            projected.append([])
    return projected, list(refusals.values())


def write_tables(plan: Plan, studies: Studies, paths: tuple[Path, Path]) -> list[Path]:
    """One of the points and one of their levels. A table with no rows left is removed."""
    points = [point for every in studies.values() for series in every for point in series]
    levels = [row for point in points for row in table.level_rows_of(point)]
    columns = table.SOLVE_COLUMNS if plan.op == "solve" else table.COLUMNS
    tables = ((list(map(table.row_of, points)), columns), (levels, table.LEVEL_COLUMNS))
    written = []
    for path, (rows, header) in zip(paths, tables, strict=True):
        if rows:
            table.write(rows, header, path)
            written.append(path)
        else:
            path.unlink(missing_ok=True)
    return written


def write_once(plan: Plan, folder: Path) -> list[Path]:
    measured = {study: read_study(plan, folder, study) for study in plan.studies()}
    projected, refusals = {}, {}
    for study, every in measured.items():
        projected[study], refusals[study] = project(plan, folder, every)
        if not any(projected[study]):
            (folder / f"{study}-projected.png").unlink(missing_ok=True)
    written = [
        *write_tables(plan, measured, (folder / "results.csv", folder / "levels.csv")),
        *write_tables(plan, projected, (folder / "projected.csv", folder / "projected-levels.csv")),
    ]
    if find_spec("matplotlib") is None:
        advice = f"install Matplotlib for {sys.executable}, and run plot.py scaling {folder}"
        say(f"jobs: no plots: {advice}")
        return written

    from . import canvas, scaling, solves  # these import Matplotlib

    draw = solves.figures if plan.op == "solve" else scaling.figures
    for study in plan.studies():
        for name, figure in draw(plan, measured[study], projected[study], refusals[study]).items():
            canvas.save(figure, folder / f"{name}.png")
            written.append(folder / f"{name}.png")
    return written


def write(plan: Plan, folder: Path) -> None:
    """Jobs may end together. Whichever was overtaken by another's result starts again."""
    seen = None
    written: list[Path] = []
    while (results := set(folder.glob("runs/[!.]*"))) != seen:
        seen = results
        written = write_once(plan, folder)
    for path in written:
        say(f"wrote {path}")
