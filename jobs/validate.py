#!/usr/bin/env python3
"""Checks that several GPUs give the one-GPU answer, by every transport that the machine has."""

import argparse
import math
from collections.abc import Iterator

from study.arguments import count, items
from study.base import JobError, Json, run_program

from study import command

TRANSPORTS = ("nccl", "peer", "mpi", "mpi-cuda")

Finding = tuple[bool, str]


def run(ranks: int, transport: str, *words: str) -> Json:
    flags = [f"--transport={transport}", "--timeout=60"]
    return command.call(ranks, [*words, *flags], seconds=600).checked()


def examine(ranks: int, transport: str) -> Iterator[Finding]:
    doctor = run(ranks, transport, "doctor")
    for ring in doctor["halo_test"]["rings"]:
        speed = f"{ring['latency_us']:.1f} us, {ring['bytes_per_second'] / 1e9:.2f} GB/s"
        yield doctor["halo_test"]["passed"], f"halo from rank + {ring['distance']}: {speed}"
    if doctor["device"] == "cuda":
        gpus = len({process["gpu_uuid"] for process in doctor["processes"]})
        yield gpus == ranks, f"{ranks} ranks on {gpus} GPUs"
    for warning in doctor["warnings"]:
        print(f"warning  {transport}: {warning}")


def agrees(found: Json, reference: Json) -> Finding:
    if "norm2" in reference:
        same = math.isclose(found["norm2"] or math.nan, reference["norm2"], rel_tol=1e-12)
        return same, f"norm {found['norm2']!r}, and {reference['norm2']!r} on one rank"
    counts = found["iterations"], reference["iterations"]
    margin = 0.15 if reference["precond"] == "amg" else 0.03  # aggregates end at a rank's edge
    same = math.isclose(*counts, rel_tol=margin, abs_tol=2) and found["solution_error"] < 1e-5
    return same, f"{counts[0]} iterations, and {counts[1]} on one rank"


def compare(ranks: int, transport: str, references: dict[str, Json]) -> Iterator[Finding]:
    for line, reference in references.items():
        found = run(ranks, transport, *line.split())
        good, text = agrees(found, reference)
        yield good, f"{line}: {text}"
        if line.endswith("--method=cg"):
            again = run(ranks, transport, *line.split(), "--graphs=off")
            yield again["residual"] == found["residual"], f"{line}: the same bits without graphs"


def validate(ranks: int, transport: str, references: dict[str, Json]) -> Iterator[Finding]:
    try:
        yield from examine(ranks, transport)
        yield from compare(ranks, transport, references)
    except JobError as error:
        yield False, str(error)


def survey(ranks: int) -> tuple[dict[str, str], list[str]]:
    """The reasons why choices are unavailable, and the doctor's comparison of transports."""
    unavailable: dict[str, str] = run(1, "auto", "doctor")["unavailable"]
    try:
        doctor = run(ranks, "auto", "doctor")
    except JobError:  # the checks of each transport say why
        return unavailable, []
    advice = []
    for transport, trial in doctor["transport_trials"].items():
        if "unavailable" in trial:
            unavailable[f"transport={transport}"] = trial["unavailable"]
        elif "solve_ms" in trial:
            advice.append(f"timed    {transport}: a multigrid solve in {trial['solve_ms']:.3g} ms")
    if "advised_transport" in doctor:
        advice.append(f"advice   transport={doctor['advised_transport']}")
    return unavailable, advice


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--ranks", type=count, required=True, metavar="N")
    add("--transports", type=items, metavar="A,B", help="[all that the machine has]")
    add("--size", type=count, default=128, metavar="N", help="the edge of the test grid [128]")
    arguments = parser.parse_args()
    if arguments.ranks == 1:
        raise JobError("one rank exchanges nothing; validate with two or more")

    grid = f"diffusion7:{arguments.size}"
    graph = f"rmat:{2 * arguments.size.bit_length() + 2}"
    lines = [
        f"multiply {graph}",  # every rank talks to every other
        f"multiply {grid} --k=8",
        f"solve {grid} --precond=jacobi --method=cg",
        f"solve {grid} --precond=jacobi --method=pipecg",
        f"solve {grid} --precond=amg --method=cg",
    ]
    references = {line: run(1, "auto", *line.split()) for line in lines}
    unavailable, advice = survey(arguments.ranks)

    failures = 0
    for transport in arguments.transports or TRANSPORTS:
        if arguments.transports is None and (reason := unavailable.get(f"transport={transport}")):
            print(f"skipped  {transport}: {reason}")
            continue
        for good, text in validate(arguments.ranks, transport, references):
            print(f"{'ok' if good else 'FAILED':8} {transport}: {text}", flush=True)
            failures += not good
    print(f"FAILED: {failures} of the checks" if failures else "\n".join([*advice, "PASSED"]))
    return 3 if failures else 0


if __name__ == "__main__":
    run_program(main)
