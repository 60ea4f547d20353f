"""PETSc's own tutorials, unmodified, with and without the plug-in.

Usage: test_tutorials.py MPIEXEC RANKS PLUGIN PROGRAM [the program's options]
"""

import os
import re
import subprocess
import sys
import unittest

MPIEXEC, RANKS, PLUGIN, *PROGRAM = sys.argv[1:]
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


class Tutorial(unittest.TestCase):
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
    unittest.main(argv=sys.argv[:1], verbosity=2)
