"""Projects a measured series to more GPUs. On P of them, a product or an iteration takes

    work(P) + max(0, exchange(P) - local(P)) + sums * latency * ceil(log2 P)

work is the fullest part's entries at the rate measured on the fewest ranks, local is the share of
it that hides the exchange, and exchange is latency + a part's mean halo in bytes / bandwidth.
"""

import math
from pathlib import Path

from . import grids
from .base import Json, read_json
from .plan import Plan
from .points import Point, Series, compare_with, timed

SUMS_PER_ITERATION = {"cg": 2, "pipecg": 1}
DIAGONAL = {"none", "jacobi", "point-block-jacobi"}
ELEMENT_BYTES = {"f64": 8, "f32": 4, "f16": 2}


class OutsideModelError(Exception):
    pass


def assumptions(plan: Plan) -> str:
    return f"a latency of {plan.latency_us:g} µs and {plan.bandwidth_gbs:g} GB/s per GPU"


def count_sums(plan: Plan, base: Point) -> int:
    if plan.op != "cg":
        return 0
    if base.details["method"] not in SUMS_PER_ITERATION or base.details["precond"] not in DIAGONAL:
        raise OutsideModelError("the model knows cg and pipecg, with one product per iteration")
    return SUMS_PER_ITERATION[base.details["method"]]


def find_base(series: Series) -> Point:
    if not timed(series):
        raise OutsideModelError("no run has been timed")
    base = timed(series)[0]
    if not base.phases_us:
        raise OutsideModelError(f"the phases on {base.ranks} ranks have not been timed")
    if base.ranks > 1 and base.details.get("shared_gpu"):
        raise OutsideModelError("ranks shared a GPU, so the rate of one is not known")
    return base


def count_halo(plan: Plan, study: str, partition: Json) -> float:
    """Entries, summed over the parts."""
    scale = grids.surface_ratio(plan.weak) if study == "weak" else 1
    return float(partition["halo_entries"] * scale)


def exchange_us(plan: Plan, halo_bytes: float) -> float:
    return plan.latency_us + halo_bytes / (1e3 * plan.bandwidth_gbs) if halo_bytes else 0


def sum_us(plan: Plan, parts: int) -> float:
    return plan.latency_us * math.ceil(math.log2(parts))


def read_partitions(plan: Plan, folder: Path, base: Point) -> dict[int, Json]:
    """By their number of parts, those that the sweep has worked out, from the base's ranks on."""
    paths = {n: plan.partition(base.study, n).result(folder) for n in plan.projected_parts()}
    return {n: read_json(path) for n, path in paths.items() if n >= base.ranks and path.exists()}


def project_point(plan: Plan, base: Point, parts: int, partition: Json) -> Point:
    assert base.time_us is not None
    measured = base.details
    waiting = base.phases_us["exposed"] + base.phases_us["reduction"] if base.ranks > 1 else 0
    base_local = min(base.phases_us["local"], base.time_us)
    base_work = max(base.time_us - waiting, base_local)

    weak = base.study == "weak"
    share = (1 if weak else base.ranks / parts) * partition["imbalance"] / measured["imbalance"]
    halo = count_halo(plan, base.study, partition)
    halo_bytes = halo / parts * measured["k"] * ELEMENT_BYTES[measured["precision"]]
    exchange = exchange_us(plan, halo_bytes)
    phases = {
        "local": share * base_local,
        "exchange": exchange,
        "exposed": max(0, exchange - share * base_local),
        "reduction": count_sums(plan, base) * sum_us(plan, parts),
    }
    return Point(
        base.study,
        base.format,
        "any",
        parts,
        status="projected",
        note=f"projected from the rate of the {base.ranks}-rank run, with {assumptions(plan)}",
        time_us=share * base_work + phases["exposed"] + phases["reduction"],
        details={
            **{key: measured[key] for key in ("op", "k", "precision", "device_name")},
            **{key: partition[key] for key in ("partitioner", "imbalance")},
            "halo_entries": round(halo),
        },
        phases_us=phases,
    )


def project(plan: Plan, folder: Path, series: Series) -> Series:
    """A point for each partition that the sweep has worked out."""
    base = find_base(series)
    partitions = read_partitions(plan, folder, base)
    points = [project_point(plan, base, *partition) for partition in partitions.items()]
    compare_with(base, points)
    return points
