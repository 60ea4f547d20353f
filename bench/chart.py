"""The README's chart: auto's speed-up over the best cuSPARSE on the large suite."""

from pathlib import Path

from matplotlib.figure import Figure

from figures import Book, mean_of
from suites import LARGE

WIN = "#2a6fb0"
LOSS = "#c8402f"


def draw(book: Book, path: Path) -> bool:
    """False, with nothing written, if there are no results to draw."""
    cases = book.cases("large", LARGE)
    speedups = {source: value for source, case in cases.items() if (value := case.speedup("auto"))}
    if not speedups:
        return False
    sources = sorted(speedups, key=speedups.__getitem__)
    values = [speedups[source] for source in sources]
    notes = [f"{speedups[s]:.2f}×  {cases[s].results['auto'].get('chosen', '')}" for s in sources]

    figure = Figure(figsize=(8, 1.3 + 0.26 * len(sources)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(sources, values, color=[WIN if value >= 1 else LOSS for value in values])
    axes.bar_label(bars, notes, padding=4, fontsize=9, bbox={"color": "white", "pad": 0})
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xlim(0, 1.2 * max(*values, 1))
    axes.margins(y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.set_xlabel("Speed-up over the fastest of cuSPARSE's CSR, SELL and BSR")
    machine = book.records["large"].machine
    axes.set_title(
        f"SpMV in f64 with format=auto: {mean_of(values):.2f}× in geometric mean\n"
        + ", ".join(machine[key] for key in ("device", "baseline") if key in machine),
        loc="left",
        fontsize=11,
    )
    figure.savefig(path, dpi=120)
    return True
