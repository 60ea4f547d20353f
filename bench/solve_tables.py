"""Time to solution: beside hypre on the CPU and on the GPU."""

from collections.abc import Sequence

from figures import Book, Case, ratio
from suites import CPU_SOLVES, GPU_SOLVES, MULTIGRID, SMALL_SOLVE
from tables import ABSENT, mean_speedup, number, table, time_cell, times

HYPRE = "hypre:"
# What is compared: set-up and one solve, or one more solve.
FIRST, AGAIN = "time_us", "again_ms"


def best_hypre(case: Case, key: str) -> str | None:
    """The configuration with the least of that figure."""
    rivals = [name for name in case.results if name.startswith(HYPRE)]
    figures = {name: figure for name in rivals if (figure := case.number(name, key))}
    return min(figures, key=figures.__getitem__, default=None)


def ours(case: Case) -> str:
    """The defaults where they were timed, and else multigrid by name."""
    return "auto" if "auto" in case.results else MULTIGRID


def lead(case: Case, key: str) -> float | None:
    return ratio(case.number(best_hypre(case, key), key), case.number(ours(case), key))


def first_cell(case: Case, name: str | None) -> str:
    """Set-up + solve (iterations)."""
    if case.time(name) is None:
        return time_cell(case, name)
    setup, solve = (number(case.number(name, key)) for key in ("setup_ms", "solve_ms"))
    return f"{setup} + {solve} ({case.number(name, 'iterations'):.0f})"


def update_share(case: Case) -> float | None:
    """New values and a solve, over set-up and a solve."""
    return ratio(case.number("auto", "update_ms"), ratio(case.time("auto"), 1000))


def hypre_row(source: str, case: Case) -> list[str]:
    best = best_hypre(case, FIRST)
    row = [source, first_cell(case, best), first_cell(case, ours(case)), times(lead(case, FIRST))]
    row += [number(case.number(name, AGAIN)) for name in (best_hypre(case, AGAIN), ours(case))]
    return [*row, times(lead(case, AGAIN))]


def hypre_table(book: Book, suite: str, sources: Sequence[str], apart: Sequence[str] = ()) -> str:
    cases = book.cases(suite, sources)
    rows = [hypre_row(source, case) for source, case in cases.items()]
    first, again = (mean_speedup([lead(c, key) for c in cases.values()]) for key in (FIRST, AGAIN))
    rows.append(["Geometric mean", "", "", first, "", "", again])
    rows += [hypre_row(source, case) for source, case in book.cases(suite, apart).items()]
    head = ["Source", "hypre: set-up + solve, ms (iterations)", "Ours", "Speed-up"]
    return table([*head, "One more solve: hypre, ms", "Ours", "Speed-up"], rows)


def cpu_table(book: Book) -> str:
    return hypre_table(book, "solve", CPU_SOLVES)


def gpu_table(book: Book) -> str:
    return hypre_table(book, "solve-gpu", GPU_SOLVES, [SMALL_SOLVE])


def cost_table(book: Book) -> str:
    rows = []
    for source, case in book.cases("solve-gpu", (*GPU_SOLVES, SMALL_SOLVE)).items():
        row = [source, number(ratio(case.size("nnz"), 1e6))]
        row += [(best_hypre(case, FIRST) or ABSENT).removeprefix(HYPRE)]
        row += [number(case.number("auto", key)) for key in ("first_update_ms", "update_ms")]
        row += [number(update_share(case))]
        rows.append([*row, number(ratio(case.number(ours(case), "bytes"), 1e9))])
    head = ["Source", "Entries, M", "hypre's best", "Ours: new values + solve, ms: first"]
    return table([*head, "Later", "Later, over set-up + solve", "Peak, GB"], rows)
