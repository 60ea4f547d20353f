"""What becomes of a measured multigrid hierarchy on more ranks, and for a larger problem."""

import math
from dataclasses import dataclass, replace

from .base import Json

# The library's own rules, in docs/multigrid.md.
FEWEST_ROWS = {"cpu": 1000, "strict": 1000, "cuda": 10000}
MOST_INVERTED_ROWS = 160


@dataclass(frozen=True)
class Level:
    rows: float
    entries: float
    ranks: int
    products: int  # in a cycle, each with an exchange
    measured: Json  # the level of the measured run whose rate it has

    def load(self) -> float:
        """The entries of a rank, over those in the measured run."""
        return float(self.entries / self.ranks / self.measured["entries"] * self.measured["ranks"])


def read(levels: list[Json]) -> list[Level]:
    """The first sweep needs no product. All but the last level also find a residual, restrict
    and prolong. An inverse is one product."""
    made = []
    for level in levels:
        sweeps = 2 * level.get("degree", 1) - 1
        products = sweeps if level is levels[-1] else sweeps + 3
        made.append(Level(level["rows"], level["entries"], level["ranks"], products, level))
    return made


def scaled(level: Level, factor: float) -> Level:
    return replace(level, rows=level.rows * factor, entries=level.entries * factor)


def grown(levels: list[Level], growth: float) -> list[Level]:
    """Every level grows but the inverse. Levels like the last one above it fill the gap."""
    *smoothed, last = levels
    if last.measured["format"] != "inverse":
        return [scaled(level, growth) for level in levels]
    coarsening = last.rows / smoothed[-1].rows
    made = [scaled(level, growth) for level in smoothed]
    while coarsening < 1 and round(made[-1].rows * coarsening) > MOST_INVERTED_ROWS:
        made.append(scaled(made[-1], coarsening))
    return [*made, last]


def count_holders(rows: float, ranks: int, device: str) -> int:
    """A coarse level moves onto every second, fourth or further rank."""
    group = 1
    while group < ranks and rows < FEWEST_ROWS[device] * math.ceil(ranks / group):
        group *= 2
    return math.ceil(ranks / group)


def spread(levels: list[Level], ranks: int, device: str) -> list[Level]:
    finest, *coarse = levels
    moved = [replace(level, ranks=count_holders(level.rows, ranks, device)) for level in coarse]
    return [replace(finest, ranks=ranks), *moved]


def halo_of(level: Level, finest: Level, finest_halo: float) -> float:
    """A rank's halo in entries: a surface in three dimensions, as deep as the stencil is wide."""
    volume = level.rows / level.ranks / (finest.rows / finest.ranks)
    stencil = level.entries / level.rows / (finest.entries / finest.rows)
    surface = finest_halo * math.pow(volume, 2 / 3) * math.pow(stencil, 1 / 3)
    return min(surface, level.rows - level.rows / level.ranks)
