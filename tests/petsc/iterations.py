"""Turns the lines of petsc_iterations into the tables of docs/iterations.md.

Usage: petsc_iterations SOURCE... | iterations.py
Exits with 1 if PETSc converged anywhere that we did not, or in markedly fewer iterations.
"""

import math
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

SHOWN = [
    ("cg", "unpreconditioned"),
    ("pipecg", "unpreconditioned"),
    ("minres", "natural"),
    ("bicgstab", "unpreconditioned"),
    ("gmres", "unpreconditioned"),
]


class Solve(NamedTuple):
    reason: str
    iterations: int
    repeats: list[float]

    def once(self):
        return self.iterations if self.reason.startswith("CONVERGED") else math.inf

    def typical(self):
        return median(self.repeats) if self.repeats else self.once()

    def spread(self):
        if not self.repeats:
            return self.reason
        counts = (self.typical(), min(self.repeats), max(self.repeats))
        return "{} ({} to {})".format(*map(show, counts))


def show(count):
    return "failed" if count == math.inf else str(count)


class Case(NamedTuple):
    source: str
    method: str
    norm: str
    precond: str
    theirs: Solve
    ours: Solve

    def judge(self, theirs, ours):
        slack = max(1, (0.25 if self.method == "bicgstab" else 0.05) * theirs)
        if ours > theirs + slack:
            return "failed" if ours == math.inf else "more"
        return "fewer" if ours < theirs - slack else "alike"

    def missed_once(self):
        return self.judge(self.theirs.once(), self.ours.once()) in ("more", "failed")

    def kind(self):
        count = Solve.typical if self.missed_once() else Solve.once
        return self.judge(count(self.theirs), count(self.ours))


def read_solve(fields, place):
    reason, iterations = fields[4 + 3 * place : 6 + 3 * place]
    repeats = map(int, fields[10 + place].split(",")) if len(fields) == 12 else []
    return Solve(reason, int(iterations), [math.inf if n < 0 else n for n in repeats])


def read(lines):
    """The cases in which PETSc converged, which alone have our solve beside it."""
    for fields in (line.rstrip("\n").split("\t") for line in lines):
        if len(fields) >= 10:
            source, method, norm, precond = fields[:4]
            solves = (read_solve(fields, place) for place in (0, 1))
            yield Case(Path(source).name.split(".")[0], method, norm.lower(), precond, *solves)


def table(head, rows):
    for row in head, ["---"] * len(head), *rows:
        print("|", " | ".join(map(str, row)), "|")
    print()


def main():
    cases = list(read(sys.stdin))
    kinds = defaultdict(list)
    jacobi = defaultdict(dict)
    incomplete = defaultdict(dict)
    for case in cases:
        kinds[case.method, case.norm].append(case.kind())
        counts = {"jacobi": jacobi, "ilu": incomplete, "icc": incomplete}.get(case.precond)
        if counts is not None:
            ours = show(case.ours.once())
            counts[case.source][case.method, case.norm] = f"{case.theirs.iterations} / {ours}"

    names = ["alike", "fewer", "more", "failed"]
    table(
        ["Method", "Norm", "Cases", *map(str.capitalize, names)],
        [[*key, len(found), *map(found.count, names)] for key, found in kinds.items()],
    )
    for counts in jacobi, incomplete:
        table(
            ["Source", *(method for method, _ in SHOWN)],
            [[source, *(row.get(key, "") for key in SHOWN)] for source, row in counts.items()],
        )
    table(
        ["Source", "Method", "Norm", "Preconditioner", "Once", "PETSc", "HaloSparse"],
        [
            [
                *case[:4],
                f"{case.theirs.once()} / {show(case.ours.once())}",
                case.theirs.spread(),
                case.ours.spread(),
            ]
            for case in cases
            if case.missed_once()
        ],
    )
    return 1 if not cases or any(case.missed_once() for case in cases) else 0


if __name__ == "__main__":
    sys.exit(main())
