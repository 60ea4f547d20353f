"""The figures that follow from raw results. Each is None where a measurement is missing."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

import store
from suites import CUSPARSE, MANY, ROW_MAJOR, SMALL, SPMM, SUITES, label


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


class Book:
    """Every suite's results in a folder."""

    def __init__(self, folder: Path) -> None:
        self.records = {suite: store.load(folder, suite) for suite in SUITES}

    def case(self, suite: str, source: str, k: int = 1) -> Case:
        return Case({result["format"]: result for result in self.find(suite, source, k)})

    def find(self, suite: str, source: str, k: int) -> list[store.Result]:
        wanted = (label(source), k)
        return [r for r in self.records[suite].results if (r["source"], r["k"]) == wanted]

    def on_one_card(self, suites: Sequence[str]) -> list[str]:
        """Those measured on the same card as the first, since ratios across cards mean nothing."""
        cards = {s: self.records[s].machine["device"] for s in suites if self.records[s].results}
        return [suite for suite, card in cards.items() if card == next(iter(cards.values()))]

    def spmm(
        self, source: str, k: int, precision: str, layout: str | None = None, alike: bool = False
    ) -> Case:
        """Each format in its better layout, but ours, and with `alike` all, in the one named."""
        usual = precision == "f32" and layout == ROW_MAJOR and source in SPMM
        suites = ["spmm", "spmm-other"] if usual else ["spmm-other", "spmm"]
        results = [
            result
            for suite in self.on_one_card(["sparsity"] if precision == "f16" else suites)
            for result in self.find(suite, source, k)
            if result["precision"] == precision
            and (
                layout in (None, result["layout"])
                or (result["format"].startswith("cusparse") and not alike)
            )
        ]
        results.sort(key=lambda result: result.get("time_us", math.inf), reverse=True)
        return Case({result["format"]: result for result in results})

    def cases(self, suite: str, sources: Iterable[str]) -> dict[str, Case]:
        """By label, with an empty case for a source that was not measured."""
        return {label(source): self.case(suite, source) for source in sources}

    def update_in_products(self, source: str) -> float | None:
        product = self.case("large", source)
        update = self.case("update", source).time("auto")
        return ratio(update, product.time(product.fastest(CUSPARSE)))

    def setup_per_entries(self, source: str) -> float | None:
        """From CSR on the device, in ms per 100 million entries."""
        case = self.case("setup", source)
        return ratio(case.time("auto"), ratio(case.size("nnz"), 1e5))

    def upload_in_copies(self, source: str) -> float | None:
        """What set-up from the host takes beyond that from the device, over a copy of the CSR."""
        case = self.case("setup", source)
        from_host, from_device = case.number("auto", "from_host_us"), case.time("auto")
        if from_host is None or from_device is None:
            return None
        return ratio(from_host - from_device, case.number("auto", "copy_us"))

    def products_to_pay_off(self, source: str) -> float | None:
        """Until auto's lead over the best cuSPARSE has repaid its set-up from the device."""
        suite = "small" if source in SMALL else "large"
        product = self.case(suite, source)
        ours, theirs = product.time("auto"), product.time(product.fastest(CUSPARSE))
        setup = self.case("setup", source).time("auto")
        comparable = len(self.on_one_card([suite, "setup"])) == 2
        if ours is None or theirs is None or setup is None or not comparable:
            return None
        return math.ceil(setup / (theirs - ours)) if ours < theirs else math.inf

    def median_to_pay_off(self, sources: Iterable[str]) -> float | None:
        known = [cost for s in sources if (cost := self.products_to_pay_off(s)) is not None]
        return median(known) if known else None

    def together_over_apart(self, source: str) -> float | None:
        """An iteration on several right-hand sides, over one on each."""
        together = self.case("methods", source, MANY).time("auto")
        return ratio(ratio(together, MANY), self.case("methods", source).time("auto"))


def ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above is not None and below else None


def mean_of(values: Iterable[float | None]) -> float | None:
    """The geometric mean of those that are there."""
    known = [value for value in values if value]
    return geometric_mean(known) if known else None
