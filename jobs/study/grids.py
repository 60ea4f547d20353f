"""Generated matrices that grow with the ranks."""

import math
import re

from .base import JobError

DIMENSIONS = {
    "poisson2d": 2,
    **dict.fromkeys(("poisson3d", "diffusion7", "diffusion27", "convection7", "elasticity"), 3),
    **dict.fromkeys(("cloud", "cloud-shuffled"), 3),
    **dict.fromkeys(("jumps", "layers", "tets", "upwind", "solid"), 3),
}
GENERATORS = (*DIMENSIONS, "rmat", "random", "two-four", "tile")
MINIATURE_NODES = 1728


def split(source: str) -> tuple[str, list[int]]:
    name, _, text = source.partition(":")
    dimensions = DIMENSIONS.get(name, 0)
    if dimensions and re.fullmatch(r" *[1-9][0-9]* *(, *[1-9][0-9]* *)*", text):
        sizes = [int(size) for size in text.split(",")]
        if len(sizes) in (1, dimensions):
            return name, sizes * (dimensions // len(sizes))
    raise JobError(
        f"--weak cannot be '{source}'; it takes one rank's grid, as in diffusion7:256 or "
        f"poisson2d:4000,2000, from one of {', '.join(DIMENSIONS)}"
    )


def join(name: str, sizes: list[int]) -> str:
    return f"{name}:{','.join(map(str, sizes))}"


def prime_factors(number: int) -> list[int]:
    """Largest first."""
    if number == 1:
        return []
    least = next(factor for factor in range(2, number + 1) if number % factor == 0)
    return [*prime_factors(number // least), least]


def grown(source: str, ranks: int) -> str:
    """`ranks` copies of the grid, stacked as nearly into a cube as they go."""
    name, sizes = split(source)
    for factor in prime_factors(ranks):
        shortest = min(reversed(range(len(sizes))), key=sizes.__getitem__)
        sizes[shortest] *= factor
    return join(name, sizes)


def miniature(source: str) -> str:
    """A grid of the same shape, so small that a thousand copies fit on one node."""
    name, sizes = split(source)
    scale = min(1.0, (MINIATURE_NODES / math.prod(sizes)) ** (1 / len(sizes)))
    return join(name, [max(1, round(size * scale)) for size in sizes])


def surface_ratio(source: str) -> float:
    """The halo of a part of the grid, over that of its miniature."""
    sizes = split(source)[1]
    volume_ratio = math.prod(sizes) / math.prod(split(miniature(source))[1])
    return math.pow(volume_ratio, 1 - 1 / len(sizes))
