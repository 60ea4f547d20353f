"""Each rank gives its rows. Run it under mpirun, on any number of ranks."""

import gc

import numpy as np
import pytest
from mpi4py import MPI
from systems import assert_close, assert_solves, disordered, noise, poisson, scattered

import halosparse

comm = MPI.COMM_WORLD
is_last = comm.rank == comm.size - 1
several_ranks = pytest.mark.skipif(comm.size == 1, reason="needs several ranks")


def share(count):
    """Uneven, and empty on rank 1 of 3."""
    ends = np.cumsum([0] + [(3, 0, 5)[rank % 3] for rank in range(comm.size)])
    ends = ends * count // ends[-1]
    return slice(ends[comm.rank], ends[comm.rank + 1])


def whole(part):
    return np.concatenate(comm.allgather(part))


@pytest.mark.parametrize("columns", [(), (3,)])
@pytest.mark.parametrize("precond", ["auto", "amg"])
def test_a_solve(precond, columns):
    A, b, mine = poisson(40), noise(1600, *columns), share(1600)
    assert_solves(A, whole(halosparse.solve(A[mine], b[mine], comm, precond=precond)), b)


def test_ranks_may_differ_in_format_and_types():
    A, b, mine = poisson(8), noise(64), share(64)
    rows = A[mine].astype("float32")
    if is_last:
        rows = disordered(A[mine], "csc").tocsr()
        rows.indices = rows.indices.astype("int64")
    x = halosparse.solve(rows.tocoo() if comm.rank == 0 else rows, b[mine], comm)
    assert x.dtype == np.float64
    assert_solves(A, whole(x), b)


def test_new_values_coordinates_and_the_preconditioner():
    A, b, mine = scattered(64), noise(64), share(64)
    rows = disordered(A[mine], "coo")
    with halosparse.Solver(rows, comm, noise(64, 2)[mine], precond="jacobi") as solver:
        solver.update(2 * rows.data)
        assert_solves(2 * A, whole(solver.solve(b[mine], x0=b[mine])), b)
        assert_close(whole(solver.aspreconditioner() @ b[mine]), b / (2 * A.diagonal()))
        assert solver.report()["context"]["ranks"] == comm.size


@pytest.mark.parametrize("device", ["auto", "strict"])
def test_products_with_a_rectangular_matrix(device):
    A, x, y, mine = scattered(40, 25), noise(25, 2), noise(40), share(40)
    with halosparse.Matrix(A[mine], comm, device=device) as matrix:
        my_x = np.array_split(x, comm.size)[comm.rank]
        assert (matrix.shape, matrix.local_shape) == (A.shape, (len(y[mine]), len(my_x)))
        assert_close(whole(matrix @ my_x), A @ x)
        assert_close(whole(matrix.T @ y[mine]), A.T @ y)


def test_all_ranks_learn_of_a_failure_to_converge():
    mine = share(400)
    with pytest.raises(halosparse.NotConverged) as caught:
        halosparse.solve(poisson(20)[mine], noise(400)[mine], comm, max_iterations=3)
    assert (caught.value.reason, len(whole(caught.value.x))) == ("iteration-limit", 400)


@several_ranks
@pytest.mark.parametrize(
    ("name", "spoil", "exception"),
    [
        ("A", lambda A: A * 1j, TypeError),
        ("A", lambda A: None, TypeError),
        ("A", lambda A: A[:, :-1], ValueError),
        ("b", lambda b: b[1:], ValueError),
        ("b", lambda b: b * 1j, TypeError),
        ("b", lambda b: np.column_stack([b, b]), ValueError),
        ("x0", lambda _: np.ones(1), ValueError),
        ("x0", lambda _: np.ones(64)[share(64)], ValueError),
        ("coordinates", lambda _: noise(64, 2)[share(64)], ValueError),
        ("rtol", lambda _: 1e-3, ValueError),
        ("rtol", lambda _: "small", ValueError),
        ("tolerance", lambda _: 1e-3, TypeError),
    ],
)
def test_a_wrong_argument_on_one_rank_raises_on_all(name, spoil, exception):
    arguments = {"A": poisson(8)[share(64)], "b": noise(64)[share(64)], "comm": comm}
    if is_last:
        arguments[name] = spoil(arguments.get(name))
    with pytest.raises(exception) as caught:
        halosparse.solve(**arguments)
    assert len(set(comm.allgather(str(caught.value)))) == 1


@several_ranks
def test_a_matrix_outlives_wrong_arguments_on_one_rank():
    A, x, mine = scattered(64), noise(64, 2), share(64)
    with halosparse.Matrix(A[mine], comm) as matrix:
        with pytest.raises(ValueError, match=f"rank {comm.size - 1}: x must have"):
            matrix @ (x if is_last else x[mine])
        with pytest.raises(ValueError, match="differ in the number of x's columns"):
            matrix @ (x[mine, 0] if is_last else x[mine])
        with pytest.raises(ValueError, match="values must have"):
            matrix.update(A.data if is_last else A[mine].data)
        assert_close(whole(matrix @ x[mine]), A @ x)


@several_ranks
def test_a_finaliser_warns_and_waits_for_nobody():
    solver = halosparse.Solver(poisson(8)[share(64)], comm)
    for rank in range(comm.size):
        if rank == comm.rank:
            with pytest.warns(ResourceWarning, match="not closed"):
                del solver
                gc.collect()
        comm.barrier()


def test_a_part_of_the_ranks_and_each_alone():
    A, b = poisson(6), noise(36) + comm.rank % 2
    assert_solves(A, halosparse.solve(A, b), b)
    part = comm.Split(comm.rank % 2)
    mine = np.array_split(np.arange(36), part.size)[part.rank]
    with halosparse.Solver(A[mine], part) as solver:
        x = np.concatenate(part.allgather(solver.solve(b[mine])))
        part.Free()
        assert np.array_equal(solver.solve(b[mine]), x[mine])
    assert_solves(A, x, b)


def test_a_null_communicator_is_refused():
    with pytest.raises(TypeError, match="not null"):
        halosparse.Matrix(poisson(2), MPI.COMM_NULL)


def test_mpi4py_on_another_mpi_is_refused(monkeypatch):
    monkeypatch.setattr(MPI, "Get_library_version", lambda: "Another MPI 1.0\nwith details")
    with pytest.raises(halosparse.Error, match="mpi4py uses 'Another MPI 1.0'"):
        halosparse.Matrix(poisson(2), comm)
