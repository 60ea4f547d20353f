"""The figures that follow from raw results. Each is None where a measurement is missing."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import store
from suites import CUSPARSE, SUITES, label


@dataclass
class Case:
    """One source's results, by format."""

    results: dict[str, store.Result]

    def number(self, name: str | None, key: str) -> float | None:
        value = self.results.get(name or "", {}).get(key)
        return None if value is None else float(value)

    def time(self, name: str | None) -> float | None:
        return self.number(name, "time_us")

    def size(self, key: str) -> float | None:
        """The matrix's "rows" or "nnz"."""
        return next((float(r[key]) for r in self.results.values() if key in r), None)

    def fastest(self, rivals: Sequence[str]) -> str | None:
        """None unless each rival ran or declined: the best of some would flatter us."""
        if not all({"time_us", "declined"} & self.results.get(r, {}).keys() for r in rivals):
            return None
        times = {rival: time for rival in rivals if (time := self.time(rival))}
        return min(times, key=times.__getitem__, default=None)

    def speedup(self, name: str, rivals: Sequence[str] = CUSPARSE) -> float | None:
        return ratio(self.time(self.fastest(rivals)), self.time(name))

    def bytes_per_entry(self, name: str) -> float | None:
        return ratio(self.number(name, "bytes"), self.size("nnz"))

    def bytes_over_csr(self, name: str) -> float | None:
        """Against CSR with 32-bit indices, at the same precision."""
        rows, entries = self.size("rows"), self.size("nnz")
        if rows is None or entries is None or name not in self.results:
            return None
        value_bytes = int(self.results[name]["precision"].removeprefix("f")) // 8
        return ratio(self.number(name, "bytes"), entries * (4 + value_bytes) + 4 * (rows + 1))

    def setup_ms(self, name: str) -> float | None:
        """Without run-time compilation, which the raw figure includes."""
        whole = self.number(name, "setup_ms")
        return None if whole is None else whole - (self.number(name, "compile_ms") or 0)

    def products_to_pay_off(self, name: str) -> float | None:
        """Until the lead over the best cuSPARSE has repaid all of set-up and compilation."""
        ours, theirs = self.time(name), self.time(self.fastest(CUSPARSE))
        setup_ms = self.number(name, "setup_ms")
        if ours is None or theirs is None or setup_ms is None:
            return None
        if ours >= theirs:
            return math.inf
        return math.ceil(1000 * setup_ms / (theirs - ours))


class Book:
    """Every suite's results in a folder."""

    def __init__(self, folder: Path) -> None:
        self.records = {suite: store.load(folder, suite) for suite in SUITES}

    def case(self, suite: str, source: str) -> Case:
        results = self.records[suite].results
        return Case({r["format"]: r for r in results if r["source"] == label(source)})

    def cases(self, suite: str, sources: Iterable[str]) -> dict[str, Case]:
        """By label, with an empty case for a source that was not measured."""
        return {label(source): self.case(suite, source) for source in sources}

    def update_in_products(self, source: str) -> float | None:
        product = self.case("large", source)
        update = self.case("update", source).time("auto")
        return ratio(update, product.time(product.fastest(CUSPARSE)))


def ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above is not None and below else None


def mean_of(values: Iterable[float | None]) -> float | None:
    """The geometric mean of those that are there."""
    known = [value for value in values if value]
    return geometric_mean(known) if known else None
