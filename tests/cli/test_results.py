"""solve, multiply and info from end to end, against arithmetic done here."""

import math

from harness import SETTINGS, CommandTest, default_x, main, product, scattered_spd

ROWS = scattered_spd(60)
SOLUTION = [math.sin(i + 1) for i in range(60)]


class Results(CommandTest):
    def setUp(self):
        super().setUp()
        self.write_matrix("a.mtx", ROWS)
        self.write_vectors("b.mtx", product(ROWS, SOLUTION))
        # Deals the rows out in turn, so that every rank's numbering differs from the user's.
        self.dealt = ["--partition-file", self.write('three "parts".txt', "0\n1\n2\n" * 20)]

    def assert_common_keys(self, result, ranks):
        self.assertEqual(result["matrix"], {"rows": 60, "cols": 60, "nnz": 178})
        self.assertEqual(result["ranks"], ranks)
        self.assertEqual(result["device"], SETTINGS.device)
        for key in ("format", "precision", "partitioner", "transport"):
            self.assertNotIn(result[key], ("", "auto"))
        self.assertEqual(list(result["seconds"]), ["load", "partition", "setup", "run"])
        self.assertGreater(result["seconds"]["run"], 0)


class Multiply(Results):
    def test_the_default_x_and_the_output_are_in_the_user_s_numbering(self):
        result = self.result("multiply", "a.mtx", *self.dealt, "-o", "y.mtx", ranks=3)
        self.assert_common_keys(result, ranks=3)
        expected = product(ROWS, default_x(60))
        self.assertEqual(self.read_vectors("y.mtx"), [expected])
        self.assert_close([result["norm2"]], [math.hypot(*expected)], 1e-15)

    def test_the_order_for_locality_shows_in_no_file(self):
        words = ["a.mtx", "--order", "locality"]
        for ranks, dealt in (1, []), (3, self.dealt):
            self.result("multiply", *words, *dealt, "-o", "y.mtx", ranks=ranks)
            self.assert_close(self.read_vectors("y.mtx")[0], product(ROWS, default_x(60)), 1e-14)
            result = self.result(
                "solve", *words, *dealt, "--rhs", "b.mtx", "-o", "x.mtx", ranks=ranks
            )
            self.assertEqual(result["order"], "locality")
            self.assert_close(self.read_vectors("x.mtx")[0], SOLUTION, 1e-6)

    def test_a_given_x_in_f32(self):
        self.write_vectors("x.mtx", SOLUTION)
        words = ["multiply", "a.mtx", "--x", "x.mtx", "--precision", "f32", "-o", "y.mtx"]
        self.assertEqual(self.result(*words)["precision"], "f32")
        self.assert_close(self.read_vectors("y.mtx")[0], product(ROWS, SOLUTION), 1e-6)

    def test_the_norm_neither_overflows_nor_underflows(self):
        for scale in (1e300, 1e-300, 0.0):
            self.write_matrix("column.mtx", [{0: 3 * scale}, {0: 4 * scale}], columns=1)
            self.assert_close([self.result("multiply", "column.mtx")["norm2"]], [5 * scale], 1e-15)


class Solve(Results):
    def test_defaults(self):
        result = self.result("solve", "a.mtx")
        self.assert_common_keys(result, ranks=1)
        self.assertEqual((result["converged"], result["reason"]), (True, "converged"))
        self.assertEqual((result["method"], result["precond"]), ("cg", "jacobi"))
        self.assertEqual((result["rtol"], result["rhs"]), (1e-8, "row-sums"))
        self.assertLessEqual(result["residual"], 1e-8)
        self.assertLess(result["solution_error"], 1e-7)
        self.assertRegex(self.text("solve", "a.mtx"), rf"converged after {result['iterations']} it")

    def test_f32_has_its_own_tolerance(self):
        result = self.result("solve", "a.mtx", "--precision", "f32")
        self.assertEqual(result["rtol"], 1e-5)
        self.assertLess(result["solution_error"], 1e-4)

    def test_files_are_in_the_user_s_numbering(self):
        words = ["solve", "a.mtx", "--rhs", "b.mtx", *self.dealt]
        result = self.result(*words, "--rtol", "1e-13", "-o", "x.mtx", ranks=3)
        self.assertNotIn("solution_error", result)
        self.assert_close(self.read_vectors("x.mtx")[0], SOLUTION, 1e-11)
        self.assertEqual(self.result(*words, "--guess", "x.mtx", ranks=3)["iterations"], 0)

    def test_no_convergence_is_status_1_and_x_is_still_written(self):
        words = ["solve", "a.mtx", "--max-iterations", "2", "-o", "x.mtx"]
        result = self.result(*words, status=1, ranks=2)
        self.assertEqual((result["converged"], result["reason"]), (False, "iteration-limit"))
        self.assertEqual(result["iterations"], 2)
        self.assertIn("max-iterations", result["advice"])
        (x,) = self.read_vectors("x.mtx")
        b = product(ROWS, [1] * 60)
        residual = math.dist(b, product(ROWS, x)) / math.hypot(*b)
        error = math.dist(x, [1] * 60) / math.sqrt(60)
        self.assert_close([result["residual"], result["solution_error"]], [residual, error], 1e-10)
        self.assertIn("NOT CONVERGED", self.text(*words, status=1))

    def test_history(self):
        self.assertNotIn("history", self.result("solve", "a.mtx")["columns"][0])
        result = self.result("solve", "a.mtx", "--history", "on")
        history = result["columns"][0]["history"]
        self.assertEqual(len(history), result["iterations"] + 1)
        self.assert_close(history[:1], [math.hypot(*product(ROWS, [1] * 60))], 1e-14)
        self.assertIn(f"{history[-1]:.2e}\n", self.text("solve", "a.mtx", "--history", "on"))

    def test_phases_and_the_halo(self):
        words = ["solve", "poisson2d:8", "--partitioner", "block", "--phases", "on"]
        result = self.result(*words, ranks=2)
        self.assertEqual((result["halo_bytes"]["max"], result["neighbours"]["max"]), (64, 1))
        self.assertGreaterEqual(result["phases"]["products"], result["iterations"])
        text = self.text(*words, ranks=2)
        self.assertRegex(text, "(?s)64 B per product and 1 neighbour.*exposed")

    def test_three_rows_on_eight_ranks(self):
        rows = [{0: 2.0, 1: -1.0}, {0: -1.0, 1: 2.0, 2: -1.0}, {1: -1.0, 2: 2.0}]
        result = self.result("solve", self.write_matrix("3.mtx", rows), "-o", "x.mtx", ranks=8)
        self.assertEqual((result["ranks"], result["iterations"]), (8, 2))
        self.assert_close(self.read_vectors("x.mtx")[0], [1, 1, 1], 1e-14)


class Info(Results):
    def test_it_names_the_format_that_a_product_takes(self):
        result = self.result("info", "a.mtx")
        self.assertEqual(result["matrix"], {"rows": 60, "cols": 60, "nnz": 178})
        self.assertEqual(result["chosen"], self.result("multiply", "a.mtx")["format"])
        text = self.text("info", "a.mtx")
        self.assertIn(f"* {result['chosen']} ", text)
        self.assertNotIn("nan", text)
        self.assertTrue(result["attributes"])
        for name in [*result["attributes"], *(each["format"] for each in result["formats"])]:
            self.assertIn(name, text)


if __name__ == "__main__":
    main()
