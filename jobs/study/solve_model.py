"""Projects a measured multigrid solve to more GPUs, level by level. On P of them, an iteration is

    cycles * (sum over the levels of max(work, products * exchange) + the method's own part) + sums

docs/clusters.md defines the terms. Set-up is not projected: no report counts its exchanges.
"""

from pathlib import Path

from . import hierarchy, model
from .base import Json
from .captions import on_ranks
from .model import ELEMENT_BYTES, OutsideModelError
from .plan import Plan
from .points import Point, Series, timed

# For an iteration: the cycles, each with a product, and the sums over the ranks.
METHODS = {
    **dict.fromkeys(("cg", "minres", "gmres", "fgmres"), (1, 2)),
    "pipecg": (1, 1),
    "bicgstab": (2, 3),
}


def find_alike(series: Series) -> Series:
    """The timed runs that chose as the largest did, if the model applies to them."""
    if failed := [point.ranks for point in series if point.status == "not-converged"]:
        raise OutsideModelError(f"the solve did not converge {on_ranks(failed)}")
    if not timed(series):
        raise OutsideModelError("no run has been timed")
    last = timed(series)[-1]
    alike = [point for point in timed(series) if point.choice() == last.choice()]
    if last.details["precond"] != "amg" or len(last.details["attempts"]) > 1:
        raise OutsideModelError(
            f"the solve used {last.choice()}, and the model knows multigrid alone; "
            "--op cg projects an iteration with jacobi"
        )
    base = model.find_base(alike)
    if len(base.levels) < 2 or base.details["iterations"] == 0:
        raise OutsideModelError("the solve used no coarse level")
    if base.levels[0]["smoother"] == "ilu":
        raise OutsideModelError("the ilu smoother changes with the number of ranks")
    return alike


def describe(plan: Plan, alike: Series) -> str:
    """The assumptions behind the projection of those runs."""
    base, last = alike[0], alike[-1]
    device = base.details["device"]
    growth = ", and more levels as the problem grows" * (base.study == "weak")
    rates = " These are a CPU's rates, and say nothing of GPUs." * (device != "cuda")
    return (
        f"projected from the {len(base.levels)} levels of {base.choice()} as timed "
        f"{on_ranks([base.ranks])}{growth}, with {model.assumptions(plan)}. Iterations stay at "
        f"{last.details['iterations']}, as {on_ranks([last.ranks])}. Coarse levels keep "
        f"{hierarchy.FEWEST_ROWS[device]:,} rows per rank by moving onto fewer. Work hides "
        f"exchanges, and the network has no contention. Set-up is not projected.{rates}"
    )


def project_levels(
    plan: Plan, base: Point, parts: int, partition: Json
) -> tuple[list[Json], float]:
    """The levels with their time in a cycle, and the method's own µs beside each cycle."""
    details = base.details
    cycles = METHODS[details["method"]][0]
    whole_us = 1e3 * details["solve_ms"] / details["iterations"] / cycles
    us_per_share = whole_us / max(1 / cycles, sum(level["share"] for level in base.levels))
    measured = hierarchy.read(base.levels)
    least_us = min(us_per_share * level.measured["share"] / level.products for level in measured)

    growth = parts / base.ranks if base.study == "weak" else 1
    levels = hierarchy.spread(hierarchy.grown(measured, growth), parts, details["device"])
    finest = levels[0]
    finest_load = finest.load() * partition["imbalance"] / details["imbalance"]
    halo = model.count_halo(plan, base.study, partition) / parts
    rows = []
    for level in levels:
        fixed_us = least_us * level.products
        load = finest_load if level is finest else level.load()
        work_us = fixed_us + (us_per_share * level.measured["share"] - fixed_us) * load
        level_halo = hierarchy.halo_of(level, finest, halo)
        exchange = model.exchange_us(plan, level_halo * ELEMENT_BYTES[details["amg"]["precision"]])
        rows.append(
            {
                **{key: level.measured.get(key) for key in ("format", "smoother", "degree")},
                "rows": round(level.rows),
                "entries": round(level.entries),
                "ranks": level.ranks,
                "cycle_seconds": 1e-6 * max(work_us, level.products * exchange),
            }
        )
    own_us = whole_us - us_per_share * sum(level["share"] for level in base.levels)
    exchange = model.exchange_us(plan, halo * ELEMENT_BYTES[details["precision"]])
    return rows, max(own_us * finest_load, exchange)


def project_point(plan: Plan, alike: Series, parts: int, partition: Json) -> Point:
    """With the iterations of the largest run that has at most so many ranks."""
    base = alike[0]
    iterations = [point for point in alike if point.ranks <= parts][-1].details["iterations"]
    cycles, sums = METHODS[base.details["method"]]
    levels, own_us = project_levels(plan, base, parts, partition)
    iteration_us = {
        **{f"level {n}": 1e6 * cycles * level["cycle_seconds"] for n, level in enumerate(levels)},
        "the method's products and vectors": cycles * own_us,
        "sums over the ranks": sums * model.sum_us(plan, parts),
    }
    details = {
        **{key: base.details[key] for key in ("op", "precision", "device_name")},
        **{key: base.details[key] for key in ("method", "precond", "chosen")},
        **{key: partition[key] for key in ("partitioner", "imbalance")},
        "halo_entries": round(model.count_halo(plan, base.study, partition)),
        "iterations": iterations,
        "iteration_us": iteration_us,
        "solve_ms": 1e-3 * iterations * sum(iteration_us.values()),
    }
    note = describe(plan, alike)
    return Point(
        base.study, base.format, "any", parts, "projected", note, details=details, levels=levels
    )


def project(plan: Plan, folder: Path, series: Series) -> Series:
    """A point for each partition that the sweep has worked out."""
    alike = find_alike(series)
    partitions = model.read_partitions(plan, folder, alike[0])
    return [project_point(plan, alike, *partition) for partition in partitions.items()]
