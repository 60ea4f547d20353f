"""The words on a study's pictures: its title, and notes on its runs."""

from collections import defaultdict
from collections.abc import Iterable

from .plan import Plan
from .points import Point, Series


def name_of(series: Series) -> str:
    return f"format {series[0].format}, transport {series[0].transport}"


def finished(series: Series) -> Series:
    """The points with a time, and the solves that did not converge."""
    return [point for point in series if point.status in ("measured", "not-converged")]


def title_of(plan: Plan, measured: list[Series]) -> list[str]:
    points = [point for series in measured for point in finished(series)]
    study = points[0].study
    details = points[0].details
    devices = sorted({point.details["device_name"].split(",")[0] for point in points})
    work = points[0].choice() if plan.op == "cg" else plan.op
    source = plan.studies()[study] + " per rank" * (study == "weak")
    lines = [
        f"{study.capitalize()} scaling of {source}: {work}, {details['precision']}, "
        f"on {' and '.join(devices)}"
    ]
    if any(point.details["shared_gpu"] for point in points):
        lines.append("RANKS SHARED A GPU: this is not a multi-GPU result")
    threads = {point.details["device_name"] for point in points}
    if devices == ["CPU"] and len(threads) > 1:
        lines.append("THREADS PER RANK VARIED: set OMP_NUM_THREADS for a scaling result")
    return lines


def on_ranks(ranks: list[int]) -> str:
    return f"on {', '.join(map(str, ranks))} rank{'s' * (ranks != [1])}"


def by_ranks(texts: Iterable[tuple[Point, str]]) -> dict[str, str]:
    """Each text once, with the numbers of ranks that it holds for."""
    ranks: dict[str, set[int]] = defaultdict(set)
    for point, text in texts:
        ranks[text].add(point.ranks)
    return {text: on_ranks(sorted(counts)) for text, counts in ranks.items()}


def choices_of(series: Series) -> str:
    """The solver and the format in use, on each number of ranks."""
    used = by_ranks((p, f"{p.choice()}, in {p.details['chosen']}") for p in finished(series))
    changes = ", which CHANGES with the ranks" * (len(used) > 1)
    listed = "; ".join(f"{choice} {where}" for choice, where in used.items())
    return f"Choice for {name_of(series)}{changes}: {listed}"


def notes_of(measured: list[Series]) -> list[str]:
    """The runs' warnings, and why a point has no time."""
    points = [point for series in measured for point in series]
    warnings = by_ranks((p, text) for p in points for text in p.details.get("warnings", []))
    notes = [f"WARNING {where}: {text}" for text, where in warnings.items()]
    for series in measured:
        for status in ("not-converged", "failed", "declined"):
            causes = ((p, p.details.get("failed", p.note)) for p in series if p.status == status)
            heading = status.replace("-", " ").upper()
            for cause, where in by_ranks(causes).items():
                notes.append(f"{heading} {where}, {name_of(series)}: {cause}")
    return notes
