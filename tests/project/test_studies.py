"""The studies on invented results, which stay in a temporary folder."""

import importlib.util
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "bench"))

import method_tables  # noqa: E402
import pages  # noqa: E402
import runner  # noqa: E402
import store  # noqa: E402
import study  # noqa: E402
import suites  # noqa: E402
from figures import Book, Case  # noqa: E402
from fit import dot, fit_costs  # noqa: E402

# The first two win in turn, by gathers against rows. crsd declines.
COSTS = {
    "packed": [4, 3e-7, 0, 0, 9e-6, 0],
    "csr-adaptive": [4, 3e-7, 0, 9e-6, 0, 0],
    "cmrs": [9, 9e-7, 0, 9e-6, 9e-6, 0],
    "hyb": [9, 9e-7, 1e-6, 9e-6, 9e-6, 0],
}


def result(source, name, k=1, precision="f64", layout="row-major", **figures):
    shape = {"k": k, "precision": precision, "layout": layout, "op": "any", "date": "2000-01-01"}
    return {"source": suites.label(source), "format": name, **shape, **figures}


def contest(source):
    draw = random.Random(source).uniform
    counts = [1, *(10 ** draw(5, 8) for _ in range(5))]
    facts = {"nnz": 10**6, "features": dict(zip(study.FEATURES, counts, strict=True))}
    timed = [result(source, v, time_us=dot(c, counts), **facts) for v, c in COSTS.items()]
    return [*timed, result(source, "crsd", declined="no diagonals")]


