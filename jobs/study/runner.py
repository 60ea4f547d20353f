"""Does a sweep's missing runs, here or as Slurm jobs."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

from . import command
from .base import JOBS, JobError, say, write_json
from .plan import Plan, Run


def run_here(plan: Plan, folder: Path, runs: list[Run]) -> bool:
    """Goes on after a run that fails, and returns whether all were good."""
    good = True
    for run in runs:
        outcome = command.call(run.ranks, run.words, plan.directory, plan.run_seconds or None)
        if outcome.failure:
            text = f"{outcome.failure}\n\n{outcome.log}"
            run.failure(folder).write_text(text, encoding="utf-8")
            say(f"{run.name}: FAILED: {outcome.failure}")
            good = False
            continue
        write_json(run.result(folder), outcome.result)
        run.failure(folder).unlink(missing_ok=True)
        say(f"{run.name}: done")
        for entry in command.unconverged(outcome.result):
            say(f"{run.name}: NOT CONVERGED with format {entry['format']}: {entry['failed']}")
        for warning in outcome.result.get("warnings", []):
            say(f"{run.name}: warning: {warning}")
    return good


def job_name(folder: Path, ranks: int) -> str:
    """Tells a sweep's jobs from others in the queue, so that no list of them can go stale."""
    digest = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()
    return f"halosparse-{ranks}-{digest[:8]}"


def queued_jobs() -> dict[str, str]:
    """This user's waiting and running jobs: each one's number by its name."""
    if shutil.which("squeue") is None:
        raise JobError("this machine has no Slurm; --local runs the sweep here", 3)
    states = "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED"
    line = ["squeue", "--noheader", f"--user={os.getuid()}", states, "--format=%i %j"]
    answer = subprocess.run(line, stdout=subprocess.PIPE, errors="replace", check=False)
    if answer.returncode != 0:
        raise JobError("squeue failed, so nothing was submitted", 3)
    jobs = (job.partition(" ") for job in answer.stdout.splitlines())
    return {name: number for number, _, name in jobs}


def submit(folder: Path, runs: list[Run], dry_run: bool) -> None:
    """One job for each number of ranks, so that no node idles."""
    queued = {} if dry_run else queued_jobs()
    for ranks in sorted({run.ranks for run in runs}):
        name = job_name(folder, ranks)
        if name in queued:
            say(f"{ranks} ranks: job {queued[name]} is still in the queue")
            continue
        flags = [f"--ranks={ranks}", f"--job-name={name}", f"--chdir={folder.resolve()}"]
        line = [str(JOBS / "submit"), *["--dry-run"] * dry_run, *flags, "sweep"]
        status = subprocess.run(line, check=False).returncode
        if status != 0:
            raise JobError(f"the job on {ranks} ranks was not submitted", 2 if status == 2 else 3)
