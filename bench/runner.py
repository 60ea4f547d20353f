"""Runs a job's program on one source, and turns its JSON into a record."""

import datetime
import json
import os
import platform
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from store import BenchmarkError, Record
from suites import REAL_MATRIX, Job, label, ordered_label

NEEDS = {
    "halosparse": "",
    "cg-vs-textbook": " with CUDA",
    "cg-vs-petsc": " with PETSc",
    "solve-vs-hypre": " with hypre",
    "dense-cublas": " with CUDA",
}


@dataclass(frozen=True)
class Setting:
    build: Path
    data: Path
    launcher: str
    timeout: float
    seconds: float = 0.05


def locate(source: str, data: Path) -> str:
    def path_of(match: re.Match[str]) -> str:
        stem = data.resolve() / "matrices" / match[1]
        for path in (f"{stem}.mtx.gz", f"{stem}.npz"):
            if Path(path).is_file():
                return path
        raise BenchmarkError(
            f"{stem}.mtx.gz or .npz is missing. Name the folder with --data or HSP_TEST_DATA"
        )

    return REAL_MATRIX.sub(path_of, source)


def command(setting: Setting, job: Job, source: str) -> list[str]:
    program = setting.build.resolve() / "bin" / job.program
    if not program.is_file():
        raise BenchmarkError(f"{program} is missing. Build the project{NEEDS[job.program]} first")
    words = [*shlex.split(setting.launcher), "-n", str(job.ranks)] if job.ranks > 1 else []
    words.append(str(program))
    if job.program == "dense-cublas":
        return [*words, source, str(job.ks[0]), str(setting.seconds)]
    if job.program == "halosparse":
        words += ["bench", "--json", "--op", job.op, "--seconds", str(setting.seconds)]
        words += ["--k", ",".join(map(str, job.ks))] if job.ks else []
        words += ["--layout", ",".join(job.layouts)] if job.layouts else []
        words += ["--order", "locality"] if job.reorders else []
        words += ["--precision", job.precision, "--device", job.device]
    words += ["--repeats", str(job.repeats)] if job.repeats else []
    formats = dict.fromkeys(job.baselines + job.formats)
    return [*words, "--formats", ",".join(formats), locate(source, setting.data)]


def processor() -> str:
    name = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return name[1] if name else platform.machine()


def describe_machine(job: Job, report: dict[str, Any]) -> dict[str, Any]:
    libraries = {name.lower(): version for name, version in report["libraries"].items()}
    machine = {
        "device": report["device_name"] if job.device == "cuda" else processor(),
        "cores": len(os.sched_getaffinity(0)),
    }
    if "baseline" in report:
        machine["baseline"] = report["baseline"]
    elif "cusparse" in libraries:
        machine["baseline"] = f"cuSPARSE {libraries['cusparse']}"
    return machine


def measure(setting: Setting, job: Job, source: str) -> Record:
    words = command(setting, job, source)
    environment = dict(os.environ)
    # It would override the formats asked for, and the results would bear the wrong names.
    environment.pop("HSP_OPTIONS", None)
    if job.threads:
        environment["OMP_NUM_THREADS"] = environment["OPENBLAS_NUM_THREADS"] = str(job.threads)
    try:
        done = subprocess.run(
            words,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            timeout=setting.timeout,
        )
    except subprocess.TimeoutExpired as error:
        raise BenchmarkError(f"no answer in {setting.timeout:g} s: {shlex.join(words)}") from error
    try:
        report = json.loads(done.stdout)
    except ValueError:
        report = {}
    results = report.get("results")
    if not results:
        raise BenchmarkError(f"no results, and exit status {done.returncode}: {shlex.join(words)}")
    if job.program == "solve-vs-hypre" and report["device"] != job.device:
        raise BenchmarkError(f"this suite needs hypre for {job.device}, not {report['device']}")
    name = ordered_label(source) if job.reorders else label(source)
    stamp = {"source": name, "date": datetime.date.today().isoformat()}
    return Record(describe_machine(job, report), [result | stamp for result in results])
