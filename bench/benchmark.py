#!/usr/bin/env python3
"""Runs the benchmark suites, keeps their raw results, and writes the tables and the charts."""

import argparse
import os
import sys
import time
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import pages
import store
import study
import study_tables
import targets
from figures import Book
from runner import Setting, measure
from store import BenchmarkError
from suites import SUITES, Job, label

ROOT = Path(__file__).resolve().parents[1]


def chosen_work(arguments: argparse.Namespace) -> list[tuple[str, Job, str]]:
    work = []
    for suite in arguments.suites:
        for job in SUITES[suite]:
            if arguments.formats:
                job = replace(job, formats=tuple(arguments.formats))
            for source in job.sources:
                if any(fnmatchcase(label(source), pattern) for pattern in arguments.sources):
                    work.append((suite, job, source))
    if not work:
        raise BenchmarkError("no source of these suites matches --sources")
    return work


def run(arguments: argparse.Namespace) -> bool:
    """Saves after each source, and goes on after one that fails."""
    setting = Setting(
        arguments.build, arguments.data, arguments.launcher, arguments.timeout, arguments.seconds
    )
    complete = True
    for suite, job, source in chosen_work(arguments):
        store.load(arguments.results, suite)  # an unreadable file shows before time is spent
        start = time.monotonic()
        try:
            record = measure(setting, job, source)
        except BenchmarkError as error:
            print(f"{suite} {label(source)}: {error}", file=sys.stderr)
            complete = False
            continue
        store.add(arguments.results, suite, record)
        complete &= not any("failed" in result for result in record.results)
        times = ", ".join(map(summary, record.results))
        print(f"{suite} {label(source)} ({time.monotonic() - start:.0f} s): {times}", flush=True)
    return complete


def summary(result: store.Result) -> str:
    name: str = result["format"]
    if result["k"] > 1:
        name += f" k={result['k']} {result['layout']}"
    if "time_us" in result:
        return f"{name} {result['time_us']:.1f}"
    return f"{name} " + (f"FAILED ({result['failed']})" if "failed" in result else "-")


def merge(arguments: argparse.Namespace) -> bool:
    found = {suite: r for suite, r in Book(arguments.folder).records.items() if r.results}
    if not found:
        raise BenchmarkError(f"{arguments.folder} holds no results")
    for suite, record in found.items():
        store.add(arguments.results, suite, record)
        print(f"{suite}: {len(record.results)} results")
    return True


def render(arguments: argparse.Namespace) -> bool:
    book = Book(arguments.results)
    for page in arguments.pages:
        pages.render(book, page)
    try:
        import chart
    except ModuleNotFoundError as error:
        raise BenchmarkError(f"the tables are written, but the charts need {error.name}") from error
    chart.draw_solve(book, arguments.charts / "solve.png")
    chart.draw_speedup(book, arguments.charts / "speedup.png")
    chart.draw_sparsity(book, arguments.charts / "sparsity.png")
    return True


def check(arguments: argparse.Namespace) -> bool:
    return targets.check(Book(arguments.results))


def select(arguments: argparse.Namespace) -> bool:
    book = Book(arguments.results)
    device = arguments.device
    if not study_tables.is_possible(book, device):
        raise BenchmarkError(
            f"{arguments.results} needs every format on at least two families of matrices. "
            f"First run with --suites {','.join(study.CORPORA[device])}"
        )
    model = study.fit_model(study.corpus(book, device), arguments.variants)
    if unknown := set(arguments.variants) - model.keys():
        raise BenchmarkError(f"the results have no time for {min(unknown)!r}")
    store.replace_text(arguments.model, study.model_file(model))
    print(study_tables.subset_table(book, device), end="\n\n")
    print(study_tables.held_out_table(book, arguments.variants, device), end="\n\n")
    print(study.initialiser(model, device))
    return True


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def suite_list(text: str) -> list[str]:
    if unknown := set(comma_list(text)) - SUITES.keys():
        raise argparse.ArgumentTypeError(f"{min(unknown)!r} is none of {', '.join(SUITES)}")
    return comma_list(text)


def parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    flag = common.add_argument
    flag("--results", type=Path, default=ROOT / "bench/results", help="folder of raw results")

    running = argparse.ArgumentParser(add_help=False)
    flag = running.add_argument
    flag("--suites", type=suite_list, default=list(SUITES), help=f"of {','.join(SUITES)}")
    flag("--sources", type=comma_list, default=["*"], help="patterns, such as 'tile:*,rmat:22'")
    flag("--formats", type=comma_list, help="ours; the baselines are always timed beside them")
    flag("--build", type=Path, default=ROOT / "build", help="CMake's build folder")
    data = os.environ.get("HSP_TEST_DATA", ROOT.parent / "shared")
    flag("--data", type=Path, default=data, help="the folder that holds matrices/NAME.mtx.gz")
    flag("--launcher", default="mpiexec", help="starts the jobs that have several ranks")
    flag("--timeout", type=float, default=600, help="seconds for one source")
    flag("--seconds", type=float, default=Setting.seconds, help="to spend on each timing")

    rendering = argparse.ArgumentParser(add_help=False)
    flag = rendering.add_argument
    marked = pages.published(ROOT)
    flag("--pages", type=Path, nargs="+", default=marked, help="Markdown files with markers")
    flag("--charts", type=Path, default=ROOT / "docs", help="the folder for the pictures")

    top = argparse.ArgumentParser(description=__doc__)
    add = top.add_subparsers(dest="command", required=True).add_parser
    add("all", parents=[common, running, rendering], help="run, then render")
    add("run", parents=[common, running], help="measure, and save the raw results")
    add("render", parents=[common, rendering], help="write the tables and the charts")
    add("check", parents=[common], help="set the results against the project's targets")
    merging = add("merge", parents=[common], help="take in the results of another folder")
    merging.add_argument("folder", type=Path)
    flag = add("select", parents=[common], help="fit the model of format=auto").add_argument
    flag("model", type=Path, help="the file to write, for the option model=FILE")
    flag("--device", choices=list(study.CORPORA), default="gpu", help="whose model to fit")
    flag("--variants", type=comma_list, default=[], help="to keep, in place of the greedy subset")
    return top


def main() -> int:
    arguments = parser().parse_args()
    steps = {
        "all": [run, render],
        "run": [run],
        "render": [render],
        "merge": [merge],
        "check": [check],
        "select": [select],
    }[arguments.command]
    try:
        outcomes = [step(arguments) for step in steps]
    except (BenchmarkError, OSError) as error:
        print(f"benchmark: {error}", file=sys.stderr)
        return 2
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
