#!/usr/bin/env python3
"""Draws a sweep's results, the history of solves, or a matrix coloured by part."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from study.arguments import add_network, count
from study.base import JobError, run_program, say
from study.plan import load

from study import report


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    kinds = parser.add_subparsers(dest="kind", required=True)

    def add_kind(name: str, summary: str) -> argparse.ArgumentParser:
        return kinds.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    scaling = add_kind("scaling", "CSV, and plots of time, speed-up, efficiency and phases")
    scaling.add_argument("folder", type=Path, help="a folder of sweep.py")
    add_network(scaling)

    history = add_kind("history", "the residual by iteration")
    history.add_argument("results", type=Path, nargs="+", help="from solve --history on --json")

    sparsity = add_kind("sparsity", "the pattern, coloured by part")
    sparsity.add_argument("source", help="a matrix file or a generator")
    sparsity.add_argument("--parts", type=count, required=True, metavar="N")
    sparsity.add_argument("--partitioner", metavar="NAME", help="[auto]")
    sparsity.add_argument("--partition-file", metavar="FILE", help="a saved partition")

    for name, kind in (("history", history), ("sparsity", sparsity)):
        default = Path(f"{name}.png")
        kind.add_argument("-o", "--output", type=Path, default=default, help=f"[{default}]")
    return parser.parse_args()


def given(arguments: argparse.Namespace, *names: str) -> dict[str, object]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def main() -> int:
    arguments = parse()
    if arguments.kind == "scaling":
        network = given(arguments, "latency_us", "bandwidth_gbs")
        report.write(load(arguments.folder).changed(network, arguments.folder), arguments.folder)
        return 0 if find_spec("matplotlib") else 3
    if find_spec("matplotlib") is None:
        raise JobError("this Python has no Matplotlib; try: pip install matplotlib", 3)

    from study import canvas, history, sparsity  # these import Matplotlib

    canvas.check_name(arguments.output)
    if arguments.kind == "history":
        figure = history.draw(arguments.results)
    else:
        choices = given(arguments, "partitioner", "partition_file")
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in choices.items()]
        figure = sparsity.draw(arguments.source, arguments.parts, flags)
    canvas.save(figure, arguments.output)
    say(f"wrote {arguments.output}")
    return 0


if __name__ == "__main__":
    run_program(main)
