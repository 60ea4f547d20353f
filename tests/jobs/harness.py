"""Uses jobs/ as a user would, each test in a folder and with a site file of its own."""

import argparse
import csv
import json
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

JOBS = Path(__file__).resolve().parents[2] / "jobs"
SKIPPED = 77
HAS_MATPLOTLIB = find_spec("matplotlib") is not None
# Means something to a shell, to sbatch, to a spreadsheet and to Matplotlib.
AWKWARD = "=a b'\"$(touch run)`touch run`;%j$x^$é"

parser = argparse.ArgumentParser()
for name in ("--command", "--mortal", "--faulty", "--slow-start"):
    parser.add_argument(name, type=os.path.abspath)
SETTINGS, UNITTEST_ARGUMENTS = parser.parse_known_args()

sys.path.insert(0, str(JOBS))
os.environ.pop("SLURM_JOB_ID", None)
os.environ.update(
    PYTHONDONTWRITEBYTECODE="1",
    OMP_NUM_THREADS="1",
    SLURM_CONF=os.devnull,  # no test may reach a real cluster, or search for one
    OMPI_MCA_odls_base_sigkill_timeout="0",  # or mpirun sleeps after a rank has failed
)


class JobTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.set_site()

    def set_site(self, **changes):
        settings = {
            "device": "cpu",
            "partition": "testing",
            "gpus_per_node": 1,
            "cpus_per_rank": 1,
            "halosparse": SETTINGS.command,
            "python": sys.executable,
            **changes,
        }
        lines = [f"{key}={shlex.quote(str(value))}\n" for key, value in settings.items()]
        (self.folder / "site").write_text("".join(lines))

    def call(self, program, *words, status=0, **variables):
        """Runs a program of jobs/. A status of None stands for any failure."""
        python = [sys.executable] if program.endswith(".py") else []
        process = subprocess.run(
            [*python, JOBS / program, *map(str, words)],
            cwd=self.folder,
            env={**os.environ, "HSP_SITE": "site", **variables},
            capture_output=True,
            text=True,
            timeout=200,
            check=False,
        )
        self.assertNotIn("Traceback", process.stderr)
        if status is None:
            self.assertNotEqual(process.returncode, 0)
        else:
            self.assertEqual(process.returncode, status, process.stdout + process.stderr)
        return process

    def result(self, ranks, *words, **settings):
        return json.loads(self.call("launch", ranks, *words, "--json", **settings).stdout)

    def read_table(self, name):
        with (self.folder / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def write_script(self, name, body):
        path = self.folder / name
        path.write_text(f"#!/usr/bin/env bash\n{body}\n")
        path.chmod(0o755)
        return path

    def assert_picture(self, name):
        self.assertEqual((self.folder / name).read_bytes()[:4], b"\x89PNG")


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(SKIPPED)


def main():
    unittest.main(argv=[sys.argv[0], *UNITTEST_ARGUMENTS])
