"""Writes tables into a page, between <!-- begin NAME --> and <!-- end NAME -->."""

import re
from collections.abc import Callable
from pathlib import Path

import mesh_tables
import method_tables
import solve_tables
import spmm_tables
import study_tables
from figures import Book
from store import BenchmarkError, replace_text
from suites import (
    CPU_STENCIL,
    CPU_SYSTEM,
    LARGE,
    PATTERNS,
    SHUFFLED,
    SMALL,
    SPMM,
    SPMM_KS,
    SPMM_SMALL,
    SPMM_SMALL_KS,
    SYSTEMS,
)
from tables import (
    auto_table,
    crsd_table,
    format_table,
    headline,
    rival_table,
    setup_table,
    update_table,
)

PAGES = (
    "multigrid",
    "performance",
    "performance-formats",
    "performance-spmm",
    "selection",
    "sparsity",
)
SOLVERS = ("auto", "csr-adaptive")
CPU_MODEL = ("csr-adaptive", "crsd")  # in the order of src/format/model.c

# By name: the suite that a block needs, and its table.
BLOCKS: dict[str, tuple[str, Callable[[Book], str]]] = {
    "headline": ("large", headline),
    "large": ("large", lambda book: auto_table(book, "large", LARGE, [SHUFFLED])),
    "large-f32": ("large-f32", lambda book: auto_table(book, "large-f32", LARGE)),
    "patterns": ("patterns", lambda book: auto_table(book, "patterns", PATTERNS)),
    "small": ("small", lambda book: auto_table(book, "small", SMALL)),
    "format-time": ("large", lambda book: format_table(book, "large", LARGE, "time")),
    "format-bytes": ("large", lambda book: format_table(book, "large", LARGE, "bytes")),
    "format-small": ("small", lambda book: format_table(book, "small", SMALL, "time")),
    "crsd": ("large", crsd_table),
    "meshes": ("meshes", mesh_tables.product_table),
    "meshes-cg": ("meshes", mesh_tables.cg_table),
    "setup": ("setup", setup_table),
    "update": ("update", update_table),
    "cg": ("cg", lambda book: rival_table(book, "cg", SYSTEMS, "textbook", *SOLVERS)),
    "cpu-cg": ("cpu", lambda book: rival_table(book, "cpu", [CPU_SYSTEM], "petsc", *SOLVERS)),
    "cpu-spmv": ("cpu", lambda b: rival_table(b, "cpu", [CPU_STENCIL], "csr-adaptive", "crsd")),
    "solve": ("solve", solve_tables.cpu_table),
    "solve-gpu": ("solve-gpu", solve_tables.gpu_table),
    "solve-costs": ("solve-gpu", solve_tables.cost_table),
    "methods": ("methods", method_tables.method_table),
    "many": ("methods", method_tables.many_table),
    "spmm": ("spmm", spmm_tables.main_table),
    "spmm-f64": ("spmm-other", spmm_tables.f64_table),
    "spmm-small": ("spmm-other", spmm_tables.small_table),
    "spmm-columns": ("spmm-other", lambda b: spmm_tables.column_table(b, SPMM, SPMM_KS)),
    "spmm-small-columns": (
        "spmm-other",
        lambda book: spmm_tables.column_table(book, SPMM_SMALL, SPMM_SMALL_KS),
    ),
    "sparsity-full": ("sparsity", spmm_tables.full_size_table),
    "sparsity-sweep": ("sparsity", spmm_tables.sweep_table),
    "selection-subset": ("large", study_tables.subset_table),
    "selection-costs": ("large", study_tables.cost_table),
    "selection-held-out": ("large", study_tables.held_out_table),
    "selection-cpu": ("cpu-formats", lambda b: study_tables.held_out_table(b, CPU_MODEL, "cpu")),
    "selection-width": ("large", study_tables.width_table),
}
MARKED = re.compile(r"<!-- begin (\S+) -->.*?<!-- end \1 -->", re.DOTALL)


def machine(book: Book, suite: str) -> str:
    record = book.records[suite]
    facts = [record.machine[key] for key in ("device", "baseline") if key in record.machine]
    dates = sorted({result["date"] for result in record.results})
    when = dates[0] if len(dates) == 1 else f"{dates[0]} to {dates[-1]}"
    return ", ".join([*facts, f"{record.machine['cores']} host cores", when]) + "."


def block(book: Book, name: str) -> str:
    if name not in BLOCKS:
        raise BenchmarkError(f"no table is called {name}; there are {', '.join(BLOCKS)}")
    suite, table = BLOCKS[name]
    measured = bool(book.records[suite].results)
    if name.startswith("selection-"):
        measured &= study_tables.is_possible(book, "cpu" if suite == "cpu-formats" else "gpu")
    text = f"{table(book)}\n\n{machine(book, suite)}" if measured else "Not measured."
    return f"<!-- begin {name} -->\n{text}\n<!-- end {name} -->"


def filled(book: Book, text: str) -> str:
    return MARKED.sub(lambda match: block(book, match[1]), text)


def published(root: Path) -> list[Path]:
    return [*(root / "docs" / f"{name}.md" for name in PAGES), *root.glob("README.md")]


def render(book: Book, page: Path) -> None:
    replace_text(page, filled(book, page.read_text(encoding="utf-8")))
