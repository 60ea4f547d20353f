"""Several columns at once, and half precision."""

import itertools
import math

from harness import CommandTest, default_x, main, product, scattered_spd

ROWS = scattered_spd(60)


class Columns(CommandTest):
    def setUp(self):
        super().setUp()
        self.write_matrix("a.mtx", ROWS)
        self.dealt = ["--partition-file", self.write("parts", "0\n1\n2\n" * 20)]

    def test_the_default_x_and_the_frobenius_norm(self):
        result = self.result("multiply", "a.mtx", "--k", "9", "-o", "y.mtx", *self.dealt, ranks=3)
        expected = [product(ROWS, default_x(60, column)) for column in range(9)]
        self.assertEqual((result["k"], self.read_vectors("y.mtx")), (9, expected))
        self.assert_close([result["norm2"]], [math.hypot(*itertools.chain(*expected))], 1e-15)

    def test_a_file_says_how_many_columns(self):
        columns = [[(j * c) % 5 - 2.0 for j in range(60)] for c in (1, 2)]
        self.result("multiply", "a.mtx", "--x", self.write_vectors("x", *columns), "-o", "y.mtx")
        self.assertEqual(self.read_vectors("y.mtx"), [product(ROWS, x) for x in columns])

    def test_half_precision(self):
        words = ["multiply", "a.mtx", "--k", "3", "--precision", "f16", "-o", "y.mtx"]
        self.assertEqual(self.result(*words)["precision"], "f16")
        # Every product and sum here is a small multiple of 1/32, and so exact.
        expected = [product(ROWS, default_x(60, column)) for column in range(3)]
        self.assertEqual(self.read_vectors("y.mtx"), expected)
        (result,) = self.bench("rmat:8 --format auto --k 8 --precision f16")
        self.assertGreater(result["time_us"], 0)
        self.assertGreater(result["error"], 1e-5)

    def test_each_right_hand_side_has_its_outcome(self):
        solutions = [[scale * math.sin(i + 1) for i in range(60)] for scale in (1, 0, 1e8)]
        self.write_vectors("b.mtx", *(product(ROWS, x) for x in solutions))
        words = ["solve", "a.mtx", "--rhs", "b.mtx"]
        result = self.result(*words, "-o", "x.mtx", *self.dealt, ranks=3)
        self.assertEqual([each["iterations"] > 0 for each in result["columns"]], [1, 0, 1])
        self.assertEqual(result["residual"], max(each["residual"] for each in result["columns"]))
        for found, expected in zip(self.read_vectors("x.mtx"), solutions, strict=True):
            self.assert_close(found, expected, 1e-7)
        text = self.text(*words, "--max-iterations", "2", status=1)
        self.assertRegex(text, "column 1 +NOT CONVERGED.*\ncolumn 2 +converged")

    def test_bench_in_both_layouts(self):
        lists = "--k 1,5 --layout row-major,column-major --precision f64,f32"
        results = self.bench(f"random:50,31,0.2 --format auto {lists}", ranks=2)
        shapes = [(1, "row-major"), (5, "row-major"), (5, "column-major")]
        self.assertEqual([(each["k"], each["layout"]) for each in results], shapes * 2)
        results += self.bench(f"poisson2d:30 --format auto --op cg {lists}")
        for result in results:
            self.assertGreater(result.get("time_us", 0), 0, result)


if __name__ == "__main__":
    main()
