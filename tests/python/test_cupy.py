"""CuPy's matrices, arrays, streams and Krylov methods."""

import numpy as np
import pytest
from systems import assert_close, assert_solves, disordered, noise, poisson, scattered

import halosparse

cupy = pytest.importorskip("cupy", reason="needs CuPy and a GPU")
sparse = pytest.importorskip("cupyx.scipy.sparse")
linalg = pytest.importorskip("cupyx.scipy.sparse.linalg")
pytestmark = pytest.mark.skipif(not cupy.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_each_format_is_solved_updated_and_kept(form):
    A, b = getattr(sparse, f"{form}_matrix")(disordered(scattered(30), form)), noise(30)
    before = A.data.copy()
    solver = halosparse.Solver(A)
    assert solver.report()["context"]["device"] == "cuda"
    assert_solves(scattered(30), solver.solve(cupy.asarray(b)).get(), b)
    assert cupy.array_equal(A.data, before)
    A.data *= cupy.asarray(1.5 + noise(A.data.size))
    solver.update(A.data)
    assert_solves(A.get(), solver.solve(cupy.asarray(b)).get(), b)


def test_a_matrix_of_diagonals():
    A, x = sparse.diags([1.0, 2.0], [0, 1], shape=(9, 9)), noise(9)
    assert_close((halosparse.Matrix(A) @ cupy.asarray(x)).get(), A.get() @ x)


def test_vectors_come_back_as_the_kind_that_went_in():
    A, b = scattered(20), noise(20)
    for matrix in A, sparse.csr_matrix(A):
        for given in b, cupy.asarray(b):
            x, y = halosparse.solve(matrix, given), halosparse.Matrix(matrix).T @ given
            assert type(x) is type(y) is type(given)
            assert_solves(A, cupy.asnumpy(x), b)
            assert_close(cupy.asnumpy(y), A.T @ b)


def test_views_and_other_types_are_read_rightly():
    A, table = scattered(20), cupy.asarray(noise(21, 20))
    matrix = halosparse.Matrix(sparse.csr_matrix(A))
    for x in table[1:], table[1:, 3], table.T, table[0, ::-1], (9 * table[0]).astype(np.int32):
        assert_close((matrix @ x).get(), A @ x.get())
    with pytest.raises(TypeError, match="real numbers"):
        matrix @ (1j * table[0])


def test_a_solve_allocates_only_its_result():
    A, b = sparse.csr_matrix(poisson(64)), cupy.ones(4096)
    pool = cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc):
        x = halosparse.solve(A, b)
    assert pool.total_bytes() == x.nbytes


def test_work_follows_the_current_stream():
    A, b = poisson(100), noise(10000)
    solver, source = halosparse.Solver(A), cupy.asarray(b)
    delay = "long long end = clock64() + 200000000; while (clock64() < end) {} y = x"
    copy_late = cupy.ElementwiseKernel("float64 x", "float64 y", delay)
    late = cupy.zeros_like(source)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        copy_late(source, late)
        assert_solves(A, solver.solve(late).get(), b)


def test_multigrid_preconditions_cupy_s_cg():
    A, b = sparse.csr_matrix(poisson(60)), noise(3600)
    M = halosparse.Solver(A, precond="amg").aspreconditioner()
    x, failure = linalg.cg(A, cupy.asarray(b), M=M, maxiter=15)
    assert not failure
    assert_solves(poisson(60), x.get(), b, 1e-4)


def test_a_solver_on_the_cpu_refuses_device_arrays():
    with pytest.raises(ValueError, match="on GPU 0, but the matrix is on cpu"):
        halosparse.solve(poisson(3), cupy.ones(9), device="cpu")
