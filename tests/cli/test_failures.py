"""Bad input ends with one message, one JSON object, the right status and no hung rank."""

import gzip
import math
import os

from harness import CommandTest, main, scattered_spd, strict_json

BANNER = "%%MatrixMarket matrix coordinate real general\n"


class BadFiles(CommandTest):
    def test_missing(self):
        self.assertRegex(self.refusal("solve", "gone.mtx", ranks=3), "gone.mtx.*No such file")
        for words in (["multiply"], ["info"], ["bench"], ["partition", "--parts", "2"]):
            self.assertIn("gone.mtx", self.refusal(*words, "gone.mtx"))

    def test_truncated(self):
        self.write("short.mtx", BANNER + "3 3 3\n1 1 1.0\n2 2 1.0\n")
        self.assertIn("short.mtx", self.refusal("solve", "short.mtx", ranks=3))

    def test_truncated_and_compressed(self):
        whole = (self.folder / self.write_matrix("a.mtx", scattered_spd(500))).read_bytes()
        (self.folder / "a.mtx.gz").write_bytes(gzip.compress(whole)[:-500])
        self.assertIn("a.mtx.gz", self.refusal("multiply", "a.mtx.gz", ranks=2))

    def test_malformed_in_the_last_rank_s_share(self):
        lines = [f"{i} {i} 1.0\n" for i in range(1, 300)]
        self.write("bad.mtx", BANNER + "300 300 300\n" + "".join(lines) + "300 300 one\n")
        self.assertRegex(self.refusal("solve", "bad.mtx", ranks=4), r"bad\.mtx.*302")

    def test_vectors_that_do_not_fit(self):
        self.write_vectors("three.mtx", [1.0] * 3)
        self.write_vectors("two-columns.mtx", [1.0] * 4, [2.0] * 4)
        self.write_vectors("huge.mtx", [1.0, 1.0, 1.0, 1e300])
        for line, expected in {
            "solve poisson2d:2 --rhs three.mtx": "three.mtx",
            "solve poisson2d:2 --guess two-columns.mtx": "the guess has 2 columns",
            "multiply poisson2d:2 --x gone.mtx": "gone.mtx",
            "solve random:3,4,0.5": "needs a square matrix",
        }.items():
            self.assertIn(expected, self.refusal(*line.split()))
        words = ["solve", "poisson2d:2", "--rhs", "huge.mtx", "--precision", "f32"]
        self.assertIn("too large for f32", self.refusal(*words, ranks=2))


class BadOutput(CommandTest):
    def test_the_output_is_checked_before_the_source_is_read(self):
        for line in (
            "solve gone.mtx -o",
            "multiply gone.mtx -o",
            "partition gone.mtx --parts 2 -o",
            "convert gone.mtx",
        ):
            self.assertIn("nowhere/out.mtx", self.refusal(*line.split(), "nowhere/out.mtx"))

    def test_a_failed_run_leaves_an_earlier_file_whole(self):
        self.refusal("solve", "gone.mtx", "-o", self.write("x.mtx", "earlier"))
        self.assertEqual((self.folder / "x.mtx").read_text(), "earlier")
        self.assertEqual(os.listdir(self.folder), ["x.mtx"])

    def test_the_matrix_is_never_replaced(self):
        self.write_matrix("a.mtx", [{0: 2.0}])
        self.assertIn("would replace the matrix", self.refusal("solve", "a.mtx", "-o", "./a.mtx"))


class Machine(CommandTest):
    def test_a_missing_gpu_is_status_3(self):
        words = ["multiply", "poisson2d:4", "--device", "cuda"]
        error = self.refusal(*words, status=3, environment={"CUDA_VISIBLE_DEVICES": ""})
        self.assertRegex(error, "(?i)cuda|gpu")

    def test_one_rank_s_failure_reaches_rank_0(self):
        words = ["multiply", "poisson2d:4", "--device", "cpu"]
        self.assertIn("rtol", self.refusal(*words, ranks=2, fault="local-error"))


class ValidJson(CommandTest):
    def test_any_file_name(self):
        name = 'a "b" \\ \t\n é%s.mtx'
        self.assertEqual(self.result("multiply", self.write_matrix(name, [{0: 1}]))["source"], name)
        process = self.call("info", b"\xe9\xed\xa0\x80\xf4\x90\x80\x80.mtx", "--json", status=2)
        self.assertEqual(strict_json(process.stdout)["source"], "????????.mtx")

    def test_a_result_that_is_not_finite(self):
        self.write_matrix("a.mtx", [{0: 1.5e308, 1: 1.5e308}, {1: 1.0}])
        self.assertIn("overflows f64", self.refusal("multiply", "a.mtx"))
        self.write_matrix("a.mtx", [{0: math.inf, 1: 1.0}, {1: 1.0}])
        self.assertIsNone(self.result("multiply", "a.mtx", "-o", "y.mtx")["norm2"])
        self.assertEqual(self.read_vectors("y.mtx"), [[math.inf, 1.125]])
        self.write_matrix("b.mtx", [dict.fromkeys(range(4), 1.5e308)], columns=4)
        self.assertIn("not finite", self.refusal("bench", "b.mtx"))


if __name__ == "__main__":
    main()
