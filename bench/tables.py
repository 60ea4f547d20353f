"""Markdown tables of the results."""

import math
from collections.abc import Callable, Iterable, Sequence

from figures import Book, Case, mean_of, ratio
from suites import (
    CUSPARSE,
    CUSPARSE_SPMM,
    GPU_FORMATS,
    LARGE,
    PATTERNS,
    ROW_MAJOR,
    SMALL,
    SPMM,
    SPMM_KS,
    STENCILS,
    SYSTEMS,
    label,
)

ABSENT = "–"


def number(value: float | None) -> str:
    """At least three significant digits, and no exponent."""
    if not value:
        return ABSENT if value is None else "0"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(abs(value))))}f}"


def times(value: float | None) -> str:
    if value is None:
        return ABSENT
    return f"{value:.2f}×" if value >= 1 else f"**{min(value, 0.99):.2f}× (slower)**"


def mean_speedup(values: Sequence[float | None]) -> str:
    known = sum(value is not None for value in values)
    return times(mean_of(values)) + (f" on {known}" if 0 < known < len(values) else "")


def time_cell(case: Case, name: str | None) -> str:
    result = case.results.get(name or "", {})
    return next((key for key in ("declined", "failed") if key in result), number(case.time(name)))


def chosen(case: Case) -> str:
    return str(case.results.get("auto", {}).get("chosen", ABSENT))


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] + ["--:"] * (len(head) - 1), *rows]
    padded = ([*line, *[""] * (len(head) - len(line))] for line in lines)
    return "\n".join("| " + " | ".join(line) + " |" for line in padded)


def payoff(products: float | None) -> str:
    return ABSENT if products is None else "never" if math.isinf(products) else f"{products:,.0f}"


def auto_row(source: str, case: Case) -> list[str]:
    best = case.fastest(CUSPARSE)
    return [
        source,
        number(ratio(case.size("nnz"), 1e6)),
        (best or ABSENT).removeprefix("cusparse-"),
        time_cell(case, best),
        chosen(case),
        time_cell(case, "auto"),
        times(case.speedup("auto")),
        number(case.bytes_over_csr("auto")),
    ]


def auto_table(book: Book, suite: str, sources: Sequence[str], beside: Sequence[str] = ()) -> str:
    """The sources beside come below the mean, and do not count in it."""
    head = ["Source", "Entries, M", "Best cuSPARSE", "µs", "`auto` chose", "µs", "Speed-up"]
    head += ["Bytes over CSR"]
    cases = book.cases(suite, sources)
    rows = [auto_row(source, case) for source, case in cases.items()]
    mean = mean_speedup([case.speedup("auto") for case in cases.values()])
    rows.append(["Geometric mean", *[""] * 5, mean])
    rows += [auto_row(source, case) for source, case in book.cases(suite, beside).items()]
    return table(head, rows)


def format_table(book: Book, suite: str, sources: Sequence[str], key: str) -> str:
    """Every format's "time" or "bytes" on each source."""
    cells: dict[str, Callable[[Case, str], str]] = {
        "time": time_cell,
        "bytes": lambda case, name: number(case.bytes_per_entry(name)),
    }
    names = [*GPU_FORMATS, *CUSPARSE]
    cases = book.cases(suite, sources)
    rows = [[source, *(cells[key](case, n) for n in names)] for source, case in cases.items()]
    if key == "time":
        for title, rivals in ("`cusparse-csr`", CUSPARSE[:1]), ("the best cuSPARSE", CUSPARSE):
            columns = (
                [case.speedup(name, rivals) for case in cases.values()] for name in GPU_FORMATS
            )
            rows.append([f"Mean speed-up over {title}", *map(mean_speedup, columns)])
    return table(["Source", *(f"`{name}`" for name in names)], rows)


def rival_table(book: Book, suite: str, sources: Sequence[str], rival: str, *names: str) -> str:
    def ours(case: Case, name: str) -> list[str]:
        choice = [chosen(case)] if name == "auto" else []
        return [*choice, time_cell(case, name), times(case.speedup(name, [rival]))]

    head = ["Source", f"`{rival}`, µs"]
    for name in names:
        head += (
            ["`auto` chose", "µs", "Speed-up"] if name == "auto" else [f"`{name}`, µs", "Speed-up"]
        )
    rows = [
        [source, time_cell(case, rival), *(cell for name in names for cell in ours(case, name))]
        for source, case in book.cases(suite, sources).items()
    ]
    return table(head, rows)


def crsd_table(book: Book) -> str:
    rows = [[source] for source in STENCILS]
    for row in rows:
        for suite in "large", "large-f32":
            case = book.case(suite, row[0])
            best = case.fastest(CUSPARSE)
            row += [time_cell(case, best), time_cell(case, "crsd"), times(case.speedup("crsd"))]
    head = ["Best cuSPARSE, µs", "`crsd`, µs", "Speed-up"]
    return table(["Source", *(f"{p}: {title}" for p in ("f64", "f32") for title in head)], rows)


def setup_table(book: Book) -> str:
    def milliseconds(case: Case, key: str) -> str:
        return number(ratio(case.number("auto", key), 1000))

    rows = []
    for source in (*LARGE, *SMALL):
        if (case := book.case("setup", source)).results:
            row = [label(source), number(ratio(case.size("nnz"), 1e6)), chosen(case)]
            row += [milliseconds(case, key) for key in ("time_us", "from_host_us", "copy_us")]
            rows.append([*row, payoff(book.products_to_pay_off(source))])
    head = ["Source", "Entries, M", "`auto` chose", "From the device, ms", "From the host, ms"]
    head.append("Plain copy, ms")
    if (median := book.median_to_pay_off(LARGE)) is None:
        return table(head, [row[:-1] for row in rows])
    rows.append(["Median of the large ones", *[""] * 5, payoff(median)])
    return table([*head, "Pays off after"], rows)


def update_table(book: Book) -> str:
    rows = []
    for source in LARGE:
        case = book.case("update", source)
        cost = number(book.update_in_products(source))
        rows.append([label(source), chosen(case), time_cell(case, "auto"), cost])
    return table(["Source", "`auto` chose", "Update, µs", "In products"], rows)


def headline(book: Book) -> str:
    rows = []
    spmm = {
        f"{label(s)}, k = {k}": book.spmm(s, k, "f32", ROW_MAJOR) for s in SPMM for k in SPMM_KS
    }
    for title, cases, rivals in [
        ("SpMV, large, f64", book.cases("large", LARGE), CUSPARSE),
        ("SpMV, large, f32", book.cases("large-f32", LARGE), CUSPARSE),
        ("SpMV, more real patterns, f64", book.cases("patterns", PATTERNS), CUSPARSE),
        ("SpMV, small, f64", book.cases("small", SMALL), CUSPARSE),
        ("SpMM, large, f32", spmm, CUSPARSE_SPMM),
        ("Jacobi CG iteration, f64", book.cases("cg", SYSTEMS), ("textbook",)),
    ]:
        speedups = {
            s: value for s, case in cases.items() if (value := case.speedup("auto", rivals))
        }
        if speedups:
            worst = min(speedups, key=speedups.__getitem__)
            losses = f"{sum(value < 1 for value in speedups.values())} of {len(speedups)}"
            spread = [times(max(speedups.values())), f"{times(speedups[worst])}, {worst}"]
            mean = mean_speedup([speedups.get(source) for source in cases])
            rival = "cuSPARSE + cuBLAS" if "textbook" in rivals else "best cuSPARSE"
            rows.append([title, rival, mean, *spread, losses])
    return table(["`auto`", "Against", "Geometric mean", "Best", "Worst", "Losses"], rows)
