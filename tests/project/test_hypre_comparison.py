"""What solve-vs-hypre reports. No test depends on how long anything takes.

Arguments: the build folder and the launcher.
"""

import os
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))

import runner
from figures import Case
from solve_tables import AGAIN, FIRST, best_hypre
from suites import Job

SETTING = runner.Setting(Path(sys.argv[1]), Path(os.devnull), sys.argv[2], 600)


def compare(source, *formats):
    job = Job((source,), formats, program="solve-vs-hypre", device="cpu", ranks=2, threads=1)
    record = runner.measure(SETTING, job, source)
    assert record.machine["baseline"].startswith("hypre "), record.machine
    return Case({result["format"]: result for result in record.results})


class Comparison(unittest.TestCase):
    def check(self, case, method):
        for name, result in case.results.items():
            self.assertEqual(result["method"], method, name)
            self.assertEqual(len({"time_us", "declined", "failed"} & result.keys()), 1, result)
            if "time_us" in result:
                self.assertTrue(0 < result["residual"] <= 1e-8, result)
                total = result["setup_ms"] + result["solve_ms"]
                self.assertAlmostEqual(result["time_us"] / 1e3, total)
        self.assertLess(case.number("hypre:defaults", "iterations"), 30)
        self.assertEqual(case.number(best_hypre(case, AGAIN), "rounds"), 9)
        self.assertIsNotNone(best_hypre(case, FIRST))
        self.assertEqual(case.number("auto", "rounds"), 9)

    def test_a_solve_that_falls_short_has_no_time(self):
        case = compare("jumps:10", "auto", "auto:rtol=1e-2")
        self.check(case, "cg")
        self.assertIn("the residual is", case.results["auto:rtol=1e-2"]["failed"])
        self.assertFalse([name for name in case.results if "rotations" in name])

    def test_both_take_bicgstab_without_symmetry(self):
        self.check(compare("upwind:8", "auto"), "bicgstab")

    def test_a_solid_is_also_tried_with_its_rotations(self):
        case = compare("solid:6", "auto")
        self.check(case, "cg")
        self.assertIn("time_us", case.results["hypre:hmis-0.25-gauss-seidel-rotations"])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
