"""Plots of a study's time to solution, and of its projection."""

import math
from collections.abc import Sequence

from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .canvas import add_legend, colour, new_figure
from .captions import choices_of, finished, name_of, notes_of, title_of
from .model import assumptions
from .plan import Plan
from .points import Series, timed
from .scaling import MARKERS, label_ranks, scale_values

FIGURES = {"setup_ms": "Set-up, in ms", "solve_ms": "Solve, in ms", "iterations": "Iterations"}


def values_of(series: Series, key: str) -> list[float]:
    """A run with no time leaves a gap in the line."""
    return [math.nan if point.time_us is None else point.details[key] for point in series]


def mark_choices(axes: Axes, series: Series, index: int) -> None:
    """Names the solver wherever it or the format changes, and crosses what did not converge."""
    before = ""
    for point in finished(series):
        place = (point.ranks, point.details["iterations"])
        label = f"{point.choice()}\n{point.details['chosen']}"
        if point.status == "not-converged":
            axes.plot(*place, "x", color=colour(index), markersize=9)
            label = "not converged"
        if label != before:
            side = "right" if point is series[-1] and len(series) > 1 else "left"
            axes.annotate(
                label,
                place,
                (0, -8 if index % 2 else 7),
                textcoords="offset points",
                color=colour(index),
                fontsize=8.5,
                bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1},
                ha=side,
                va="top" if index % 2 else "bottom",
            )
        before = label


def draw_measured(plan: Plan, measured: list[Series], notes: list[str]) -> Figure:
    figure = new_figure(13.5, 4.1 + 0.08 * len(measured), *title_of(plan, measured))
    setup, solve, iterations, efficiency = panels = list(figure.subplots(1, 4))
    for index, series in enumerate(measured):
        columns = [values_of(series, key) for key in FIGURES]
        columns.append([point.efficiency or math.nan for point in series])
        style = MARKERS[index % len(MARKERS)] + "-"
        for axes, values in zip(panels, columns, strict=True):
            axes.plot(plan.ranks, values, style, color=colour(index), label=name_of(series))
        mark_choices(iterations, series, index)

    efficiency.axhline(1, linestyle=":", color="gray", zorder=1)
    logarithmic = measured[0][0].study == "strong" and any(map(timed, measured))
    titles = (*FIGURES.values(), "Parallel efficiency of set-up + solve")
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title)
        label_ranks(axes, plan.ranks)
        axes.set_xlim(plan.ranks[0] / 1.15, plan.ranks[-1] * 1.15)
        scale_values(axes, logarithmic and axes in (setup, solve))
    if not any(map(timed, measured)):
        for axes in (setup, solve):
            axes.set_yticks([])
    iterations.set_ylim(0, 1.15 * iterations.get_ylim()[1])
    iterations.yaxis.set_major_locator(MaxNLocator(integer=True, nbins=6))
    efficiency.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    add_legend(figure, setup.get_legend_handles_labels()[0], notes, ncols=2)
    return figure


def stack_iteration(axes: Axes, series: Series, deepest: int) -> None:
    """The shares of the levels, of the method and of its sums, with the whole on top."""
    parts = [point.details["iteration_us"] for point in series]
    wholes = [sum(part.values()) for part in parts]
    shades = [colormaps["viridis"](level / deepest) for level in range(len(series[-1].levels))]
    tops = [0.0] * len(series)
    for name, shade in zip(parts[-1], [*shades, "#bbbbbb", "#d55e00"], strict=True):
        shares = [part.get(name, 0) / whole for part, whole in zip(parts, wholes, strict=True)]
        bars = axes.bar(range(len(series)), shares, 0.8, tops, color=shade, label=name)
        tops = [top + share for top, share in zip(tops, shares, strict=True)]
    axes.bar_label(bars, [f"{whole:,.0f}" for whole in wholes], fontsize=8)
    axes.set_xticks(range(len(series)), [str(point.ranks) for point in series], fontsize=8)
    axes.set_xlabel("Ranks")
    axes.set_ylim(0, 1.07)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_title("Its projected iteration: the shares, and the whole in µs")


def draw_projected(
    plan: Plan, measured: list[Series], projected: list[Series], notes: list[str]
) -> Figure:
    """A measurement is a marker and the model a dashed line. Each projection has a row."""
    every = list(filter(None, projected))
    warning = f"Dashed lines and bars are PROJECTED, not measured, with {assumptions(plan)}"
    figure = new_figure(13.5, 1.2 + 3.4 * len(every), *title_of(plan, measured), warning)
    deepest = max(len(series[-1].levels) for series in every) - 1
    handles: dict[str, Artist] = {}
    for (time, shares), model in zip(
        figure.subplots(len(every), 2, squeeze=False), every, strict=True
    ):
        same_format = [series for series in measured if series[0].format == model[0].format]
        for index, series in enumerate(same_format):
            if timed(series):
                marker = MARKERS[index % len(MARKERS)]
                label = f"transport {series[0].transport}: measured"
                values = values_of(series, "solve_ms")
                time.plot(plan.ranks, values, marker, color=colour(index), label=label)
        ranks = [point.ranks for point in model]
        values = [point.details["solve_ms"] for point in model]
        time.plot(ranks, values, "--", color="black", label="projected")
        strong = model[0].study == "strong"
        ideal = [values[0] * (ranks[0] / count if strong else 1) for count in ranks]
        time.plot(ranks, ideal, ":", color="gray", label="ideal", zorder=1)
        time.set_title(f"Solve in ms, format {model[0].format}")
        label_ranks(time, sorted({*plan.ranks, *ranks}))
        scale_values(time, strong)
        stack_iteration(shares, model, deepest)
        for axes in (time, shares):
            artists, labels = axes.get_legend_handles_labels()
            handles.update(zip(labels, artists, strict=True))
    assumed = [f"Format {series[0].format} is {series[0].note}" for series in every]
    add_legend(figure, list(handles.values()), [*assumed, *notes], ncols=5)
    return figure


def figures(
    plan: Plan, measured: list[Series], projected: list[Series], refusals: Sequence[str] = ()
) -> dict[str, Figure]:
    """By the name of its file, each figure that there is data for."""
    if not any(map(finished, measured)):
        return {}
    study = measured[0][0].study
    choices = [choices_of(series) for series in measured if finished(series)]
    notes = [*choices, *notes_of(measured), *refusals]
    made = {study: draw_measured(plan, measured, notes)}
    if any(projected):
        made[f"{study}-projected"] = draw_projected(plan, measured, projected, notes)
    return made
