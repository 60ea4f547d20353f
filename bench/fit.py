"""Non-negative least squares on relative error, for a handful of unknowns."""

import math
from collections.abc import Sequence
from itertools import combinations

Vector = Sequence[float]


def dot(left: Vector, right: Vector) -> float:
    return sum(a * b for a, b in zip(left, right, strict=True))


def solve(gram: Sequence[Vector], right: Vector) -> list[float] | None:
    """Gauss-Jordan on the Gram matrix of unit vectors. None if they are not independent."""
    rows = [[*row, value] for row, value in zip(gram, right, strict=True)]
    for i in range(len(rows)):
        if rows[i][i] < 1e-10:
            return None
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [row[-1] for row in rows]


def fit_costs(samples: Sequence[tuple[Vector, float]]) -> list[float]:
    """The costs, none negative, that minimise the sum of (features . costs / time - 1) squared.

    The optimum is the unconstrained one on some subset of the features, so all are tried.
    """
    columns = list(zip(*([count / time for count in x] for x, time in samples), strict=True))
    lengths = [math.hypot(*column) or 1 for column in columns]
    units = [[value / n for value in column] for column, n in zip(columns, lengths, strict=True)]
    gram = [[dot(a, b) for b in units] for a in units]
    best: dict[int, float] = {}
    most_explained = 0.0
    for size in range(1, len(units) + 1):
        for used in combinations(range(len(units)), size):
            right = [sum(units[i]) for i in used]
            weights = solve([[gram[i][j] for j in used] for i in used], right)
            if weights and min(weights) >= 0 and dot(weights, right) > most_explained + 1e-12:
                most_explained = dot(weights, right)
                best = dict(zip(used, weights, strict=True))
    return [best.get(i, 0) / length for i, length in enumerate(lengths)]
