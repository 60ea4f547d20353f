"""Products on one process."""

import gc

import numpy as np
import pytest
import scipy.sparse as sp
from systems import assert_close, noise, scattered

import halosparse


@pytest.mark.parametrize("device", ["auto", "strict"])
@pytest.mark.parametrize("columns", [(), (1,), (5,)])
@pytest.mark.parametrize("A", [scattered(20, 30), sp.csr_array((0, 4))], ids=["wide", "no rows"])
def test_products_with_the_matrix_and_its_transpose(A, columns, device):
    x, y = noise(A.shape[1], *columns), noise(A.shape[0], *columns)
    with halosparse.Matrix(A, device=device) as matrix:
        assert (matrix.shape, matrix.T.shape) == (A.shape, A.T.shape)
        assert_close(matrix @ x, A @ x)
        assert_close(matrix.T @ y, A.T @ y)
        assert_close(matrix.T.T @ x, A @ x)


def test_half_precision():
    A, x = scattered(20), noise(20)
    matrix = halosparse.Matrix(A, precision="f16")
    assert (matrix @ x).dtype == matrix.dtype == np.float16
    assert matrix.report()["precision"] == "f16"
    assert_close(matrix @ x, A @ x, 1e-2)


def test_the_transpose_follows_new_values_and_takes_none():
    A, y = scattered(20, 30), noise(20)
    matrix = halosparse.Matrix(A)
    transposed = matrix.T
    A.data = noise(A.nnz)
    matrix.update(A.data)
    assert_close(transposed @ y, A.T @ y)
    with pytest.raises(TypeError, match="original"):
        transposed.update(A.data)


def test_a_transpose_needs_neither_the_original_nor_the_caller_s_arrays():
    A, y = scattered(20, 30), noise(20)
    expected = A.T @ y
    transposed = halosparse.Matrix(A).T
    A.data[:] = np.nan
    gc.collect()
    assert_close(transposed @ y, expected)


def test_a_solver_s_option_is_refused():
    with pytest.raises(TypeError, match="'rtol' is not an option"):
        halosparse.Matrix(scattered(3), rtol=1e-3)
