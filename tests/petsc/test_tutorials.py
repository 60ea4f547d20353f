"""PETSc's own tutorials, unmodified, with and without the plug-in.

Usage: test_tutorials.py CLASS[,CLASS] MPIEXEC RANKS PLUGIN PROGRAM [the program's options]
"""

import math
import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CASES, MPIEXEC, RANKS, PLUGIN, *PROGRAM = sys.argv[1:]
OURS = ["-dll_append", PLUGIN, "-mat_type", "aijhsp"]


def run(*options):
    common = ["-ksp_converged_reason", "-ksp_view", "-log_view", "-options_left", "0"]
    words = [MPIEXEC, "-n", RANKS, *PROGRAM, *common, *options]
    env = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    done = subprocess.run(words, capture_output=True, text=True, env=env)
    assert done.returncode == 0, f"{words}:\n{done.stdout}{done.stderr}"
    return done.stdout


def iterations(output):
    return [int(count) for count in re.findall(r"Linear solve converged .* (\d+)", output)]


def events(output, name):
    return sum(int(count) for count in re.findall(rf"(?m)^{name} +(\d+) ", output))


def last_solution(*options):
    """The program's last x, from a file of big-endian vectors that each follow two integers."""
    view = "-snes_view_solution" if "snes" in Path(PROGRAM[0]).name else "-ksp_view_solution"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "x"
        run(*options, "-ksp_rtol", "1e-10", view, f"binary:{path}")
        data = path.read_bytes()
    narrow = struct.unpack_from(">2i", data)
    count = narrow[1] if narrow[0] else struct.unpack_from(">2q", data)[1]
    return struct.unpack(f">{count}d", data[-8 * count :])


class Tutorial(unittest.TestCase):
    def assert_near(self, found, expected):
        self.assertLess(math.dist(found, expected), 1e-6 * math.hypot(*expected))


class Defaults(Tutorial):
    def test_our_ksp_alone_finds_petscs_answer(self):
        ours = ["-dll_append", PLUGIN, "-ksp_type", "hsp"]
        self.assertGreater(events(run(*ours), "HSPSolve"), 0)
        expected = last_solution()
        self.assert_near(last_solution(*ours), expected)
        self.assert_near(last_solution(*ours, "-dm_mat_type", "baij"), expected)


class Multigrid(Tutorial):
    def test_our_pc_finds_gamgs_answer_in_as_few_iterations(self):
        gamg = max(iterations(run("-pc_type", "gamg")))
        expected = last_solution("-pc_type", "gamg")
        for ksp in "gmres", "hsp":
            ours = ["-dll_append", PLUGIN, "-ksp_type", ksp, "-pc_type", "hsp"]
            output = run(*ours)
            self.assertLessEqual(max(iterations(output)), 1.5 * gamg)
            self.assertIn("level 1: rows", output)
            self.assertEqual(events(output, "PCApply") == 0, ksp == "hsp")
            self.assert_near(last_solution(*ours), expected)


class Krylov(Tutorial):
    def compare(self, pc):
        theirs = run("-ksp_type", "cg", "-pc_type", pc)
        products = run(*OURS, "-ksp_type", "cg", "-pc_type", pc)
        whole = run(*OURS, "-ksp_type", "hsp", "-hsp_method", "cg", "-pc_type", pc)
        self.assertGreater(min(iterations(theirs)), 1)
        for output in products, whole:
            for found, expected in zip(iterations(output), iterations(theirs), strict=True):
                self.assertAlmostEqual(found, expected, delta=1)

        self.assertEqual(events(theirs, "HSPMult"), 0)
        self.assertGreaterEqual(events(products, "HSPMult"), sum(iterations(products)))
        self.assertEqual(events(whole, "HSPSolve"), len(iterations(whole)))
        self.assertRegex(whole, r"format: \w.*\n.*device: (cpu|cuda)\n.*transport: \w")
        threads = int(re.search(r"HaloSparse threads: (\d+)", whole)[1])
        self.assertLessEqual(threads, max(1, len(os.sched_getaffinity(0)) // int(RANKS)))
        return products, whole

    def test_jacobi(self):
        products, whole = self.compare("jacobi")
        self.assertEqual(events(products, "HSPMult"), events(products, "MatMult"))
        self.assertEqual(events(whole, "HSPSetUp"), 1)
        self.assertEqual(events(whole, "PCApply"), 0)
        self.assertLessEqual(events(whole, "MatMult"), len(iterations(whole)))

    def test_no_method_needs_no_more_iterations_than_petscs_default(self):
        ours = iterations(run(*OURS, "-ksp_type", "hsp", "-pc_type", "jacobi"))
        self.assertLessEqual(sum(ours), sum(iterations(run("-pc_type", "jacobi"))))

    def test_gamg(self):
        _, whole = self.compare("gamg")
        self.assertGreater(events(whole, "PCApply"), sum(iterations(whole)))
        self.assertGreater(events(whole, "HSPSetUp"), 2, "the coarse levels are ours too")


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *CASES.split(",")], verbosity=2)
