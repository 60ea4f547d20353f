"""Plots of a study's time, speed-up, efficiency and phases."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from .canvas import add_legend, colour, new_figure
from .captions import name_of, notes_of, title_of
from .model import assumptions
from .plan import Plan
from .points import Series, timed

WORK = {"cg": "iteration", "spmv": "product", "spmm": "product"}
MARKERS = "osD^v"
STACKED = {
    "local": ("local kernel", "#0072b2"),
    "exposed": ("exchange, not hidden", "#d55e00"),
    "remote": ("remote kernel", "#56b4e9"),
    "reduction": ("reduction", "#e69f00"),
}
BESIDE = {"pack": ("pack", "#555555"), "exchange": ("whole exchange", "#bbbbbb")}


def label_ranks(axes: Axes, ranks: list[int]) -> None:
    axes.set_xscale("log", base=2)
    axes.set_xticks(ranks, map(str, ranks), fontsize=10 if len(ranks) < 9 else 8)
    axes.set_xticks([], minor=True)
    axes.set_xlabel("Ranks")
    axes.grid()


def scale_values(axes: Axes, logarithmic: bool) -> None:
    """A linear axis starts at zero."""
    if not logarithmic:
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
        return
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    steps = (1,) if high > 300 * low else (1, 2, 5) if high > 8 * low else range(1, 10)
    axes.yaxis.set_major_locator(LogLocator(subs=tuple(steps)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.6g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())


def finish_axes(panels: list[Axes], plan: Plan, study: str, ranks: list[int]) -> None:
    time, speedup, efficiency = panels
    time.set_title(f"Time per {WORK[plan.op]}, in µs")
    speedup.set_title("Speed-up" if study == "strong" else "Speed-up of the work per second")
    efficiency.set_title("Parallel efficiency")
    for axes, logarithmic in zip(panels, (study == "strong", True, False), strict=True):
        label_ranks(axes, ranks)
        scale_values(axes, logarithmic)
    efficiency.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def draw_series(panels: list[Axes], series: Series, index: int, line: str, label: str) -> None:
    ranks = [point.ranks for point in series]
    marker = "" if line == "--" else MARKERS[index % len(MARKERS)]
    for axes, key in zip(panels, ("time_us", "speedup", "efficiency"), strict=True):
        values = [getattr(point, key) for point in series]
        axes.plot(ranks, values, marker + line, color=colour(index), label=label)


def draw_scaling(
    plan: Plan, measured: list[Series], projected: list[Series], notes: list[str]
) -> Figure:
    """With projections, a measurement is a marker and the model a dashed line."""
    title = title_of(plan, measured)
    if projected:
        title.append(f"Dashed lines are PROJECTED, not measured, with {assumptions(plan)}")
    figure = new_figure(12.5, 4.1 + 0.08 * len(measured + projected), *title)
    panels = list(figure.subplots(1, 3))
    for index, series in enumerate(map(timed, measured)):
        if series:
            since = f", from {series[0].ranks} ranks" * (series[0].ranks != plan.ranks[0])
            label = name_of(series) + since + ": measured" * bool(projected)
            draw_series(panels, series, index, "" if projected else "-", label)
    for index, series in enumerate(projected):
        if series:
            draw_series(panels, series, index, "--", f"format {series[0].format}: projected")

    ranks = sorted({*plan.ranks, *(point.ranks for series in projected for point in series)})
    panels[1].plot(ranks, [n / ranks[0] for n in ranks], ":", color="gray", label="ideal", zorder=1)
    first = next(timed(series)[0] for series in measured if timed(series))
    if first.study == "strong" and first.time_us:
        ideal = [first.time_us * first.ranks / n for n in ranks]
        panels[0].plot(ranks, ideal, ":", color="gray", zorder=1)
    panels[2].axhline(1, linestyle=":", color="gray", zorder=1)
    finish_axes(panels, plan, measured[0][0].study, ranks)
    add_legend(figure, panels[1].get_legend_handles_labels()[0], notes, ncols=3)
    return figure


def stack(
    axes: Axes, series: Series, phases: dict[str, tuple[str, str]], shift: float, width: float
) -> None:
    places = [place + shift for place in range(len(series))]
    tops = [0.0] * len(series)
    for phase, (label, shade) in phases.items():
        heights = [point.phases_us[phase] for point in series]
        axes.bar(places, heights, width, tops, color=shade, label=label)
        tops = [top + height for top, height in zip(tops, heights, strict=True)]


def draw_phases(plan: Plan, measured: list[Series], every: list[Series]) -> Figure:
    columns = 2 if len(every) == 4 else min(3, len(every))
    rows = -(-len(every) // columns)
    subtitle = "Phases in µs per product, as the mean over the ranks, from runs of their own"
    figure = new_figure(
        max(8, 4.2 * columns), 0.6 + 3.4 * rows, *title_of(plan, measured), subtitle
    )
    panels = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    for axes, series in zip(panels, every, strict=False):
        stack(axes, series, STACKED, -0.09, 0.55)
        stack(axes, series, BESIDE, 0.29, 0.15)
        axes.set_xticks(range(len(series)), [str(point.ranks) for point in series])
        axes.set_xlabel("Ranks")
        axes.set_title(name_of(series))
        axes.grid(axis="y")
    for axes in panels[len(every) :]:
        axes.remove()
    add_legend(figure, panels[0].get_legend_handles_labels()[0], notes_of(measured), ncols=3)
    return figure


def figures(
    plan: Plan, measured: list[Series], projected: list[Series], refusals: Sequence[str] = ()
) -> dict[str, Figure]:
    """By the name of its file, each figure that there is data for."""
    if not any(map(timed, measured)):
        return {}
    study = measured[0][0].study
    notes = [*notes_of(measured), *refusals]
    made = {study: draw_scaling(plan, measured, [], notes)}
    with_phases = [[point for point in series if point.phases_us] for series in measured]
    if any(with_phases):
        made[f"{study}-phases"] = draw_phases(plan, measured, list(filter(None, with_phases)))
    if any(projected):
        made[f"{study}-projected"] = draw_scaling(plan, measured, projected, notes)
    return made
