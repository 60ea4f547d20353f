"""The speeds that the project aims at, and how the results stand against them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import study
from figures import Book, mean_of, ratio
from mesh_tables import ordered_speedup, ordering_in_products
from solve_tables import AGAIN, FIRST, lead, update_share
from spmm_tables import full_size
from suites import (
    COLUMN_MAJOR,
    CPU_SOLVES,
    CPU_STENCIL,
    CPU_SYSTEM,
    CUSPARSE,
    CUSPARSE_SPMM,
    FULL_SIZE,
    GENERATED,
    GPU_SOLVES,
    LARGE,
    MANY,
    MANY_SYSTEM,
    MESHES,
    OURS,
    PATTERNS,
    ROW_MAJOR,
    SHUFFLED,
    SMALL,
    SMALL_SOLVE,
    SPMM,
    SPMM_KS,
    SPMM_SMALL,
    SPMM_SMALL_KS,
    STENCILS,
    SYSTEMS,
    TILES,
    label,
)


@dataclass(frozen=True)
class Measure:
    name: str
    of: Callable[[Book, str], float | None]
    lower_is_better: bool = False


def speedup(suite: str, name: str, rivals: Sequence[str] = CUSPARSE) -> Measure:
    rival = {CUSPARSE: "best cuSPARSE", OURS: "our best"}.get(tuple(rivals), rivals[0])
    return Measure(
        f"{suite}: {name} over {rival}",
        lambda book, source: book.case(suite, source).speedup(name, rivals),
    )


def setup_ms(book: Book, source: str) -> float | None:
    return ratio(book.case("setup", source).time("auto"), 1000)


def median_payoff(book: Book, _source: str) -> float | None:
    complete = all(book.products_to_pay_off(source) for source in LARGE)
    return book.median_to_pay_off(LARGE) if complete else None


def memory(book: Book, source: str) -> float | None:
    return book.case("large", source).bytes_over_csr("auto")


def at(sources: Sequence[str], ks: Sequence[int]) -> list[str]:
    return [f"{source} k={k}" for source in sources for k in ks]


def spmm_speedup(name: str, precision: str, layout: str) -> Measure:
    """Of the cases that `at` names."""

    def of(book: Book, case: str) -> float | None:
        source, k = case.split(" k=")
        return book.spmm(source, int(k), precision, layout).speedup(name, CUSPARSE_SPMM)

    return Measure(f"spmm: {name} over best cuSPARSE, {precision}, {layout}", of)


def over_dense(book: Book, _source: str) -> float | None:
    return full_size(book).speedup("two-four", ["cublas"])


def over_hypre(suite: str, key: str) -> Measure:
    work = {FIRST: "set-up and solve", AGAIN: "one more solve"}[key]
    return Measure(
        f"{suite}: {work} over best hypre", lambda book, source: lead(book.case(suite, source), key)
    )


def solve_figure(key: str) -> Measure:
    return Measure(
        f"solve-gpu: {key}", lambda book, s: book.case("solve-gpu", s).number("auto", key), True
    )


UPDATE_SHARE = Measure(
    "solve-gpu: new values and solve over set-up and solve",
    lambda book, source: update_share(book.case("solve-gpu", source)),
    lower_is_better=True,
)


@cache
def held_out_losses(book: Book) -> dict[str, float]:
    subjects = study.corpus(book)
    choices = study.held_out(subjects) if len(study.families(subjects)) >= 2 else []
    return {subject.source: subject.loss(choice) for subject, choice in choices}


HELD_OUT = Measure(
    "selection: held-out choice's time over our best",
    lambda book, source: held_out_losses(book).get(label(source)),
    lower_is_better=True,
)
TOGETHER = Measure(f"methods: {MANY} columns together over apart", Book.together_over_apart, True)

Target = tuple[Measure, str, Sequence[str], float]


def one_each(measure: Measure, sources: Sequence[str], bounds: Sequence[float]) -> list[Target]:
    return [(measure, "each", [s], bound) for s, bound in zip(sources, bounds, strict=True)]


CSR = ["cusparse-csr"]
SPMV_BOUNDS = (4.5, 2.1, 2.4, 1.45, 1.8, 1.35, 1.15)
# Over 20 entries a row.
LONG_ROWS = ("diffusion27:160", "elasticity:72", TILES[2], TILES[4], TILES[9])

UNDER_A_MILLION = tuple(source for source in SMALL if source != "{lp1}")  # entries

# The bound holds for "each" source, or for their geometric "mean".
TARGETS: list[Target] = [
    (speedup("large", "csr-adaptive", CSR), "mean", LARGE, 1.1),
    (speedup("large", "cmrs", CSR), "mean", LONG_ROWS, 1.05),
    (speedup("large", "hyb", CSR), "each", STENCILS, 1.15),
    (speedup("large", "hyb", CSR), "each", LARGE, 0.7),
    *one_each(speedup("large", "crsd"), STENCILS, SPMV_BOUNDS[:4]),
    *one_each(speedup("large-f32", "crsd"), STENCILS, SPMV_BOUNDS[:4]),
    *one_each(speedup("large", "auto"), GENERATED, SPMV_BOUNDS),
    (speedup("large", "auto"), "mean", TILES, 1.4),
    (speedup("large", "auto"), "each", TILES, 1.05),
    (speedup("large", "auto"), "mean", LARGE, 1.9),
    (speedup("large", "auto"), "each", LARGE, 1.2),
    (speedup("patterns", "auto"), "mean", PATTERNS, 1.5),
    (speedup("patterns", "auto"), "each", PATTERNS, 1.05),
    *one_each(
        Measure("meshes: reordered over best cuSPARSE", ordered_speedup), MESHES, (1.6, 2, 2)
    ),
    (Measure("meshes: ordering, in products", ordering_in_products, True), "each", MESHES, 40),
    (speedup("large-f32", "auto"), "mean", LARGE, 1.5),
    (speedup("small", "auto"), "mean", SMALL, 1.3),
    (speedup("small", "auto"), "each", SMALL, 0.95),
    (speedup("large", "auto", OURS), "mean", LARGE, 1 / 1.05),
    (speedup("large", "auto", OURS), "each", LARGE, 1 / 1.2),
    (speedup("small", "auto", OURS), "mean", SMALL, 1 / 1.05),
    (speedup("small", "auto", OURS), "each", SMALL, 1 / 1.2),
    (HELD_OUT, "mean", (*LARGE, SHUFFLED, *SMALL), 1.05),
    (HELD_OUT, "each", (*LARGE, SHUFFLED, *SMALL), 1.2),
    (Measure("setup: median products to pay off", median_payoff, True), "each", ["large"], 150),
    (Measure("setup: ms per 100 M entries", Book.setup_per_entries, True), "each", LARGE, 60),
    (Measure("setup: from the host, in copies", Book.upload_in_copies, True), "each", LARGE, 1.3),
    (Measure("setup: ms", setup_ms, True), "each", UNDER_A_MILLION, 2),
    (Measure("large: auto's bytes over CSR", memory, True), "each", LARGE, 1.1),
    (Measure("update: in cuSPARSE products", Book.update_in_products, True), "each", LARGE, 8),
    *one_each(speedup("cg", "csr-adaptive", ["textbook"]), SYSTEMS[2::3], (1.2, 4)),
    *one_each(speedup("cg", "auto", ["textbook"]), SYSTEMS, (2.7, 2.0, 2.4, 1.7, 1.5, 6)),
    (TOGETHER, "each", [MANY_SYSTEM], 0.6),
    (spmm_speedup("auto", "f32", ROW_MAJOR), "mean", at(SPMM, SPMM_KS), 3),
    (spmm_speedup("auto", "f32", ROW_MAJOR), "each", at(SPMM, SPMM_KS), 1.3),
    (spmm_speedup("csr-binned", "f32", ROW_MAJOR), "mean", at(SPMM, SPMM_KS), 2.5),
    (spmm_speedup("auto", "f64", ROW_MAJOR), "mean", at(SPMM, [32]), 1),
    (spmm_speedup("auto", "f32", COLUMN_MAJOR), "mean", at(SPMM, SPMM_KS), 1),
    (spmm_speedup("auto", "f32", ROW_MAJOR), "each", at(SPMM_SMALL, SPMM_SMALL_KS), 1),
    (spmm_speedup("auto", "f32", COLUMN_MAJOR), "each", at(SPMM_SMALL, SPMM_SMALL_KS), 1),
    (Measure("sparsity: two-four over dense cuBLAS", over_dense), "each", [FULL_SIZE], 1),
    (speedup("cpu", "auto", ["petsc"]), "each", [CPU_SYSTEM], 1),
    (speedup("cpu", "crsd", ["csr-adaptive"]), "each", [CPU_STENCIL], 1.4),
    (over_hypre("solve", FIRST), "each", CPU_SOLVES[:2], 1.3),
    (over_hypre("solve-gpu", FIRST), "mean", GPU_SOLVES, 2.5),
    (over_hypre("solve-gpu", FIRST), "each", GPU_SOLVES, 1.5),
    (over_hypre("solve-gpu", AGAIN), "mean", GPU_SOLVES, 3.5),
    (over_hypre("solve-gpu", AGAIN), "each", GPU_SOLVES, 2),
    (solve_figure(FIRST), "each", [SMALL_SOLVE], 10_000),
    (solve_figure(AGAIN), "each", [SMALL_SOLVE], 2),
    (UPDATE_SHARE, "each", GPU_SOLVES, 0.6),
]


def judge(book: Book, target: Target) -> tuple[str, str]:
    """The verdict, "met", "MISSED" or "open", and a line that gives the figure."""
    measure, scope, sources, bound = target
    values = {label(s): value for s in sources if (value := measure.of(book, s)) is not None}
    sign = -1 if measure.lower_is_better else 1
    worst_first = sorted(values, key=lambda source: sign * values[source])
    where = label(sources[0]) if len(sources) == 1 else f"{scope} of {len(sources)}"
    goal = f"{'<=' if measure.lower_is_better else '>='} {bound:<5.3g} {measure.name}, {where}"
    if not values:
        return "open", f"{'':>6} {goal}"

    figure = (mean_of(values.values()) or 0) if scope == "mean" else values[worst_first[0]]
    holds = sign * figure >= sign * bound
    line = f"{figure:6.3f} {goal}"
    if scope == "each" and len(sources) > 1 and not holds:
        short = [source for source in worst_first if sign * values[source] < sign * bound]
        line += ": " + ", ".join(f"{source} {values[source]:.2f}" for source in short)
    if len(values) < len(sources):
        line += f" ({len(values)} measured)"
        return "MISSED" if scope == "each" and not holds else "open", line
    return "met" if holds else "MISSED", line


def check(book: Book) -> bool:
    """Prints a line per target. True if all are met."""
    verdicts = []
    for target in TARGETS:
        verdict, line = judge(book, target)
        verdicts.append(verdict)
        print(f"{verdict:6} {line}")
    print(", ".join(f"{verdicts.count(v)} {v.lower()}" for v in ("met", "MISSED", "open")))
    return set(verdicts) == {"met"}
