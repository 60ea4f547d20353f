"""A matrix's pattern coloured by part, as it is numbered and as the ranks hold it."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import NDArray

from . import command
from .base import JobError
from .canvas import add_legend, new_figure

Integers = NDArray[np.int64]

PIXELS = 320
ENTRIES_AT_ONCE = 1 << 22
HALO = (0.1, 0.1, 0.1)
# The strong shades first, and no grey, which would look like the halo.
SHADES = colormaps["tab20"]([0, 2, 4, 6, 8, 10, 12, 16, 18, 1, 3, 5, 7, 9, 11, 13, 17, 19])[:, :3]


@dataclass(frozen=True)
class Pattern:
    width: int
    offsets: Integers
    columns: Integers
    parts: Integers  # of the rows

    def entries(self) -> Iterator[tuple[Integers, Integers]]:
        for first in range(0, len(self.columns), ENTRIES_AT_ONCE):
            columns = self.columns[first : first + ENTRIES_AT_ONCE].astype(np.int64)
            places = np.arange(first, first + len(columns))
            yield np.searchsorted(self.offsets, places, side="right") - 1, columns


def read_pattern(matrix: Path, parts: Path) -> Pattern:
    """From PETSc's binary format with 64-bit integers, which need not fit in memory."""
    words = np.memmap(matrix, dtype=">i8", mode="r")
    rows, width, count = map(int, words[1:4])
    offsets = np.concatenate(([0], np.cumsum(words[4 : 4 + rows])))
    columns = words[4 + rows : 4 + rows + count]
    return Pattern(width, offsets, columns, np.loadtxt(parts, dtype=np.int64, ndmin=1))


def paint(pattern: Pattern, by_part: bool) -> NDArray[np.float64]:
    """A pixel takes the colour of a part that has entries in it, or is dark if all are halo."""
    height = len(pattern.parts)
    square = height == pattern.width
    place = np.argsort(np.argsort(pattern.parts, kind="stable")) if by_part else np.arange(height)
    shape = (min(PIXELS, height), min(PIXELS, pattern.width))
    owner = np.full(shape, -1)
    used = np.zeros(shape, dtype=bool)
    for rows, columns in pattern.entries():
        down = place[rows] * shape[0] // height
        across = (place[columns] if square else columns) * shape[1] // pattern.width
        parts = pattern.parts[rows]
        local = parts == pattern.parts[columns] if square else np.ones(len(rows), dtype=bool)
        used[down, across] = True
        owner[down[local], across[local]] = parts[local]
    image = np.ones((*shape, 3))
    image[used] = HALO
    image[owner >= 0] = SHADES[owner[owner >= 0] % len(SHADES)]
    return image


def draw_pattern(pattern: Pattern, title: list[str]) -> Figure:
    height = len(pattern.parts)
    figure = new_figure(11.5, 6.2, *title)
    own, held = figure.subplots(1, 2)
    for axes, name in ((own, "As numbered"), (held, "Ordered by part")):
        extent = (0, pattern.width, height, 0)
        axes.imshow(paint(pattern, axes is held), extent=extent, interpolation="nearest")
        axes.set_aspect(pattern.width / height)
        axes.set_title(name)
        axes.spines[:].set_visible(True)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(EngFormatter(sep=""))
    borders = np.cumsum(np.bincount(pattern.parts))[:-1]
    for border in borders if len(borders) < 64 else ():
        held.axhline(border, color="gray", linewidth=0.4, alpha=0.5)
        if height == pattern.width:
            held.axvline(border, color="gray", linewidth=0.4, alpha=0.5)

    count = len(borders) + 1
    keys = [Patch(color=SHADES[n], label=f"part {n}") for n in range(count if count <= 18 else 0)]
    if height == pattern.width:
        keys.append(Patch(color=HALO, label="needs the halo"))
    add_legend(figure, keys, ncols=10, columnspacing=1.2, fontsize=9)
    return figure


def draw(source: str, parts: int, flags: list[str]) -> Figure:
    with tempfile.TemporaryDirectory() as scratch:
        matrix = Path(scratch, "matrix.petsc-int64")
        saved = Path(scratch, "parts")
        words = ["partition", "--device=cpu", *flags, f"--parts={parts}", f"--output={saved}"]
        result = command.call(None, [*words, "--", source]).checked()
        size = result["matrix"]
        if size["nnz"] == 0:
            raise JobError(f"{source} has no entries to draw")
        command.call(None, ["convert", "--device=cpu", "--", source, str(matrix)]).checked()
        title = [
            f"{Path(source).name}: {size['rows']:,} × {size['cols']:,}, {size['nnz']:,} entries",
            f"{parts:,} parts by {result['partitioner']}: a halo of {result['halo_entries']:,}, "
            f"and an imbalance of {result['imbalance']:.2f}",
        ]
        return draw_pattern(read_pattern(matrix, saved), title)
