"""Exit status 0 means a right answer, on one rank and on three."""

from harness import SETTINGS, CommandTest, main

RANKS = (1, 3)


def chain(size, ends):
    """The second difference, with this diagonal in its first and last row."""
    rows = [{j: -1.0 for j in (i - 1, i + 1) if 0 <= j < size} for i in range(size)]
    for i, row in enumerate(rows):
        row[i] = ends if i in (0, size - 1) else 2.0
    return rows


def diagonal(*values):
    return [{i: value} for i, value in enumerate(values)]


class Solves(CommandTest):
    def test_boundary_values_by_penalty_give_the_right_x(self):
        matrix = self.write_matrix("a.mtx", chain(41, 1e30))
        rhs = self.write_vectors("b.mtx", [0.0] * 40 + [1e30])
        for ranks in RANKS:
            result = self.result("solve", matrix, "--rhs", rhs, "-o", "x.mtx", ranks=ranks)
            self.assertLessEqual(result["scaled_residual"], 1e-8)
            self.assertEqual(result["timeout"], 600)
            self.assert_close(self.read_vectors("x.mtx")[0], [i / 40 for i in range(41)], 1e-6)

    def test_a_null_space_from_a_file_follows_the_partition(self):
        order = [i * 7 % 40 for i in range(40)]
        halves = [{h + j: v for j, v in row.items()} for h in (0, 20) for row in chain(20, 1.0)]
        rows = [{order.index(j): v for j, v in halves[i].items()} for i in order]
        first, second = ([float((i < 20) == lower) for i in order] for lower in (True, False))
        words = ["solve", self.write_matrix("a.mtx", rows), "-o", "x.mtx"]
        words += ["--rhs", self.write_vectors("b.mtx", [float(i == 0) for i in order])]
        words += ["--null-space", self.write_vectors("n.mtx", first, second)]
        for ranks in RANKS:
            result = self.result(*words, ranks=ranks, status=1)
            self.assertEqual((result["reason"], result["null_space"]), ("singular", 2))
            self.assertAlmostEqual(result["stray"], 20**-0.5, delta=1e-9)
            self.assertAlmostEqual(sum(self.read_vectors("x.mtx")[0]), 0, delta=1e-9)
        self.assertIn("2.24e-01 of b lies outside", self.text(*words, status=1))
        self.assertIn("n.mtx", self.refusal(*words, "-o", "n.mtx"))

    def test_a_guess_is_replaced_by_nothing_worse(self):
        guess = [0.001] * 900
        words = ["solve", "poisson2d:30", "--rhs", self.write_vectors("b.mtx", [1.0] * 900)]
        words += ["--guess", self.write_vectors("x.mtx", guess), "-o", "x.mtx"]
        for ranks in RANKS:
            self.result(*words, "--max-iterations=2", ranks=ranks, status=1)
            self.assertIn("more digits", self.refusal(*words, "--precision=f32", ranks=ranks))
            self.assertEqual(self.read_vectors("x.mtx"), [guess])

    def test_the_environment_cannot_make_it_read_a_guess(self):
        settings = {"environment": {"HSP_OPTIONS": "guess=given"}}
        self.assertLess(self.result("solve", "poisson2d:9", **settings)["solution_error"], 1e-7)


class Ranges(CommandTest):
    def refused(self, line):
        words = [*line.split(), "--device", SETTINGS.device]
        found = {self.refusal(*words, ranks=ranks) for ranks in RANKS}
        self.assertEqual(len(found), 1, found)
        return found.pop()

    def test_what_underflows_is_named(self):
        self.write_matrix("tiny.mtx", diagonal(1.0, 1e-50, 1.0))
        self.write_matrix("a.mtx", diagonal(2.0, 2.0, 2.0))
        self.write_vectors("tiny_b.mtx", [1e-50, 2e-50, 3e-50])
        self.assertIn("1e-50 in row 2", self.refused("solve tiny.mtx --precision=f32"))
        self.assertIn("1e-50 in row 2", self.refused("multiply tiny.mtx --precision=f16"))
        message = self.refused("solve a.mtx --rhs tiny_b.mtx --precision=f32")
        self.assertIn("3e-50, too small for f32", message)

    def test_a_product_stays_in_range(self):
        self.write_matrix("large.mtx", [{0: 4e4, 1: 4e4}, {1: 1.0}])
        self.assertIn("overflows f16", self.refused("multiply large.mtx --precision=f16 -o y.mtx"))
        self.assertFalse((self.folder / "y.mtx").exists())
        self.write_matrix("small.mtx", diagonal(1e-30, 1e-30))
        self.write_vectors("x.mtx", [1e-30, 1e-31])
        self.assertIn("underflows f32", self.refused("multiply small.mtx -x x.mtx --precision=f32"))
        self.write_matrix("mixed.mtx", diagonal(1e-30, 1e30))
        self.write_vectors("x.mtx", [1.0, 1e-50])
        self.assertIn("1e-50", self.refused("multiply mixed.mtx -x x.mtx --precision=f32"))

    def test_noise_beside_normal_values_is_taken(self):
        matrix = self.write_matrix("a.mtx", [{0: 1.0, 1: 1e-50}, {1: 2.0}])
        x = self.write_vectors("x.mtx", [3.0, 1e-60])
        self.assertEqual(self.result("multiply", matrix, "-x", x, "--precision=f32")["norm2"], 3)


if __name__ == "__main__":
    main()
