"""The convergence history of solves."""

import math
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from .base import JobError, read_json
from .canvas import COLOURS, add_legend, colour, new_figure, readable

MOST_LABELS = 14


def read_curves(path: Path) -> tuple[str, dict[str, list[float]]]:
    """The source, and by its label each right-hand side's residual norms over the first."""
    result = read_json(path)
    columns = [column for column in result.get("columns", []) if column.get("history")]
    if not columns:
        raise JobError(f"{path} has no history; save that of: halosparse solve --history on --json")
    curves = {}
    for number, column in enumerate(columns, 1):
        first = column["history"][0]
        name = path.stem + f", column {number}" * (len(columns) > 1)
        outcome = f"{column['reason']} after {column['iterations']:,}"
        label = f"{result['method']} with {result['precond']} ({name}): {outcome}"
        # A norm of zero, or one that is not finite, has no place on this axis.
        curves[label] = [norm / first if norm and first else math.nan for norm in column["history"]]
    return result["source"], curves


def draw(paths: list[Path]) -> Figure:
    solves = [read_curves(path) for path in paths]
    curves = [curve for _, named in solves for curve in named.items()]
    sources = ", ".join(dict.fromkeys(source for source, _ in solves))
    labels = min(len(curves), MOST_LABELS)
    figure = new_figure(8, 4.4 + 0.2 * labels, f"Convergence on {sources}")
    axes = figure.subplots()
    axes.set_yscale("log")
    for index, (label, norms) in enumerate(curves):
        line = "-" if index < len(COLOURS) else "--"
        marker = "." if len(norms) < 30 else ""
        axes.plot(norms, line, color=colour(index), marker=marker, label=readable(label))
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.0e}"))
    axes.yaxis.set_minor_formatter("")
    axes.set_xlabel("Iteration")
    axes.set_ylabel("Residual norm over the first")
    axes.grid()
    add_legend(figure, axes.get_lines()[:labels])
    return figure