class Studies(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory(prefix="my results ")
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)

    def save(self, suite, results, device="Card"):
        store.add(self.folder, suite, store.Record({"device": device, "cores": 4}, results))

    def command(self, *words):
        words = [sys.executable, "-B", ROOT / "bench/benchmark.py", *words]
        return subprocess.run([*words, "--results", self.folder], capture_output=True, text=True)

    def block(self, name):
        return pages.block(Book(self.folder), name)

    def test_the_fit_is_relative_and_never_negative(self):
        self.assertAlmostEqual(fit_costs([([1], 1), ([1], 2)])[0], 1.2)
        falling = fit_costs([([1, 1, 0], 2), ([1, 2, 0], 1)])
        self.assertEqual([round(cost, 9) for cost in falling], [1.2, 0, 0])

    def test_the_study_finds_the_variants_and_costs_that_made_the_times(self):
        self.save("large", [r for source in suites.LARGE for r in contest(source)])
        model = study.fit_model(study.corpus(Book(self.folder)))
        self.assertEqual(model.keys(), {"packed", "csr-adaptive"})
        for variant, costs in model.items():
            for found, true in zip(costs, COSTS[variant], strict=True):
                self.assertAlmostEqual(found, true, delta=1e-3 * true + 1e-10)
        self.assertIn("and 0.0% at worst", self.block("selection-held-out"))

    def test_a_family_cannot_vouch_for_itself(self):
        odd = contest("tile:37:{lp1}") + contest("lp1")
        for each in odd:
            if each["format"] == "hyb":
                each["time_us"] = 1e-3
        self.save("large", odd + [r for source in suites.GENERATED for r in contest(source)])
        subjects = study.corpus(Book(self.folder))
        self.assertIn("hyb", study.fit_model(subjects))
        choices = {subject.source: choice for subject, choice in study.held_out(subjects)}
        self.assertNotIn("hyb", [choices["lp1"], choices["tile:37:lp1"]])

    def test_crsd_is_closed_where_the_library_passed_it_over(self):
        book = Book(ROOT / "bench/results")
        cases = [("gpu", "poisson3d:256", True), ("gpu", "nos3", False)]
        cases += [("cpu", "nos3", True), ("cpu", "sherman3", False)]
        for device, source, is_open in cases:
            subject = next(s for s in study.corpus(book, device) if s.source == source)
            self.assertIn("crsd", subject.times())
            self.assertEqual(subject.open_to_auto(["crsd"]), ["crsd"] * is_open)
        without_auto = study.Subject("a", Case({"crsd": {"time_us": 1}}))
        self.assertEqual(without_auto.open_to_auto(["crsd"]), ["crsd"])

    def test_the_cpu_s_model_is_the_fit_to_its_stored_results(self):
        subjects = study.corpus(Book(ROOT / "bench/results"), "cpu")
        table = study.initialiser(study.fit_model(subjects, pages.CPU_MODEL), "cpu")
        self.assertIn(
            "".join(table.split()), "".join((ROOT / "src/format/model.c").read_text().split())
        )

    def test_select_says_what_it_lacks(self):
        done = self.command("select", self.folder / "model.json")
        self.assertEqual(done.returncode, 2)
        self.assertIn("two families", done.stderr)

    def test_cusparse_gets_its_better_layout_and_ours_does_not(self):
        def entries(layout, **times):
            return [
                result("rmat:22", name.replace("_", "-"), 32, "f32", layout, time_us=time)
                for name, time in times.items()
            ]

        self.save("spmm", entries("row-major", auto=100, cusparse_csr=600, cusparse_coo=900))
        self.save("spmm-other", entries("column-major", auto=50, cusparse_coo=400))
        self.assertIn("| rmat:22 | 32 | coo | 400 (c) | – | 100 | 4.00× |", self.block("spmm"))
        self.assertRegex(self.command("check").stdout, r"open +4.000 >= 3 .* \(1 measured\)")
        by_columns = entries("column-major", auto=50, cusparse_csr=800, cusparse_coo=1000)
        self.save("spmm-other", by_columns)
        self.assertIn("| rmat:22 | 32 | – | 50.0 | 16.00× | 12.00× |", self.block("spmm-columns"))
        self.save("spmm-other", entries("column-major", cusparse_coo=400), device="Another")
        self.assertIn("| rmat:22 | 32 | csr | 600 | – | 100 | 6.00× |", self.block("spmm"))

    def test_the_floor_and_several_right_hand_sides(self):
        system = result("diffusion7:256", "auto:method=cg", rows=1e7, bytes=59e7, time_us=600)
        many = [result("cloud:120", "auto", k, time_us=time) for k, time in [(1, 100), (8, 560)]]
        self.save("methods", [system, *many])
        self.assertIn("| `cg` | 1 | 12 | 1,550 | 500 | 600 | 1.20 |", self.block("methods"))
        self.assertRegex(self.command("check").stdout, r"MISSED +0.700 <= 0.6 ")

    def test_the_floor_counts_steps_that_exist(self):
        letters = {"READ": "r", "WRITTEN": "w", "UPDATED": "u", "PER_ROW": "d"}
        text = "".join(path.read_text() for path in (ROOT / "kernels/steps").glob("*.h"))
        steps = {
            "".join(letters.get(use, "") for use in re.findall(r"X\((\w+),", vectors))
            for vectors in re.findall(r"#define HSP_VECTORS_.*", text.replace("\\\n", ""))
        }
        counted = set(re.findall(r'"([rwud]{2,})"', Path(method_tables.__file__).read_text()))
        self.assertEqual(counted - steps, {"rw", "rrw"}, "all but the products")

    @unittest.skipUnless(importlib.util.find_spec("matplotlib"), "needs Matplotlib")
    def test_the_sparsity_page_and_chart(self):
        times = {"dense:4096,4096": "cublas", "random:4096,4096,0.01": "csr-binned"}
        entries = zip(times.items(), (60, 20), strict=True)
        self.save("sparsity", [result(s, n, 1024, "f16", time_us=t) for (s, n), t in entries])
        page = self.folder / "page.md"
        page.write_text("<!-- begin sparsity-sweep --><!-- end sparsity-sweep -->")
        self.command("render", "--pages", page, "--charts", self.folder).check_returncode()
        row = "| 99% | 60.0 | – | 20.0 | – | – | – | `csr-binned` |"
        self.assertIn(row, page.read_text(encoding="utf-8"))
        self.assertEqual((self.folder / "sparsity.png").read_bytes()[:4], b"\x89PNG")

    @unittest.skipUnless("HSP_BINARY_DIR" in os.environ, "needs the build folder")
    def test_the_library_obeys_a_model_from_its_own_results(self):
        setting = runner.Setting(Path(os.environ["HSP_BINARY_DIR"]), self.folder, "", 60, 0)
        job = suites.Job((), (*suites.OURS, *suites.BATCHES), device="cpu")
        for source in "cloud:6", "poisson2d:12":
            store.add(self.folder, "small", runner.measure(setting, job, source))
        model = self.folder / "model.json"
        done = self.command("select", model, "--variants", "packed:packed-batch=6")
        self.assertIn('{{&hsp_packed_format, "packed-batch=6", {', done.stdout)
        self.assertEqual(json.loads(model.read_text())["version"], 1)
        job = replace(job, formats=(f"auto:model={model}",))
        self.assertEqual(runner.measure(setting, job, "cloud:6").results[0]["chosen"], "packed")


if __name__ == "__main__":
    unittest.main(verbosity=2)
