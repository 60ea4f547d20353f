"""Markdown tables of SpMM and of the sparsity study."""

from collections.abc import Sequence

from figures import Book, Case, ratio
from suites import (
    COLUMN_MAJOR,
    CUSPARSE_SPMM,
    CUSPARSE_STUDY,
    FULL_DENSE,
    FULL_K,
    FULL_SIZE,
    ROW_MAJOR,
    SPARSITIES,
    SPMM,
    SPMM_KS,
    SPMM_SMALL,
    SPMM_SMALL_KS,
    SWEEP_DENSE,
    SWEEP_K,
    label,
)
from tables import ABSENT, chosen, mean_speedup, table, time_cell, times

CONTENDERS = ("cublas", "two-four", "csr-binned", *CUSPARSE_STUDY)


def with_layout(case: Case, name: str | None) -> str:
    by_columns = case.results.get(name or "", {}).get("layout") == COLUMN_MAJOR
    return time_cell(case, name) + " (c)" * bool(by_columns and case.time(name))


def spmm_table(cases: Sequence[tuple[str, int, Case]], names: Sequence[str] = ("auto",)) -> str:
    head = ["Source", "k", "Best cuSPARSE", "µs", "`auto` chose"]
    head += [title for name in names for title in (f"`{name}`, µs", "Speed-up")]
    rows = []
    for source, k, case in cases:
        best = case.fastest(CUSPARSE_SPMM)
        row = [label(source), str(k), (best or ABSENT).removeprefix("cusparse-")]
        row += [with_layout(case, best), chosen(case)]
        for name in names:
            row += [time_cell(case, name), times(case.speedup(name, CUSPARSE_SPMM))]
        rows.append(row)
    last = ["Geometric mean", *[""] * 4]
    for name in names:
        last += ["", mean_speedup([case.speedup(name, CUSPARSE_SPMM) for _, _, case in cases])]
    return table(head, [*rows, last])


def main_table(book: Book) -> str:
    cases = [(s, k, book.spmm(s, k, "f32", ROW_MAJOR)) for s in SPMM for k in SPMM_KS]
    return spmm_table(cases, ("auto", "csr-binned"))


def f64_table(book: Book) -> str:
    return spmm_table([(s, 32, book.spmm(s, 32, "f64", ROW_MAJOR)) for s in SPMM])


def small_table(book: Book) -> str:
    return spmm_table(
        [(s, k, book.spmm(s, k, "f32", ROW_MAJOR)) for s in SPMM_SMALL for k in SPMM_SMALL_KS]
    )


def column_table(book: Book, sources: Sequence[str], ks: Sequence[int]) -> str:
    """Against cuSPARSE in the same layout, and in its better one."""
    shapes = [(source, k) for source in sources for k in ks]
    alike = [book.spmm(s, k, "f32", COLUMN_MAJOR, alike=True) for s, k in shapes]
    either = [book.spmm(s, k, "f32", COLUMN_MAJOR) for s, k in shapes]
    speedups = [[case.speedup("auto", CUSPARSE_SPMM) for case in side] for side in (alike, either)]
    rows = [
        [label(source), str(k), chosen(case), time_cell(case, "auto"), times(first), times(second)]
        for (source, k), case, first, second in zip(shapes, alike, *speedups, strict=True)
    ]
    head = ["Source", "k", "`auto` chose", "µs", "Over column-major", "Over the better layout"]
    return table(head, [*rows, ["Geometric mean", "", "", "", *map(mean_speedup, speedups)]])


def beside_dense(book: Book, source: str, dense: str, k: int) -> Case:
    return Case(book.spmm(source, k, "f16").results | book.spmm(dense, k, "f16").results)


def full_size(book: Book) -> Case:
    return beside_dense(book, FULL_SIZE, FULL_DENSE, FULL_K)


def sweep(book: Book) -> dict[str, Case]:
    return {name: beside_dense(book, s, SWEEP_DENSE, SWEEP_K) for name, s in SPARSITIES.items()}


def full_size_table(book: Book) -> str:
    case = full_size(book)
    rows = [
        [f"`{name}`", with_layout(case, name), times(ratio(case.time("cublas"), case.time(name)))]
        for name in CONTENDERS
        if name in case.results
    ]
    return table(["Format", "µs", "Speed-up over dense"], rows)


def sweep_table(book: Book) -> str:
    rows = []
    for sparsity, case in sweep(book).items():
        best = case.fastest([name for name in CONTENDERS if case.time(name)])
        cells = [with_layout(case, name) for name in CONTENDERS]
        rows.append([sparsity, *cells, f"`{best}`" if best else ABSENT])
    text = table(["Zeros", *(f"`{name}`" for name in CONTENDERS), "Fastest"], rows)
    return f"![The table below, as bars](sparsity.png)\n\n{text}"
