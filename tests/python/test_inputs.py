"""Every kind of matrix and vector is read rightly, or refused."""

import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from systems import assert_close, assert_solves, disordered, noise, poisson, scattered

import halosparse


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


LAYOUTS = {
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "read-only": read_only,
    "unaligned": unaligned,
    "strided": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "column-major": np.asfortranarray,
}


def assert_is_read_and_kept(A, dense):
    before = pickle.dumps(A)
    assert_close(halosparse.Matrix(A) @ np.eye(A.shape[1]), dense)
    assert pickle.dumps(A) == before


@pytest.mark.parametrize("kind", ["matrix", "array"])
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
@pytest.mark.parametrize("A", [scattered(12, 18), sp.csr_array((3, 4))], ids=["filled", "zero"])
def test_every_format(A, form, kind):
    assert_is_read_and_kept(getattr(sp, f"{form}_{kind}")(A), A.toarray())


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_duplicates_in_any_order(form):
    A = scattered(12, 18)
    assert_is_read_and_kept(disordered(A, form), A.toarray())


@pytest.mark.parametrize("offsets", ["int32", "int64", "uint16"])
@pytest.mark.parametrize("columns", ["int32", "int64"])
def test_indices_of_any_width(offsets, columns):
    A = scattered(12)
    dense = A.toarray()
    A.indptr, A.indices = A.indptr.astype(offsets), A.indices.astype(columns)
    assert_is_read_and_kept(A, dense)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_matrix_s_arrays_in_any_layout(layout):
    A = scattered(12)
    dense = A.toarray()
    A.indptr, A.indices, A.data = map(LAYOUTS[layout], (A.indptr, A.indices, A.data))
    assert_is_read_and_kept(A, dense)


@pytest.mark.parametrize("dtype", ["bool", "int8", "int32", "int64", "float32", "longdouble"])
def test_values_of_any_real_type(dtype):
    A = poisson(3).astype(dtype)
    assert_is_read_and_kept(A, A.toarray().astype(float))
    b = np.arange(9).astype(dtype)
    assert_solves(poisson(3), halosparse.solve(poisson(3), b), b.astype(float))


@pytest.mark.parametrize("shape", [(20,), (20, 1), (20, 3)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_vectors_in_any_layout(layout, shape):
    A, b = scattered(20), noise(*shape)
    given = LAYOUTS[layout](b)
    assert_solves(A, halosparse.solve(A, given), b)
    assert_close(halosparse.Matrix(A) @ given, A @ b)
    assert np.array_equal(given, b)


def test_lists_and_broadcast_arrays():
    A = poisson(2)
    for b in [1, 2, 3, 4], np.broadcast_to(1.0, (4, 2)):
        assert_solves(A, halosparse.solve(A, b), b)


@pytest.mark.parametrize(
    ("dtype", "precision", "result"),
    [("float32", None, "float32"), ("float32", "f64", "float64"), ("float64", "f32", "float32")],
)
def test_the_precision_follows_the_matrix_unless_it_is_given(dtype, precision, result):
    A, b = poisson(4), noise(16)
    x = halosparse.solve(A.astype(dtype), b, precision=precision)
    assert x.dtype == result
    assert_solves(A, x, b, 1e-5)


@pytest.mark.parametrize(
    ("b", "exception"),
    [
        (np.ones(4, complex), TypeError),
        (np.array(list("1234")), TypeError),
        (np.ma.masked_equal([1, 2, 3, 4], 2), TypeError),
        (sp.csr_array(np.ones((4, 1))), TypeError),
        (None, TypeError),
        (1.0, ValueError),
        (np.ones(5), ValueError),
        (np.ones((1, 4)), ValueError),
        (np.ones((4, 0)), ValueError),
        (np.ones((4, 1, 1)), ValueError),
    ],
)
def test_wrong_vectors_are_refused(b, exception):
    with pytest.raises(exception, match="^b "):
        halosparse.solve(poisson(2), b)
    with pytest.raises(exception, match="^x "):
        halosparse.Matrix(poisson(2)) @ b


def test_a_guess_of_another_shape_is_refused():
    with pytest.raises(ValueError, match="b's shape"):
        halosparse.solve(poisson(2), np.ones((4, 4)), x0=np.ones(4))


def damaged(**arrays):
    A = sp.csr_array(np.eye(2))
    vars(A).update({name: np.array(array) for name, array in arrays.items()})
    return A


@pytest.mark.parametrize(
    ("A", "exception", "phrase"),
    [
        (sp.csr_array(np.eye(2) * 1j), TypeError, "real numbers"),
        (sp.coo_array(np.eye(2) * 1j), TypeError, "real numbers"),
        (np.eye(2), TypeError, "sparse matrix"),
        ("matrix.mtx", TypeError, "sparse matrix"),
        (scattered(2, 3), ValueError, "square"),
        (damaged(indptr=[0, 1, 3]), ValueError, "lengths"),
        (damaged(indptr=[0, 2]), ValueError, "lengths"),
        (damaged(data=[1.0]), ValueError, "lengths"),
        (damaged(indptr=[0, 3, 2]), ValueError, "offsets"),
        (damaged(indices=[0, 2**32 + 1]), ValueError, "outside"),
    ],
    ids=lambda argument: argument if isinstance(argument, str) else "",
)
def test_wrong_matrices_are_refused(A, exception, phrase):
    with pytest.raises(exception, match=phrase):
        halosparse.solve(A, np.ones(2))
