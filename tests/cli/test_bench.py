"""What bench measures and reports. No test depends on how long anything takes."""

import itertools
import re

from harness import SETTINGS, CommandTest, main, strict_json

KEYS = {"source", "op", "k", "precision", "format", "time_us", "setup_ms", "bytes", "error"}
MORE_KEYS = {"chosen", "variant", "rows", "nnz", "compile_ms", "first_product_ms"}
SOLVE_KEYS = {"solve_ms", "again_ms", "cold_ms", "iterations", "residual"}


class Measurements(CommandTest):
    def test_every_combination_appears_once_and_on_standard_error_too(self):
        sources = ["diffusion7:10", "cloud:8"]
        ops = ["spmv", "cg", "setup", "update"]
        formats = ["auto", "csr-adaptive:graphs=off"]
        lists = ["--op", ",".join(ops), "--formats", ", ".join(formats), "--precision", "f64,f32"]
        others = ["--seconds", "0.001", "--device", SETTINGS.device, "--json"]
        process = self.call("bench", *sources, *lists, *others)
        whole = strict_json(process.stdout)
        self.assertEqual((whole["device"], whole["ranks"]), (SETTINGS.device, 1))
        self.assertLessEqual({"version", "device_name", "libraries"}, set(whole))
        self.assertCountEqual(
            [(r["source"], r["op"], r["format"], r["precision"]) for r in whole["results"]],
            itertools.product(sources, ops, formats, ["f64", "f32"]),
        )
        for result in whole["results"]:
            self.assertLessEqual(KEYS | MORE_KEYS, set(result), result)
            self.assertNotEqual(result["chosen"], "auto")
            self.assertGreater(result["time_us"], 0)
            low, high = (0, 1e-14) if result["precision"] == "f64" else (1e-9, 1e-5)
            self.assertTrue(low <= result["error"] < high, result)
        self.assertEqual(process.stderr.count(b" us  set-up "), 32)

    def test_the_default_is_every_format_but_tune(self):
        page = self.call("help", "options").stdout.decode()
        choices = re.search(r"^\| `format` \|([^|]*)\|", page, re.MULTILINE).group(1)
        results = self.bench("random:40,70,0.1")
        self.assertEqual(
            [result["format"] for result in results],
            [name for name in re.findall("`(.*?)`", choices) if name != "tune"],
        )
        for result in results:
            self.assertNotEqual("declined" in result, "time_us" in result, result)

    def test_several_ranks_with_moved_rows(self):
        self.write("parts", "0\n1\n2\n" * 72)
        line = "diffusion7:6 --op spmv,cg,update --format auto --partition-file parts"
        results = self.bench(line, ranks=3)
        self.assertEqual([result["error"] < 1e-14 for result in results], [True] * 3)

    def test_options_of_an_entry_reach_its_solver_and_matrix(self):
        formats = "auto,auto:precond=jacobi:precision=f32"
        plain, changed = self.bench(f"poisson2d:40 --op cg --precond none --formats {formats}")
        self.assertEqual((plain["precond"], plain["precision"]), ("none", "f64"))
        self.assertEqual((changed["precond"], changed["precision"]), ("jacobi", "f32"))
        self.assertEqual(plain["iterations"], 48)

    def test_what_does_not_suit_is_declined_and_the_run_goes_on(self):
        self.write_matrix("identity.mtx", [{0: 1.0}, {1: 1.0}])
        sources = "random:5,9,0.5 identity.mtx poisson2d:40"
        oblong, easy, timed = self.bench(f"{sources} --op cg --format auto")
        self.assertIn("square", oblong["declined"])
        self.assertIn("too soon", easy["declined"])
        self.assertNotIn("time_us", oblong | easy)
        self.assertIn("time_us", timed)

    def test_a_solve_is_that_of_the_solve_command(self):
        for ranks, source in (1, "jumps:12"), (3, "solid:5"):
            (timed,) = self.bench(f"{source} --op solve", ranks=ranks)
            solved = self.result("solve", source, ranks=ranks)
            self.assertLessEqual(KEYS | MORE_KEYS | SOLVE_KEYS, set(timed))
            self.assertEqual((timed["op"], timed["format"]), ("solve", "auto"))
            for key in "iterations", "method", "precond":
                self.assertEqual(timed[key], solved[key])
            self.assertLessEqual(timed["residual"], 1e-8)
            self.assertAlmostEqual(timed["time_us"] / 1e3, timed["setup_ms"] + timed["solve_ms"])

    def test_a_solve_counts_the_attempts_that_its_time_includes(self):
        (timed,) = self.bench("jumps:24 --op solve")
        tried = ["jacobi"] if SETTINGS.device == "cuda" else ["jacobi", "amg"]  # a GPU is patient
        self.assertEqual([attempt["precond"] for attempt in timed["attempts"]], tried)
        self.assertEqual(timed["iterations"], self.result("solve", "jumps:24")["iterations"])

    def test_a_solve_s_peak_is_its_own(self):
        formats = "auto:method=gmres:restart=200,auto:method=cg"
        line = f"poisson3d:16 --op spmv,solve --precond jacobi --formats {formats}"
        product, wide, _, narrow = self.bench(line)
        vector = 8 * 16**3
        self.assertGreater(wide["bytes"], 200 * vector)
        self.assertTrue(product["bytes"] + 3 * vector < narrow["bytes"] < 100 * vector, narrow)

    def test_a_solve_that_falls_short_has_no_time(self):
        line = "random:5,9,0.5 jumps:12 --op solve --max-iterations 2"
        oblong, short = self.bench(line, status=3)
        self.assertIn("square", oblong["declined"])
        self.assertIn("iteration", short["failed"])
        self.assertFalse({"time_us", "solve_ms", "bytes"} & (oblong | short).keys())
        outcome = [short[key] for key in ("converged", "reason", "iterations", "precond")]
        self.assertEqual(outcome, [False, "iteration-limit", 2, "jacobi"])
        self.assertIn("chosen", short)
        self.assertRegex(self.text("bench", "tets:5", "--op", "solve"), r"solve \S+ \S+, again")

    def test_a_bad_source_loses_no_earlier_result(self):
        line = "poisson2d:4 gone.mtx --format auto"
        self.assertEqual(len(self.bench(line, status=2)), 1)
        self.assertRegex(self.text("bench", *line.split(), status=2), r"\* auto +[\d.]+ us")


if __name__ == "__main__":
    main()
