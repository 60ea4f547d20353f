"""The charts. Each function returns False, with nothing written, if it has no results."""

from pathlib import Path

from matplotlib.figure import Figure

from figures import Book, mean_of
from solve_tables import FIRST, best_hypre, lead, ours
from spmm_tables import CONTENDERS, sweep
from suites import GPU_SOLVES, LARGE, SWEEP_K
from tables import number

WIN = "#2a6fb0"
LOSS = "#c8402f"
RIVAL = "#a5a5a5"
DENSE = "#404040"


def draw_solve(book: Book, path: Path) -> bool:
    """Set-up and one solve, ours below hypre's best. A bar's pale part is its set-up."""
    cases = book.cases("solve-gpu", GPU_SOLVES)
    leads = {source: value for source, case in cases.items() if (value := lead(case, FIRST))}
    if not leads:
        return False
    figure = Figure(figsize=(8, 1.3 + 0.5 * len(leads)), layout="constrained")
    axes = figure.subplots()
    for row, (source, value) in enumerate(leads.items()):
        case = cases[source]
        for name, label, place, color in (
            (best_hypre(case, FIRST), "hypre", row - 0.2, DENSE),
            (ours(case), f"HaloSparse, {value:.2f}×", row + 0.2, WIN if value >= 1 else LOSS),
        ):
            setup, solve = (case.number(name, key) or 0 for key in ("setup_ms", "solve_ms"))
            axes.barh(place, setup, 0.36, color=color, alpha=0.4)
            bar = axes.barh(place, solve, 0.36, left=setup, color=color)
            axes.bar_label(bar, [label], padding=4, fontsize=9)
    axes.set_yticks(range(len(leads)), list(leads))
    axes.invert_yaxis()
    axes.margins(x=0.12, y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.set_xlabel("Set-up (pale) and one solve, ms")
    machine = book.records["solve-gpu"].machine
    axes.set_title(
        f"Time to solution: {mean_of(list(leads.values())):.2f}× in geometric mean\n"
        f"{machine['device']}, against the best configuration of {machine['baseline']}",
        loc="left",
        fontsize=11,
    )
    figure.savefig(path, dpi=120)
    return True


def draw_speedup(book: Book, path: Path) -> bool:
    """The README's: auto over the best cuSPARSE on the large suite."""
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


def draw_sparsity(book: Book, path: Path) -> bool:
    """A panel per sparsity, each on its own linear scale."""
    panels = {
        sparsity: times
        for sparsity, case in sweep(book).items()
        if (times := {name: time for name in CONTENDERS if (time := case.time(name))})
    }
    if not panels:
        return False
    heights = [len(times) for times in panels.values()]
    figure = Figure(
        figsize=(8, 0.9 + 0.5 * len(panels) + 0.22 * sum(heights)), layout="constrained"
    )
    grid = figure.add_gridspec(len(panels), height_ratios=heights)
    colors = {"cublas": DENSE, "two-four": WIN, "csr-binned": WIN}
    for row, (sparsity, times) in enumerate(panels.items()):
        axes = figure.add_subplot(grid[row])
        values = list(times.values())
        bars = axes.barh(list(times), values, color=[colors.get(name, RIVAL) for name in times])
        axes.bar_label(bars, [f"{number(value)} µs" for value in values], padding=4, fontsize=9)
        axes.invert_yaxis()
        axes.set_xlim(0, 1.15 * max(values))
        axes.set_xticks([])
        axes.spines[["top", "right", "bottom"]].set_visible(False)
        axes.tick_params(axis="y", length=0)
        axes.set_title(f"Zeros: {sparsity}", loc="left", fontsize=10, fontweight="bold")
    figure.suptitle(
        f"SpMM in f16, 4096 × 4096 by k = {SWEEP_K}. Shorter is better; scales differ\n"
        + book.records["sparsity"].machine["device"],
        fontsize=11,
    )
    figure.savefig(path, dpi=120)
    return True
