"""Unstructured meshes, as they are numbered and in the order for locality."""

from figures import Book, Case, ratio
from suites import CUSPARSE, MESH_CG, MESHES, ORDER_COSTS, REAL_MESHES, label, ordered_label
from tables import chosen, number, table, time_cell, times


def product_cases(book: Book, source: str) -> tuple[Case, Case]:
    """As numbered, with the baselines, and reordered."""
    results = book.find("meshes", source, 1)
    numbered = Case({r["format"]: r for r in results if r["op"] == "spmv"})
    return numbered, book.case("meshes", ordered_label(source))


def baseline(book: Book, source: str) -> float | None:
    numbered, _ = product_cases(book, source)
    return numbered.time(numbered.fastest(CUSPARSE))


def ordered_speedup(book: Book, source: str) -> float | None:
    return ratio(baseline(book, source), product_cases(book, source)[1].time("auto"))


def ordering_ms(book: Book, source: str) -> float | None:
    """What the order and its copy of the matrix add to a solver's set-up."""
    given, ordered = (book.case("meshes", source).number(name, "setup_ms") for name in ORDER_COSTS)
    return None if given is None or ordered is None else ordered - given


def ordering_in_products(book: Book, source: str) -> float | None:
    return ratio(ordering_ms(book, source), ratio(baseline(book, source), 1000))


def product_table(book: Book) -> str:
    rows = []
    for source in MESHES:
        numbered, ordered = product_cases(book, source)
        row = [label(source), number(baseline(book, source))]
        row += [chosen(numbered), time_cell(numbered, "auto"), times(numbered.speedup("auto"))]
        row += [chosen(ordered), time_cell(ordered, "auto"), times(ordered_speedup(book, source))]
        costs = ordering_ms(book, source), ordering_in_products(book, source)
        rows.append([*row, *map(number, costs)])
    head = ["Source", "Best cuSPARSE, µs", "As numbered", "µs", "Speed-up"]
    return table([*head, "Reordered", "µs", "Speed-up", "Ordering, ms", "In products"], rows)


def cg_table(book: Book) -> str:
    rows = []
    for source, case in book.cases("meshes", REAL_MESHES).items():
        rows.append([source, time_cell(case, "textbook")])
        for name in MESH_CG:
            rows[-1] += [time_cell(case, name), times(case.speedup(name, ["textbook"]))]
    head = ["Source", "`textbook`, µs", "As numbered, µs", "Speed-up", "Reordered, µs", "Speed-up"]
    return table(head, rows)
