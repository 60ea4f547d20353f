#!/usr/bin/env python3
"""Runs a scaling study over ranks, formats and transports, and draws it.

It submits one Slurm job per number of ranks. Run it again, with the folder alone, to redo what
failed or timed out. Flags after -- go to halosparse bench.
"""

import argparse
import os
import re
import sys
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path

from study.arguments import add_network, count, items, rank_list, seconds
from study.base import JobError, read_json, run_program, say
from study.plan import Plan, load

from study import command, grids, report, runner

# The sweep sets these, or would get several results for one point from a list in them.
RESERVED = r"--(op|formats?|transport|phases|help)(=.*)?|-h|--"
LISTS = r"--(k|layout|precision)[= ]\S*,"


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("folder", type=Path, help="where the results and the plots go")
    add("--strong", metavar="SOURCE", help="one matrix for every number of ranks")
    add("--weak", metavar="GENERATOR", help="one rank's share of a grid that grows with the ranks")
    add("--ranks", type=rank_list, metavar="N,N", help="[1,2,4]")
    add("--formats", type=items, metavar="A,B", help="[auto]")
    add("--transports", type=items, metavar="A,B", help="[auto]")
    add("--op", choices=("cg", "spmv", "spmm", "solve"), help="what to time [cg]")
    add("--run-seconds", type=seconds, metavar="S", help="the limit of one run; 0 is none [1800]")
    add("--project", type=count, metavar="GPUS", help="also project the study to so many GPUs")
    add_network(parser)
    add("--local", action="store_true", help="run here: by mpirun, or by srun inside a job")
    add("--only", type=rank_list, metavar="N,N", help="do only the runs on so many ranks")
    add("--dry-run", action="store_true", help="print the commands, and change nothing")
    end = words.index("--") if "--" in words else len(words)
    arguments = parser.parse_args(words[:end])
    arguments.flags = words[end + 1 :] or None
    return arguments


def check_source(source: str, directory: str) -> None:
    """As far as that can be done without making the matrix."""
    name, colon, sizes = source.partition(":")
    if not colon or name not in grids.GENERATORS:
        if not Path(directory, source).exists():
            hint = f"; the generators are {', '.join(grids.GENERATORS)}" if colon else ""
            raise JobError(f"--strong names {Path(directory, source)}, which does not exist{hint}")
    elif name in grids.DIMENSIONS and len(sizes.split(",")) not in (1, grids.DIMENSIONS[name]):
        raise JobError(
            f"--strong cannot be '{source}'; it takes 1 size or {grids.DIMENSIONS[name]}"
        )


def check(plan: Plan) -> None:
    if not plan.studies():
        raise JobError("a new sweep needs --strong SOURCE, --weak GENERATOR or both")
    if plan.strong:
        check_source(plan.strong, plan.directory)
    if plan.weak:
        grids.split(plan.weak)
    if 0 < plan.project < min(plan.ranks):
        raise JobError(f"--project {plan.project} is below the fewest ranks, {min(plan.ranks)}")
    for flag in plan.flags:
        if re.fullmatch(RESERVED, flag):
            raise JobError(f"{flag} cannot follow --: the sweep sets it, or has a flag for it")
    if several := re.search(LISTS, " ".join(plan.flags)):
        raise JobError(f"--{several[1]} takes one value in a sweep; use a folder for each")
    transports = [f"--transport={transport}" for transport in plan.transports]
    command.check_flags([*plan.bench_flags("auto"), *transports])
    if find_spec("matplotlib") is None:
        say("jobs: warning: this Python has no Matplotlib; the plots need one that has")


def settle_plan(arguments: argparse.Namespace) -> Plan:
    """The folder's plan, with the flags that were given."""
    folder = arguments.folder
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Plan)}
    changes = {key: value for key, value in given.items() if value is not None}
    saved = load(folder) if (folder / "sweep.json").exists() else None
    plan = (saved or Plan(os.getcwd())).changed(changes, folder)
    if plan != saved:
        check(plan)
        if not arguments.dry_run:
            plan.save(folder)
    return plan


def main() -> int:
    arguments = parse(sys.argv[1:])
    folder = arguments.folder
    if os.environ.get("HSP_SITE"):  # the runs start in another folder
        os.environ["HSP_SITE"] = os.path.abspath(os.environ["HSP_SITE"])
    plan = settle_plan(arguments)
    if strangers := set(arguments.only or ()) - set(plan.ranks):
        raise JobError(f"--only names {min(strangers)} ranks, and the sweep has {plan.ranks}")
    wanted = [run for run in plan.runs() if run.ranks in (arguments.only or plan.ranks)]
    missing = [run for run in wanted if not run.result(folder).exists()]
    say(f"{len(missing)} of {len(wanted)} runs are still to do")

    if missing and not arguments.local:
        runner.submit(folder, missing, arguments.dry_run)
    if arguments.dry_run:
        return max((command.show(run.ranks, run.words) for run in missing), default=0)
    if missing and not arguments.local:
        say(f"Each job renews the tables and the plots in {folder} as it ends.")
        return 0
    good = runner.run_here(plan, folder, missing)
    report.write(plan, folder)
    if not good:
        return 3
    results = (read_json(run.result(folder)) for run in wanted)
    return 1 if any(map(command.unconverged, results)) else 0


if __name__ == "__main__":
    run_program(main)
