"""What the command says of its own choice of solver."""

from harness import CommandTest, main, scattered_spd


def chain(size):
    return [
        {j: 2.0 if i == j else -1.0 for j in range(max(i - 1, 0), min(i + 2, size))}
        for i in range(size)
    ]


class Choice(CommandTest):
    def test_info_names_what_a_solve_tries_first(self):
        cases = {"poisson2d:9": "cg jacobi", "upwind:28": "bicgstab amg", "solid:20": "cg amg"}
        for (source, expected), ranks in zip(cases.items(), (3, 2, 1), strict=True):
            told = self.result("info", source, ranks=ranks)["solver"]
            self.assertEqual(f"{told['method']} {told['precond']}", expected)
            (attempt,) = self.result("solve", source, ranks=ranks)["attempts"]
            self.assertEqual({key: attempt[key] for key in told}, told)
        self.assertIn("cg, preconditioner jacobi: the matrix is", self.text("info", "poisson2d:9"))

    def test_a_rectangular_matrix_has_no_solver(self):
        self.assertNotIn("solver", self.result("info", self.write_matrix("a.mtx", chain(4), 5)))

    def test_attempts_are_listed_and_add_up(self):
        self.write_matrix("a.mtx", chain(3000))
        words = ["solve", "a.mtx", "--rhs", self.write_vectors("b.mtx", [1.0] * 3000)]
        result = self.result(*words, ranks=2)
        self.assertEqual((result["method"], result["precond"]), ("cg", "amg"))
        self.assertEqual([a["reason"] for a in result["attempts"]], ["too-slow", "converged"])
        self.assertEqual(sum(a["iterations"] for a in result["attempts"]), result["iterations"])
        self.assertRegex(self.text(*words), r"tried +cg with jacobi: too-slow after \d+ iterations")

    def test_one_triangle_is_pointed_out(self):
        rows = scattered_spd(300)
        self.assertNotIn(
            "triangle", self.result("info", self.write_matrix("a.mtx", rows))["matrix"]
        )
        for side, sign in ("lower", 1), ("upper", -1):
            half = [{j: row[j] for j in row if sign * (i - j) >= 0} for i, row in enumerate(rows)]
            self.write_matrix("a.mtx", half)
            self.assertEqual(self.result("solve", "a.mtx", ranks=3)["matrix"]["triangle"], side)
            self.assertIn(f"only the {side} triangle", self.text("info", "a.mtx"))

    def test_an_iteration_is_timed_with_jacobi_cg_unless_told_otherwise(self):
        for flags, expected in ("", "cg"), ("--method gmres", "gmres"):
            (timed,) = self.bench(f"poisson2d:150 --op cg --formats csr-adaptive {flags}")
            self.assertEqual((timed["method"], timed["precond"]), (expected, "jacobi"))


if __name__ == "__main__":
    main()
