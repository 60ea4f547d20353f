"""With no options, the command solves flow problems, however their boundary values are imposed."""

import itertools
import os

from harness import CommandTest, main, skip

try:
    import finite_elements as fem
    import numpy as np
    from numpy.linalg import norm
    from scipy import sparse
    from scipy.sparse.linalg import splu
except ImportError as error:
    skip(error)

BOUNDARY_ROWS = fem.condensed, fem.identity_rows, fem.penalty_rows
RANKS = 1, 3
STRIDE = int(os.environ.get("HSP_TEST_STRIDE", "1"))
CASE_NUMBERS = itertools.count()


def direct_solution(problem):
    """All the unknowns. They are the same for each kind of boundary rows, up to 1 / penalty."""
    A, b, free = fem.condensed(problem)
    # SciPy's defaults, which are for any pattern, take several times as long.
    factors = splu(A.tocsc(), "MMD_AT_PLUS_A", 0.001, options={"SymmetricMode": True})
    x = problem.values.copy()
    x[free] = factors.solve(b)
    return x


class FiniteElements(CommandTest):
    def solve(self, A, b, ranks):
        sparse.save_npz(self.folder / "a.npz", A, compressed=False)
        np.save(self.folder / "b.npy", b)
        (self.folder / "x.npy").unlink(missing_ok=True)
        result = self.result("solve", "a.npz", "--rhs", "b.npy", "-o", "x.npy", ranks=ranks)
        self.assertTrue(result["converged"])
        return np.load(self.folder / "x.npy").ravel()

    def check(self, problem):
        direct = direct_solution(problem)
        for impose, ranks in itertools.product(BOUNDARY_ROWS, RANKS):
            if next(CASE_NUMBERS) % STRIDE != 0:
                continue
            with self.subTest(boundary=impose.__name__, ranks=ranks):
                A, b, unknowns = impose(problem)
                x = self.solve(A, b, ranks)
                self.assertLessEqual(norm(b - A @ x), 1.01e-8 * norm(b))
                # With a penalty, any x that has the right boundary values has a small residual.
                expected = direct[unknowns]
                self.assertLessEqual(abs(x - expected).max(), 1e-5 * abs(expected).max())

    def test_stokes_2d(self):
        self.check(fem.stokes(dimensions=2, cuts=48))

    def test_stokes_3d(self):
        self.check(fem.stokes(dimensions=3, cuts=8))

    # These two have over 20,000 free unknowns, from which multigrid is tried first.

    def test_convection_diffusion_2d(self):
        self.check(fem.convection_diffusion(dimensions=2, cuts=150))

    def test_convection_diffusion_3d(self):
        self.check(fem.convection_diffusion(dimensions=3, cuts=29))


if __name__ == "__main__":
    main()
