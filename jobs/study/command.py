"""Calls halosparse through jobs/launch."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass

from .base import JOBS, JobError, Json

NO_SOURCE = "/dev/null/source"


@dataclass(frozen=True)
class Outcome:
    status: int
    result: Json  # empty unless the command printed one object
    log: str
    failure: str  # empty if the run is good

    def checked(self) -> Json:
        if self.failure:
            raise JobError(self.failure, 2 if self.status == 2 else 3)
        return self.result


def parse(output: bytes) -> Json:
    try:
        value = json.loads(output)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def unconverged(result: Json) -> list[Json]:
    """The entries of a run of bench whose solve did not converge."""
    return [entry for entry in result.get("results", []) if entry.get("converged") is False]


def explain(status: int, result: Json, log: str, ranks: int) -> str:
    """A solve that does not converge is a result: another run would end the same way."""
    failed = [entry for entry in result.get("results", []) if "failed" in entry]
    if status == 0 or (failed and failed == unconverged(result)):
        whole = result.get("ranks") == ranks
        return "" if whole else f"this was not one MPI job of {ranks} ranks; see srun_flags"
    lines = [line for line in log.splitlines() if any(map(str.isalpha, line))]
    own = [line.split(": ", 1)[1] for line in lines if line.startswith(("halosparse: ", "jobs: "))]
    causes = [result.get("error"), result.get("advice"), *own[-1:], *lines[-1:]]
    return str(next(filter(None, causes), f"exit status {status}"))


def call(
    ranks: int | None, words: Sequence[str], folder: str | None = None, seconds: float | None = None
) -> Outcome:
    """Runs a subcommand with --json in a folder, on some ranks or with no launcher."""
    line = [str(JOBS / "launch"), str(ranks or "alone"), words[0], "--json", *words[1:]]
    late = ""
    # Files and not pipes, which a rank that outlives its launcher would hold open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        with subprocess.Popen(line, cwd=folder, stdout=output, stderr=errors) as process:
            try:
                process.wait(seconds)
            except subprocess.TimeoutExpired:
                late = f"it was ended after {seconds:g} s, the limit of one run"
                process.terminate()  # either launcher then ends its ranks
        output.seek(0)
        errors.seek(0)
        result = parse(output.read())
        log = errors.read().decode(errors="replace")
    status = process.returncode
    return Outcome(status, result, log, late or explain(status, result, log, ranks or 1))


def show(ranks: int, words: Sequence[str]) -> int:
    """Prints the command line of that call."""
    line = [str(JOBS / "launch"), "--dry-run", str(ranks), words[0], "--json", *words[1:]]
    return subprocess.run(line, check=False).returncode


def check_flags(flags: Sequence[str]) -> None:
    """Finds a mistake in the flags of bench now, and not after hours in the queue."""
    outcome = call(None, ["bench", *flags, "--device=cpu", "--transport=mpi", NO_SOURCE], None, 60)
    if outcome.status == 2 and NO_SOURCE not in outcome.failure:
        raise JobError(outcome.failure)
