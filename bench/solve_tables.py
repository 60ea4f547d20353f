"""Time to solution: beside hypre on the CPU, and alone on the GPU."""

from figures import Book, Case, ratio
from suites import CPU_SOLVES, GPU_SOLVES, MULTIGRID
from tables import ABSENT, mean_speedup, number, table, time_cell, times

HYPRE = "hypre:"
# What is compared: set-up and one solve, or one more solve.
FIRST, AGAIN = "time_us", "again_ms"


def best_hypre(case: Case, key: str) -> str | None:
    """The configuration with the least of that figure."""
    rivals = [name for name in case.results if name.startswith(HYPRE)]
    figures = {name: figure for name in rivals if (figure := case.number(name, key))}
    return min(figures, key=figures.__getitem__, default=None)


def lead(case: Case, key: str) -> float | None:
    return ratio(case.number(best_hypre(case, key), key), case.number(MULTIGRID, key))


def first_cell(case: Case, name: str | None) -> str:
    """Set-up + solve (iterations)."""
    if case.time(name) is None:
        return time_cell(case, name)
    setup, solve = (number(case.number(name, key)) for key in ("setup_ms", "solve_ms"))
    return f"{setup} + {solve} ({case.number(name, 'iterations'):.0f})"


def hypre_table(book: Book) -> str:
    cases = book.cases("solve", CPU_SOLVES)
    rows = []
    for source, case in cases.items():
        best = best_hypre(case, FIRST)
        row = [source, (best or ABSENT).removeprefix(HYPRE)]
        row += [first_cell(case, best), first_cell(case, MULTIGRID), times(lead(case, FIRST))]
        row += [number(case.number(name, AGAIN)) for name in (best_hypre(case, AGAIN), MULTIGRID)]
        rows.append([*row, times(lead(case, AGAIN))])
    first, again = (mean_speedup([lead(c, key) for c in cases.values()]) for key in (FIRST, AGAIN))
    rows.append(["Geometric mean", "", "", "", first, "", "", again])
    head = ["Source", "hypre's best", "hypre: set-up + solve, ms (iterations)", "Ours", "Speed-up"]
    return table([*head, "One more solve: hypre, ms", "Ours", "Speed-up"], rows)


def gpu_table(book: Book) -> str:
    rows = []
    for source, case in book.cases("solve-gpu", GPU_SOLVES).items():
        row = [source, number(ratio(case.size("nnz"), 1e6)), first_cell(case, MULTIGRID)]
        row += [number(case.number(MULTIGRID, key)) for key in (AGAIN, "cold_ms")]
        rows.append([*row, number(ratio(case.number(MULTIGRID, "bytes"), 1e9))])
    head = ["Source", "Entries, M", "Set-up + solve, ms (iterations)", "One more solve, ms"]
    return table([*head, "In a new context, ms", "Peak, GB"], rows)
