"""A sweep's results, as one point per study, format, transport and number of ranks."""

from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from .base import Json, read_json
from .plan import Plan, Run

# The exchange runs beside the local kernel, and only its exposed part costs time.
PHASES = ("pack", "exchange", "local", "remote", "exposed", "reduction")


@dataclass
class Point:
    study: str
    format: str
    transport: str
    ranks: int
    status: str  # measured, projected, not-converged, declined, failed or missing
    note: str = ""
    time_us: float | None = None
    speedup: float | None = None
    efficiency: float | None = None
    details: Json = field(default_factory=dict)
    phases_us: dict[str, float] = field(default_factory=dict)  # per product, mean over the ranks
    levels: list[Json] = field(default_factory=list)  # of multigrid, finest first

    def choice(self) -> str:
        """What a solve used, after any attempts that it gave up."""
        attempts = self.details.get("attempts") or [self.details]
        solvers = (f"{attempt['method']} with {attempt['precond']}" for attempt in attempts)
        return ", then ".join(solvers)


Series = list[Point]  # by ascending ranks, with all else alike


def timed(series: Series) -> Series:
    return [point for point in series if point.time_us is not None]


def compare_with(base: Point, series: Series) -> None:
    """A weak study's speed-up is that of the work done per second."""
    for point in series:
        if base.time_us and point.time_us:
            growth = point.ranks / base.ranks
            point.speedup = base.time_us / point.time_us * (growth if point.study == "weak" else 1)
            point.efficiency = point.speedup / growth


def read_run(run: Run, folder: Path, entry: str) -> Json:
    """What a run of bench says of the machine and of one format."""
    if not run.result(folder).exists():
        return {}
    whole = read_json(run.result(folder))
    matches = [result for result in whole.pop("results", []) if result.get("format") == entry]
    return {**whole, **matches[0]} if matches else {}


def read_levels(*runs: Json) -> list[Json]:
    """The hierarchy of the first run that timed its levels, which on a GPU is that of the phases.
    A level's `share` is its part of that run's solve, for one cycle per iteration."""
    for run in runs:
        levels = run.get("amg", {}).get("levels", [])
        if levels and "cycle_seconds" in levels[0] and "solve_ms" in run:
            cycles_per_second = 1e3 * run["iterations"] / run["solve_ms"]
            return [{**one, "share": one["cycle_seconds"] * cycles_per_second} for one in levels]
    return list(runs[0].get("amg", {}).get("levels", []))


def read_point(plan: Plan, folder: Path, point: Point) -> Point:
    run = plan.timing(point.study, point.ranks, point.transport)
    point.details = read_run(run, folder, point.format)
    if "time_us" in point.details:
        point.status = "measured"
        point.time_us = point.details["time_us"]
        point.note = "; ".join(point.details.get("warnings", []))
    elif point.details.get("converged") is False:
        point.status = "not-converged"
        point.note = "; ".join([point.details["failed"], *point.details.get("warnings", [])])
        return point
    elif "declined" in point.details:
        point.status = "declined"
        point.note = point.details["declined"]
    elif run.failure(folder).exists():
        point.status = "failed"
        point.note = run.failure(folder).read_text(encoding="utf-8").partition("\n")[0]

    run = plan.timing(point.study, point.ranks, point.transport, phases=True)
    with_phases = read_run(run, folder, point.format)
    if point.status == "measured":
        point.levels = read_levels(point.details, with_phases)
    phases = with_phases.get("phases", {})
    if phases.get("products"):
        point.phases_us = {name: 1e6 * phases[name]["mean"] / phases["products"] for name in PHASES}
    return point


def read_study(plan: Plan, folder: Path, study: str) -> list[Series]:
    every = []
    for entry, transport in product(plan.formats, plan.transports):
        blanks = [Point(study, entry, transport, ranks, "missing") for ranks in plan.ranks]
        series = [read_point(plan, folder, point) for point in blanks]
        for base in timed(series)[:1]:
            compare_with(base, series)
        every.append(series)
    return every
