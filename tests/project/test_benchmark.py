"""The benchmark command on invented results, which stay in a temporary folder."""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "bench"))

import pages  # noqa: E402
import runner  # noqa: E402
import store  # noqa: E402
from figures import Book  # noqa: E402
from suites import CUSPARSE, LARGE, MULTIGRID, OURS, TILES, Job, label  # noqa: E402

# Stands in for the command. Each format takes 100 us.
STAND_IN = """
import json, sys
source = sys.argv[-1]
if source == "rmat:22":
    sys.exit(3)
results = [{"source": source, "op": "spmv", "k": 1, "precision": "f64", "format": name,
            "time_us": 100} for name in sys.argv[-2].split(",")]
print(json.dumps({"device_name": "Card", "libraries": {"cusparse": "1.2"}, "results": results}))
"""


def result(source, name, **figures):
    fixed = {"op": "spmv", "k": 1, "precision": "f64", "date": "2000-01-01"}
    size = {"rows": 999_999, "nnz": 8_000_000}
    return {"source": label(source), "format": name, **fixed, **size, **figures}


def contest(source, time_us):
    return [
        result(source, "cusparse-csr", time_us=800),
        result(source, "cusparse-sell", time_us=600),
        result(source, "cusparse-bsr", declined="no blocks"),
        result(source, "auto", time_us=time_us, bytes=5e7, chosen="crsd"),
    ]


def set_up(source):
    times = {"time_us": 4000, "from_host_us": 25000, "copy_us": 20000}
    return result(source, "auto", op="setup", chosen="crsd", **times)


