"""Solves on one process: results, failures, options and reuse."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse.linalg
from systems import assert_close, assert_solves, disordered, noise, poisson, scattered

import halosparse


@pytest.mark.parametrize("device", ["auto", "strict"])
@pytest.mark.parametrize("columns", [(), (1,), (3,), (40,)])
@pytest.mark.parametrize("A", [poisson(8), scattered(64)], ids=["symmetric", "general"])
def test_x_has_the_shape_of_b(A, columns, device):
    b = noise(64, *columns)
    assert_solves(A, halosparse.solve(A, b, device=device), b)


def test_a_large_elliptic_problem_gets_multigrid():
    A, b = poisson(30, 3), noise(27000)
    with halosparse.Solver(A) as solver:
        assert_solves(A, solver.solve(b), b)
        report = solver.report()
    assert (report["method"], report["precond"], report["reason"]) == ("cg", "amg", "converged")
    assert report["iterations"] < 25
    assert (report["matrix"]["precision"], report["context"]["ranks"]) == ("f64", 1)


def test_a_failure_raises_with_its_reason_and_the_best_x():
    A, b = poisson(20), noise(400)
    with pytest.raises(halosparse.NotConverged, match="iterations") as caught:
        halosparse.solve(A, b, max_iterations=5)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.reason, error.iterations) == ("iteration-limit", 5)
    assert error.residual == pytest.approx(np.linalg.norm(b - A @ error.x) / np.linalg.norm(b))


def test_a_solver_outlives_a_failure():
    A, b = poisson(5), noise(25)
    solver = halosparse.Solver(A)
    with pytest.raises(halosparse.NotConverged) as caught:
        solver.solve(np.full(25, np.nan))
    assert caught.value.reason == "not-finite"
    assert_solves(A, solver.solve(b), b)


def test_a_guess_is_used_once_and_not_changed():
    A, exact = poisson(10), noise(100)
    solver = halosparse.Solver(A)
    guess = exact + 1e-3
    assert_solves(A, solver.solve(A @ exact, x0=guess), A @ exact)
    assert np.array_equal(guess, exact + 1e-3)
    solver.solve(A @ exact, x0=exact)
    assert solver.report()["iterations"] == 0
    solver.solve(A @ exact)
    assert solver.report()["iterations"] > 0


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr"])
def test_new_values_come_in_the_order_of_the_data(form):
    A = scattered(30).tobsr((2, 3)) if form == "bsr" else disordered(scattered(30), form)
    solver, b = halosparse.Solver(A), noise(30)
    assert_solves(A, solver.solve(b), b)
    A.data *= 1.5 + noise(*A.data.shape)
    solver.update(A.data)
    assert_solves(A, solver.solve(b), b)


def test_new_values_that_could_be_misread_are_refused():
    A = scattered(30)
    with pytest.raises(ValueError, match="shape"):
        halosparse.Solver(A).update(A.data[1:])
    with pytest.raises(TypeError, match="dense array of real"):
        halosparse.Solver(A).update(A)
    with pytest.raises(TypeError, match="CSR, CSC, COO or BSR"):
        halosparse.Solver(A.tolil()).update(A.data)


@pytest.mark.parametrize("method", [scipy.sparse.linalg.cg, scipy.sparse.linalg.bicgstab])
def test_multigrid_preconditions_scipy_s_methods(method):
    A, b = poisson(60), noise(3600)
    M = halosparse.Solver(A, precond="amg").aspreconditioner()
    x, failure = method(A, b, M=M, atol=0, maxiter=15)
    assert not failure
    assert_solves(A, x, b, 1e-4)
    assert method(A, b, atol=0, maxiter=15)[1]


def test_the_preconditioner_takes_columns():
    A, r = scattered(20), noise(20, 3)
    M = halosparse.Solver(A, precond="jacobi").aspreconditioner()
    assert_close(M @ r, r / A.diagonal()[:, None])


def test_the_history_has_a_norm_per_iteration():
    solver, b = halosparse.Solver(poisson(10), history=True, norm="true"), noise(100)
    solver.solve(b)
    norms = solver.history()
    assert len(norms) == solver.report()["iterations"] + 1
    assert norms[0] == pytest.approx(np.linalg.norm(b))
    assert norms[-1] <= 1e-8 * norms[0]


def test_options_reach_the_context_the_matrix_and_the_solver():
    options = {"device": "cpu", "format": "hyb", "method": "gmres", "max-iterations": np.int64(99)}
    solver = halosparse.Solver(poisson(5), rtol=np.float64(1e-11), precond=None, **options)
    report = solver.report()
    assert (report["context"]["device"], report["matrix"]["format"]) == ("cpu", "hyb")
    assert (report["method"], report["rtol"]) == ("gmres", 1e-11)


@pytest.mark.parametrize("text", ["cg rtol=1", 'cg" rtol="1', "cg\\", "'cg'", "é"])
def test_a_value_stays_one_text(text):
    with pytest.raises(ValueError) as caught:
        halosparse.Solver(poisson(3), method=text)
    assert f"method cannot be '{text}'" in str(caught.value)


def test_a_path_may_hold_spaces_and_quotes(tmp_path):
    path = tmp_path / 'no "such" model.json'
    with pytest.raises((ValueError, halosparse.Error)) as caught:
        halosparse.Matrix(poisson(3), model=path)
    assert str(path) in str(caught.value)


@pytest.mark.parametrize(
    ("options", "exception", "phrase"),
    [
        ({"maxiterations": 3}, TypeError, "nearest is 'max_iterations'"),
        ({"rtol=1 method": "cg"}, TypeError, "not an option"),
        ({"index_base": 1}, TypeError, "not an option"),
        ({"guess": "given"}, TypeError, "not an option"),
        ({"method": "cg\0"}, ValueError, "null character"),
        ({"rtol": -1}, ValueError, "rtol cannot be"),
        ({"precision": "f16"}, ValueError, "f16 is for products"),
        ({"comm": "world"}, TypeError, "communicator of mpi4py"),
        ({"coordinates": np.ones(9)}, ValueError, "row per node"),
        ({"coordinates": np.ones((2, 9))}, ValueError, "row per node"),
        ({"coordinates": np.ones((4, 2))}, ValueError, "4 nodes do not fit 9 rows"),
    ],
)
def test_wrong_settings_are_refused(options, exception, phrase):
    with pytest.raises(exception, match=phrase):
        halosparse.Solver(poisson(3), **options)


def test_a_closed_solver_refuses_work():
    with halosparse.Solver(poisson(3)) as solver:
        M = solver.aspreconditioner()
    solver.close()
    for work in solver.report, lambda: solver.solve(noise(9)), lambda: M @ noise(9):
        with pytest.raises(ValueError, match="closed"):
            work()


def test_threads_share_a_solver_or_have_their_own():
    A = poisson(20)
    sides = list(noise(16, 400))
    with ThreadPoolExecutor(4) as threads:
        for solve in halosparse.Solver(A).solve, lambda b: halosparse.solve(A, b):
            for b, x in zip(sides, threads.map(solve, sides), strict=True):
                assert_solves(A, x, b)
