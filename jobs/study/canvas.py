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


def add_legend(figure: Figure, handles: Sequence[Artist], **options: Any) -> None:
    """Under the panels. Matplotlib 3.6 does not make room for it by itself."""
    legend = figure.legend(handles=handles, loc="lower center", **options)
    height = legend.get_window_extent().y1 / figure.bbox.height
    figure.set_layout_engine("constrained", rect=(0, height, 1, 1 - height))


def check_name(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise JobError(f"{path}: a picture's name ends in .png, .pdf or .svg")


def save(figure: Figure, path: Path) -> None:
    with replacing(path) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(draft, dpi=130)