class Benchmark(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory(prefix="my results ")
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)

    def save(self, results, device="Card", suite="large"):
        store.add(self.folder, suite, store.Record({"device": device, "cores": 4}, results))

    def command(self, *words):
        words = [sys.executable, "-B", ROOT / "bench/benchmark.py", *words]
        return subprocess.run([*words, "--results", self.folder], capture_output=True, text=True)

    def test_a_win_a_loss_and_their_mean(self):
        self.save(contest("poisson3d:256", 150) + contest("rmat:22", 2400))
        text = pages.block(Book(self.folder), "large")
        win = "| poisson3d:256 | 8.00 | sell | 600 | crsd | 150 | 4.00× | 0.500 |"
        self.assertIn(win, text)
        self.assertIn("| 2,400 | **0.25× (slower)** | 0.500 |", text)
        self.assertRegex(text, r"Geometric mean[ |]*1.00× on 2")
        self.assertIn("Card, 4 host cores, 2000-01-01.", text)
        self.assertIn("rmat:22 | 1 of 2 |", pages.block(Book(self.folder), "headline"))

    def test_set_up_pays_off_against_products_on_the_same_card(self):
        self.save(contest("poisson3d:256", 150) + contest("rmat:22", 2400))
        self.save([set_up("poisson3d:256"), set_up("rmat:22")], suite="setup")
        text = pages.block(Book(self.folder), "setup")
        self.assertIn("| poisson3d:256 | 8.00 | crsd | 4.00 | 25.0 | 20.0 | 9 |", text)
        self.assertIn("| 20.0 | never |", text)
        self.save([set_up("poisson3d:256")], device="Another", suite="setup")
        self.assertIsNone(Book(self.folder).products_to_pay_off("poisson3d:256"))

    def test_hypre_s_best_is_chosen_for_each_column(self):
        def solve(name, setup, once):
            figures = {"setup_ms": setup, "solve_ms": once, "again_ms": once, "iterations": 9}
            return result("jumps:96", name, op="solve", time_us=1e3 * (setup + once), **figures)

        rivals = [solve("hypre:lean", 100, 500), solve("hypre:strong", 700, 200)]
        rivals.append(result("jumps:96", "hypre:lost", op="solve", declined="no convergence"))
        self.save([*rivals, solve(MULTIGRID, 50, 250)], suite="solve")
        row = "jumps:96 | 100 + 500 (9) | 50.0 + 250 (9) | 2.00× | 200 | 250 | **0.80× (slower)** |"
        self.assertIn(row, pages.block(Book(self.folder), "solve"))
        self.assertRegex(self.command("check").stdout, r"open +2.000 >= 1.3 +solve: .*1 measured")

    def test_no_speedup_over_part_of_the_baseline(self):
        self.save([r for r in contest("rmat:22", 100) if r["format"] != "cusparse-sell"])
        self.assertIsNone(Book(self.folder).case("large", "rmat:22").speedup("auto"))

    def test_results_are_replaced_singly_and_machines_never_mix(self):
        self.save(contest("rmat:22", 100) + contest("cloud:120", 100))
        self.save(contest("rmat:22", 200))
        cases = Book(self.folder).cases("large", ["rmat:22", "cloud:120"])
        self.assertEqual([case.speedup("auto") for case in cases.values()], [3, 6])
        self.save(contest("rmat:22", 200), device="Another")
        self.assertEqual(len(store.load(self.folder, "large").results), 4)
        self.assertIn("cloud:120", (self.folder / "large.json.old").read_text())

    def test_a_later_version_is_refused(self):
        (self.folder / "cg.json").write_text(json.dumps({"version": 2}))
        done = self.command("check")
        self.assertEqual(done.returncode, 2)
        self.assertIn("cg.json has version 2", done.stderr)

    def test_check_tells_met_from_missed_and_open(self):
        self.save([r for s in LARGE for r in contest(s, 600 if s == TILES[0] else 200)])
        self.save([set_up(source) for source in LARGE], suite="setup")
        done = self.command("check")
        self.assertEqual(done.returncode, 1)
        for line in [
            r"MISSED +3.000 >= 4.5 +large: auto over best cuSPARSE, poisson3d:256",
            r"met +3.000 >= 2.1 +large: auto over best cuSPARSE, diffusion7:256",
            r"met +2.715 >= 1.4 .* mean of 11",
            r"MISSED +1.000 >= 1.05 .* each of 11: tile:403:bcsstk18 1.00\n",
            r"met +50.000 <= 60 +setup: ms per",
            r"met +1.050 <= 1.3 +setup: from the host",
            r"met +10.000 <= 150 +setup: median",
            r"open +>= 1.3 +small",
        ]:
            self.assertRegex(done.stdout, line)

    def test_a_run_adds_the_baselines_and_outlives_a_failure(self):
        program = self.folder / "bin/halosparse"
        for file in program, self.folder / "matrices/lp1.mtx.gz":
            file.parent.mkdir()
            file.write_text(f"#!{sys.executable}\n{STAND_IN}")
        program.chmod(0o755)
        choice = ["--suites", "large", "--sources", "rmat*,*lp1,*wang4", "--formats", "hyb"]
        done = self.command("run", *choice, "--build", self.folder, "--data", self.folder)
        self.assertEqual(done.returncode, 1)
        self.assertIn("rmat:22: no results, and exit status 3", done.stderr)
        self.assertIn("wang4.mtx.gz or .npz is missing", done.stderr)
        record = store.load(self.folder, "large")
        self.assertEqual(record.machine["baseline"], "cuSPARSE 1.2")
        saved = [(r["source"], r["format"]) for r in record.results]
        self.assertEqual(saved, [("tile:37:lp1", name) for name in (*CUSPARSE, "hyb")])

    @unittest.skipUnless("HSP_BINARY_DIR" in os.environ, "needs the build folder")
    def test_the_real_command_gives_what_the_tables_read(self):
        setting = runner.Setting(Path(os.environ["HSP_BINARY_DIR"]), self.folder, "", 60)
        job = Job(("cloud:8",), ("auto",), ("csr-adaptive",), device="cpu")
        store.add(self.folder, "cpu", runner.measure(setting, job, "cloud:8"))
        case = Book(self.folder).case("cpu", "cloud:8")
        self.assertEqual(case.size("rows"), 512)
        self.assertIn(case.results["auto"]["chosen"], OURS)
        self.assertAlmostEqual(case.bytes_over_csr("csr-adaptive"), 1, delta=0.5)
        self.assertGreater(case.speedup("auto", ["csr-adaptive"]), 0)
        job = Job(("cloud:8",), ("auto",), op="setup", device="cpu")
        store.add(self.folder, "setup", runner.measure(setting, job, "cloud:8"))
        self.assertGreater(Book(self.folder).setup_per_entries("cloud:8"), 0)
        self.assertIsNotNone(Book(self.folder).upload_in_copies("cloud:8"))
        job = Job(("poisson3d:48",), (MULTIGRID,), op="solve", device="cpu", threads=1)
        store.add(self.folder, "solve-gpu", runner.measure(setting, job, "poisson3d:48"))
        row = r"poisson3d:48 \| \S+ \| \S+ \+ \S+ \(\d+\) \| \S+ \| \S+ \| [\d,.]+ \|"
        self.assertRegex(pages.block(Book(self.folder), "solve-gpu"), row)
        costs = r"poisson3d:48 \| 0.760( \| \S+){4} \| [\d,.]+ \|"
        self.assertRegex(pages.block(Book(self.folder), "solve-costs"), costs)

    @unittest.skipUnless(importlib.util.find_spec("matplotlib"), "needs Matplotlib")
    def test_render_keeps_the_prose_and_draws_the_chart(self):
        self.save(contest("rmat:22", 100))
        page, chart = self.folder / "page.md", self.folder / "speedup.png"
        page.write_text("Before\n<!-- begin large -->\nstale\n<!-- end large -->\nAfter\n")
        self.assertEqual(
            self.command("render", "--pages", page, "--charts", self.folder).returncode, 0
        )
        block = pages.block(Book(self.folder), "large")
        self.assertEqual(page.read_text(encoding="utf-8"), f"Before\n{block}\nAfter\n")
        self.assertEqual(chart.read_bytes()[:4], b"\x89PNG")

    @unittest.skipUnless(importlib.util.find_spec("matplotlib"), "needs Matplotlib")
    def test_time_to_solution_has_a_chart_only_once_it_is_measured(self):
        draw = importlib.import_module("chart").draw_solve
        path = self.folder / "solve.png"
        self.assertFalse(draw(Book(self.folder), path))
        self.assertFalse(path.exists())
        self.assertTrue(draw(Book(ROOT / "bench/results"), path))
        self.assertEqual(path.read_bytes()[:4], b"\x89PNG")

    def test_the_published_tables_come_from_the_stored_results(self):
        book = Book(ROOT / "bench/results")
        for page in pages.published(ROOT):
            text = page.read_text(encoding="utf-8")
            self.assertEqual(text, pages.filled(book, text), "run bench/benchmark.py render")


if __name__ == "__main__":
    unittest.main(verbosity=2)
