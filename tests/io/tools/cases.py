"""A test makes files, and says what each must give. All are then read, on 1 rank and on 3."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

parser = argparse.ArgumentParser()
for option in ("--copier", "--command", "--hypre", "--matio"):
    parser.add_argument(option, type=os.path.abspath)
parser.add_argument("--mpiexec", default="mpiexec")
parser.add_argument("--have", action="append", default=[])
SETTINGS, UNITTEST_ARGUMENTS = parser.parse_known_args()
MATRIX = -1  # in place of a vector's length


def skip(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


try:
    import numpy as np
    from scipy import io, sparse
except ImportError:
    skip("this Python has no SciPy")

__all__ = ["MATRIX", "SETTINGS", "FileTest", "io", "main", "np", "random_matrix", "skip", "sparse"]

needs_libarchive = unittest.skipUnless("LIBARCHIVE" in SETTINGS.have, "no libarchive")


def random_matrix(rows, columns, density=0.3):
    matrix = sparse.random(rows, columns, density=density, format="csr", random_state=rows)
    matrix.data = np.random.default_rng(columns).standard_normal(matrix.nnz)
    return matrix


def listed(matrix):
    """The entries that a matrix must have. Those of a dense one include its zeros."""
    if sparse.issparse(matrix):
        matrix = sparse.csr_matrix(matrix.astype(float))
        matrix.sum_duplicates()
        return matrix
    values = np.asarray(matrix, dtype=float)
    return sparse.csr_matrix(
        (values.ravel(), np.indices(values.shape).reshape(2, -1)), values.shape
    )


class FileTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.jobs = []
        self.addCleanup(self.run_jobs)
        self.names = 0

    def name(self, ending):
        self.names += 1
        return f"f{self.names}{ending}"

    def put(self, content, ending=".txt"):
        path = Path(self.name(ending))
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path.name

    def copies(self, source, length, output, check):
        """After the source is written to the output, `check` is called with the output's name."""

        def judge(status, message):
            self.assertEqual(status, 0, message)
            check(output)

        self.jobs.append((length, str(source), output, judge))

    def gives_matrix(self, source, matrix, b=None, x=None):
        packs = "LIBARCHIVE" in SETTINGS.have
        ending, read = (".npz", sparse.load_npz) if packs else (".mtx", io.mmread)

        def check(output):
            self.assert_same_matrix(read(output), matrix)
            for name, expected in (("b", b), ("x", x)):
                path = Path(f"{output}.{name}.npy")
                self.assertEqual(path.exists(), expected is not None, name)
                if expected is not None:
                    self.assert_same_vectors(np.load(path), expected)
                    path.unlink()

        self.copies(source, MATRIX, self.name(ending), check)

    def gives_vectors(self, source, vectors):
        def check(output):
            self.assert_same_vectors(np.load(output), vectors)

        self.copies(source, len(vectors), self.name(".npy"), check)

    def refuses(self, source, *phrases, length=MATRIX, output=None):
        def judge(status, message):
            self.assertNotEqual(status, 0)
            self.assertTrue(message.startswith(output or str(source)), message)
            for phrase in (*phrases, "; "):  # a remedy follows the cause
                self.assertIn(phrase, message)

        self.jobs.append((length, str(source), output or "refused.mtx", judge))

    def assert_same_vectors(self, found, expected):
        expected = np.asarray(expected, dtype=float).reshape(len(expected), -1)
        self.assertEqual(found.shape, expected.shape[: 1 if expected.shape[1] == 1 else 2])
        self.assertEqual(found.tobytes(), expected.tobytes(), found)

    def assert_same_matrix(self, found, expected):
        found, expected = listed(found), listed(expected)
        self.assertEqual(found.shape, expected.shape)
        np.testing.assert_array_equal(found.indptr, expected.indptr)
        np.testing.assert_array_equal(found.indices, expected.indices)
        self.assertEqual(found.data.tobytes(), expected.data.tobytes())

    def launch(self, ranks, *words, status=0, **settings):
        process = subprocess.run(
            [*([SETTINGS.mpiexec, "-n", str(ranks)] if ranks > 1 else []), *map(str, words)],
            capture_output=True,
            timeout=300,
            check=False,
            **settings,
        )
        self.assertEqual(process.returncode, status, process.stderr.decode(errors="replace"))
        return process.stdout.decode(errors="replace")

    def command(self, line, ranks=1, **settings):
        words = [*line.split(), "--device", "cpu", "--json"]
        return json.loads(self.launch(ranks, SETTINGS.command, *words, **settings))

    def run_jobs(self):
        jobs, self.jobs = self.jobs, []
        for ranks in (1, 3) if jobs else ():
            lines = self.launch(ranks, SETTINGS.copier, *(word for job in jobs for word in job[:3]))
            for (_, source, output, judge), line in zip(jobs, lines.splitlines(), strict=True):
                with self.subTest(source=source, output=output, ranks=ranks):
                    status, message = line.split(" ", 1)
                    judge(int(status), message)


def main():
    unittest.main(argv=[sys.argv[0], *UNITTEST_ARGUMENTS], verbosity=2)
