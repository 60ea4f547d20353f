"""A few real matrices through the command, against their manifest."""

import csv
import os
from pathlib import Path

from harness import PROJECT, CommandTest, main, skip

FOLDER = Path(os.environ.get("HSP_TEST_DATA", PROJECT.parent / "shared")).resolve() / "matrices"


def manifest(name):
    with open(FOLDER / "MANIFEST.tsv", encoding="utf-8") as file:
        return next(row for row in csv.DictReader(file, delimiter="\t") if row["file"] == name)


class RealMatrices(CommandTest):
    def test_products(self):
        for name, ranks in (("cavity14.mtx.gz", 1), ("rn50_bg3_90.mtx.gz", 3)):
            expected = manifest(name)
            result = self.result("multiply", FOLDER / name, ranks=ranks)
            for key in ("rows", "cols", "nnz"):
                self.assertEqual(result["matrix"][key], int(expected[key]))
            self.assert_close([result["norm2"]], [float(expected["norm2_Ax"])], 1e-12)

    def test_a_solve(self):
        result = self.result("solve", FOLDER / "nos3.mtx.gz", "--precond", "jacobi", ranks=2)
        self.assert_close([result["iterations"]], [int(manifest("nos3.mtx.gz")["pcg_iters"])], 0.03)

    def test_hard_ones_need_no_options(self):
        for name in "bcsstk18", "cavity14", "memplus", "s3rmt3m3", "sherman3":
            for ranks in 1, 3:
                result = self.result("solve", FOLDER / f"{name}.mtx.gz", ranks=ranks)
                self.assertLess(result["residual"], 1e-8)


if __name__ == "__main__":
    if not (FOLDER / "MANIFEST.tsv").exists():
        skip("HSP_TEST_DATA names no folder of matrices")
    main()
