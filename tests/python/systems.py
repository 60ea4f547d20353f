"""The matrices of the tests, and a check of solutions that uses only SciPy."""

import numpy as np
import scipy.sparse as sp


def poisson(side, dimensions=2):
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    matrix = line
    for _ in range(dimensions - 1):
        matrix = sp.kronsum(matrix, line)
    return sp.csr_array(matrix)


def scattered(rows, columns=None, seed=0):
    """Not symmetric in pattern or values. A square one has a dominant diagonal."""
    shape = (rows, columns or rows)
    generator = np.random.default_rng(seed)
    dense = generator.uniform(-1, 1, shape) * (generator.random(shape) < min(0.5, 5 / shape[1]))
    return sp.csr_array(dense + 12 * np.eye(*shape))


def disordered(matrix, form):
    """The same matrix, with each entry split in two and the entries shuffled."""
    entries = matrix.tocoo()
    order = np.random.default_rng(1).permutation(2 * entries.nnz)
    rows, columns = np.tile(entries.row, 2)[order], np.tile(entries.col, 2)[order]
    values = np.concatenate([0.25 * entries.data, 0.75 * entries.data])[order]
    if form == "coo":
        return sp.coo_array((values, (rows, columns)), shape=matrix.shape)
    major, minor = (rows, columns) if form == "csr" else (columns, rows)
    order = np.argsort(major, kind="stable")
    offsets = np.searchsorted(major[order], np.arange(matrix.shape[form == "csc"] + 1))
    make = sp.csr_array if form == "csr" else sp.csc_array
    return make((values[order], minor[order], offsets), shape=matrix.shape)


def noise(*shape):
    return np.random.default_rng(2).uniform(-1, 1, shape)


def assert_solves(A, x, b, rtol=1e-8):
    assert x.shape == np.shape(b)
    assert np.all(np.linalg.norm(b - A @ x, axis=0) <= rtol * np.linalg.norm(b, axis=0))


def assert_close(found, expected, tolerance=1e-12):
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance, equal_nan=False)
