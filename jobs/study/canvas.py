"""The look that all pictures share."""

import os
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from .base import JobError, replacing

# Okabe and Ito's colours, which most colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")

matplotlib.rcParams.update(
    {
        "text.parse_math": False,  # a dollar sign in a file's name is not mathematics
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.titlelocation": "left",
        "axes.titlesize": 11,
        "grid.color": "#e4e4e4",
        "legend.frameon": False,
        "lines.markerfacecolor": "none",  # equal results would hide each other
        "lines.markeredgewidth": 1.4,
        "figure.constrained_layout.h_pad": 0.08,
        "figure.constrained_layout.w_pad": 0.08,
    }
)


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def readable(text: str) -> str:
    """With a mark in place of a file name's bytes that are not UTF-8."""
    return os.fsencode(text).decode(errors="replace")


def new_figure(width: float, height: float, *title: str) -> Figure:
    lines = [line for text in title for line in textwrap.wrap(readable(text), int(9.5 * width))]
    figure = Figure(figsize=(width, height + 0.2 * len(lines)), layout="constrained")
    figure.suptitle("\n".join(lines), x=0.008, ha="left", fontsize=11.5, weight="bold")
    return figure


def add_notes(figure: Figure, notes: Sequence[str]) -> float:
    """At the foot of the figure, which grows by them. Returns their share of its height."""
    width, height = figure.get_size_inches()
    columns = int(13.5 * width)
    wrapped = [textwrap.fill(readable(note), columns, subsequent_indent="    ") for note in notes]
    text = "\n".join(wrapped)
    room = 0.165 * len(text.splitlines()) + 0.1
    figure.set_size_inches(width, height + room)
    figure.text(0.008, (room - 0.03) / (height + room), text, fontsize=9, va="top")
    return float(room / (height + room))


def add_legend(
    figure: Figure, handles: Sequence[Artist], notes: Sequence[str] = (), **options: Any
) -> None:
    """Under the panels, and over any notes. Matplotlib 3.6 does not make room for it by itself."""
    foot = (0.5, add_notes(figure, notes) if notes else 0)
    legend = figure.legend(handles=handles, loc="lower center", bbox_to_anchor=foot, **options)
    height = legend.get_window_extent().y1 / figure.bbox.height
    figure.set_layout_engine("constrained", rect=(0, height, 1, 1 - height))


def check_name(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise JobError(f"{path}: a picture's name ends in .png, .pdf or .svg")


def save(figure: Figure, path: Path) -> None:
    with replacing(path) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(draft, dpi=130)
