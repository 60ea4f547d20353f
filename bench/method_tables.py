"""Each Krylov method's time per iteration, beside the bytes that it must move."""

import math

from figures import Book, ratio
from suites import MANY, MANY_SYSTEM, METHOD_SYSTEM, METHODS
from tables import chosen, number, table, time_cell

BYTES_PER_MICROSECOND = 3.1e6  # what an H100 reads
RESTART = 30
GROUP = 8  # the basis vectors that one step of gmres takes
# The iterations that bench times. They hold one restart of gmres and one replacement of pipecg.
TIMED = range(16, 48)


def passes(*steps: str) -> int:
    """Over a vector, by steps in the letters of kernels/steps/declare.h. Updates take two."""
    return sum(len(step) + step.count("u") for step in steps)


def sweep(letter: str, count: int) -> int:
    return count + math.ceil(count / GROUP) * passes(letter)


def gmres(update: int) -> tuple[float, float]:
    """A cycle ends with the update, a residual and its norm."""
    sizes = [iteration % RESTART + 1 for iteration in TIMED]
    steps = sum(passes("rw", "wrwd") + sweep("r", size) + sweep("u", size) for size in sizes)
    return 1 + 1 / len(TIMED), (steps + update + passes("rrw", "r")) / len(TIMED)


REPLACEMENT = passes("rw", "wrd", "rw", "rrw", "wrd", "rw", "rrr", "wrd")

# Products and vector passes per iteration with Jacobi, in the order of src/solver. A product is
# "rw", or "rrw" if it reads a third vector.
WORK: dict[str, tuple[float, float]] = {
    "cg": (1, passes("rw", "urd", "uurd")),
    "pipecg": (1 + 4 / len(TIMED), passes("uuuuuurwd", "rw") + REPLACEMENT / len(TIMED)),
    "bicgstab": (2, passes("rrw", "urwd", "rrw", "r", "uurrrr", "urrwd")),
    "gmres": gmres(sweep("u", RESTART) + passes("w", "wrd", "ur")),
    "fgmres": gmres(sweep("u", RESTART)),
    "minres": (1, passes("urrwd", "uurrur", "rw")),
}


def floor_bytes(method: str, matrix_bytes: float | None, rows: float | None) -> float | None:
    if matrix_bytes is None or rows is None:
        return None
    products, vectors = WORK[method]
    return products * matrix_bytes + vectors * 8 * rows


def method_table(book: Book) -> str:
    case = book.case("methods", METHOD_SYSTEM)
    rows = []
    for method, name in METHODS.items():
        moved = floor_bytes(method, case.number(name, "bytes"), case.size("rows"))
        floor = ratio(moved, BYTES_PER_MICROSECOND)
        row = [f"`{method}`", *(f"{count:.3g}" for count in WORK[method])]
        row += [number(ratio(moved, 1e6)), number(floor), time_cell(case, name)]
        rows.append([*row, number(ratio(case.time(name), floor))])
    head = ["Method", "Products", "Vector passes", "Floor, MB", "Floor, µs", "Measured, µs"]
    return table([*head, "Over the floor"], rows)


def many_table(book: Book) -> str:
    row = [MANY_SYSTEM]
    for k in 1, MANY:
        case = book.case("methods", MANY_SYSTEM, k)
        row += [chosen(case), time_cell(case, "auto")]
    head = ["Source", "One: `auto` chose", "µs", f"{MANY}: `auto` chose", "µs"]
    share = number(book.together_over_apart(MANY_SYSTEM))
    return table([*head, f"Over {MANY} separate solves"], [[*row, share]])
