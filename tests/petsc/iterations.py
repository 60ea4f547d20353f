"""Turns the lines of petsc_iterations into the tables of docs/iterations.md.

Usage: petsc_iterations SOURCE... | iterations.py
Exits with 1 if PETSc converged anywhere that we did not, or in markedly fewer iterations.
"""

import sys
from collections import defaultdict
from pathlib import Path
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
    residual: str

    def __str__(self):
        failure = "" if self.reason.startswith("CONVERGED") else f" {self.reason}"
        return f"{self.iterations}{failure} ({self.residual})"


class Case(NamedTuple):
    source: str
    method: str
    norm: str
    precond: str
    theirs: Solve
    ours: Solve

    def kind(self):
        if not self.ours.reason.startswith("CONVERGED"):
            return "failed"
        slack = max(1, (0.25 if self.method == "bicgstab" else 0.05) * self.theirs.iterations)
        excess = self.ours.iterations - self.theirs.iterations
        return "more" if excess > slack else "fewer" if excess < -slack else "alike"


def read(lines):
    """The cases in which PETSc converged, which alone have our solve beside it."""
    for fields in (line.rstrip("\n").split("\t") for line in lines):
        if len(fields) == 10:
            source, method, norm, precond = fields[:4]
            solves = (Solve(fields[i], int(fields[i + 1]), fields[i + 2]) for i in (4, 7))
            yield Case(Path(source).name.split(".")[0], method, norm.lower(), precond, *solves)


def table(head, rows):
    for row in head, ["---"] * len(head), *rows:
        print("|", " | ".join(map(str, row)), "|")
    print()


def main():
    cases = list(read(sys.stdin))
    kinds = defaultdict(list)
    jacobi = defaultdict(dict)
    for case in cases:
        kinds[case.method, case.norm].append(case.kind())
        if case.precond == "jacobi":
            ours = "failed" if case.kind() == "failed" else case.ours.iterations
            jacobi[case.source][case.method, case.norm] = f"{case.theirs.iterations} / {ours}"

    names = ["alike", "fewer", "more", "failed"]
    table(
        ["Method", "Norm", "Cases", *map(str.capitalize, names)],
        [[*key, len(found), *map(found.count, names)] for key, found in kinds.items()],
    )
    table(
        ["Source", *(method for method, _ in SHOWN)],
        [[source, *(row.get(key, "") for key in SHOWN)] for source, row in jacobi.items()],
    )
    worse = [case for case in cases if case.kind() in ("more", "failed")]
    table(["Source", "Method", "Norm", "Preconditioner", "PETSc", "HaloSparse"], worse)
    return 1 if worse or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
