"""Turns a sweep's folder into tables and plots."""

import sys
from importlib.util import find_spec
from pathlib import Path

from . import model, table
from .base import say
from .plan import Plan
from .points import Series, read_study

Studies = dict[str, list[Series]]


def project(plan: Plan, folder: Path, measured: list[Series]) -> list[Series]:
    """A series for each measured one, or an empty one. The model has no transports in it, so each
    format is projected once."""
    projected: list[Series] = []
    for series in measured:
        known = any(earlier[0].format == series[0].format for earlier in projected if earlier)
        try:
            wanted = plan.project > 0 and not known
            projected.append(model.project(plan, folder, series) if wanted else [])
        except model.OutsideModelError as reason:
            say(f"{series[0].study} {series[0].format}: no projection: {reason}")
            projected.append([])
    return projected


def write_once(plan: Plan, folder: Path) -> list[Path]:
    measured = {study: read_study(plan, folder, study) for study in plan.studies()}
    projected = {study: project(plan, folder, every) for study, every in measured.items()}
    written = []
    for name, studies in (("results.csv", measured), ("projected.csv", projected)):
        points = [point for every in studies.values() for series in every for point in series]
        if points:
            table.write(points, folder / name)
            written.append(folder / name)
    if find_spec("matplotlib") is None:
        advice = f"install Matplotlib for {sys.executable}, and run plot.py scaling {folder}"
        say(f"jobs: no plots: {advice}")
        return written

    from . import canvas, scaling  # these import Matplotlib

    for study in plan.studies():
        for name, figure in scaling.figures(plan, measured[study], projected[study]).items():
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
