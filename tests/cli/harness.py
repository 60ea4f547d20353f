"""Runs the command as a user would, each test in a folder of its own."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
SKIPPED = 77

parser = argparse.ArgumentParser()
for name in ("--command", "--faulty"):
    parser.add_argument(name, type=os.path.abspath)
parser.add_argument("--mpiexec", default="mpiexec")
parser.add_argument("--device", default="cpu")
SETTINGS, UNITTEST_ARGUMENTS = parser.parse_known_args()


def strict_json(data):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    def unique(pairs):
        assert len(dict(pairs)) == len(pairs), pairs
        return dict(pairs)

    value = json.loads(data.decode("utf-8"), parse_constant=refuse, object_pairs_hook=unique)
    assert isinstance(value, dict), value
    return value


def messages(process):
    """The command's own messages, without the launcher's."""
    lines = process.stderr.decode(errors="replace").splitlines()
    return [line for line in lines if line.startswith("halosparse: ")]


def scattered_spd(size):
    """Rows, as {column: value}, whose neighbours lie far apart, so that partitioning moves them."""
    rows = [{i: 5.0 + i % 3} for i in range(size)]
    for step in range(size - 1):
        i, j = step * 17 % size, (step + 1) * 17 % size
        rows[i][j] = rows[j][i] = -1 - step % 4 / 4
    return rows


def product(rows, x):
    return [sum(value * x[j] for j, value in row.items()) for row in rows]


def default_x(size, column=0):
    return [1 + (j + column) % 7 / 8 for j in range(size)]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *words, ranks=1, status=0, fault=None, environment=None, **settings):
        """A variable that `environment` sets to None is removed."""
        launcher = [SETTINGS.mpiexec, "-n", str(ranks)] if ranks > 1 else []
        # Open MPI otherwise sleeps for two seconds after a rank exits with an error.
        variables = {**os.environ, "OMPI_MCA_odls_base_sigkill_timeout": "0", "FAULT": fault}
        variables.update(environment or {})
        process = subprocess.run(
            [*launcher, SETTINGS.faulty if fault else SETTINGS.command, *words],
            cwd=self.folder,
            env={key: value for key, value in variables.items() if value is not None},
            timeout=120,
            check=False,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **settings},
        )
        self.assertEqual(process.returncode, status, (words, process.stderr))
        self.assertEqual(len(messages(process)), int(status != 0), process.stderr)
        return process

    def text(self, *words, **settings):
        return self.call(*words, "--device", SETTINGS.device, **settings).stdout.decode()

    def result(self, *words, **settings):
        process = self.call(*words, "--device", SETTINGS.device, "--json", **settings)
        return strict_json(process.stdout)

    def bench(self, line, **settings):
        return self.result("bench", *line.split(), "--seconds", "0", **settings)["results"]

    def refusal(self, *words, status=2, **settings):
        """The one message, which the JSON object must repeat."""
        process = self.call(*words, "--json", status=status, **settings)
        error = strict_json(process.stdout)["error"]
        self.assertEqual(messages(process), [f"halosparse: {error}"])
        return error

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def write_matrix(self, name, rows, columns=None):
        lines = [f"{i + 1} {j + 1} {row[j]!r}\n" for i, row in enumerate(rows) for j in row]
        sizes = f"{len(rows)} {columns or len(rows)} {len(lines)}\n"
        banner = "%%MatrixMarket matrix coordinate real general\n"
        return self.write(name, banner + sizes + "".join(lines))

    def write_vectors(self, name, *vectors):
        head = f"%%MatrixMarket matrix array real general\n{len(vectors[0])} {len(vectors)}\n"
        return self.write(name, head + "".join(f"{v!r}\n" for vector in vectors for v in vector))

    def read_vectors(self, name):
        banner, *lines = (self.folder / name).read_text().splitlines()
        self.assertEqual(banner, "%%MatrixMarket matrix array real general")
        sizes, *values = [line for line in lines if not line.startswith("%")]
        rows, columns = map(int, sizes.split())
        self.assertEqual(len(values), rows * columns)
        return [list(map(float, values[c * rows : (c + 1) * rows])) for c in range(columns)]

    def assert_close(self, found, expected, tolerance):
        for a, b in zip(found, expected, strict=True):
            self.assertLessEqual(abs(a - b), tolerance * max(map(abs, expected)))


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(SKIPPED)


def main():
    if SETTINGS.device == "cuda":
        words = [SETTINGS.command, "multiply", "poisson2d:2", "--json"]
        process = subprocess.run(words, stdout=subprocess.PIPE, timeout=120, check=True)
        if strict_json(process.stdout)["device"] != "cuda":
            skip("there is no GPU, or this build has no CUDA")
    unittest.main(argv=[sys.argv[0], *UNITTEST_ARGUMENTS])
