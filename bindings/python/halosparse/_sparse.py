"""The caller's sparse matrix as CSR arrays. The library sorts the rows and sums duplicates."""

import sys
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Protocol

import numpy
import scipy.sparse

from ._arrays import Array, is_instance, wrap


class Sparse(Protocol):
    """A sparse matrix or array of SciPy or CuPy, or a CSR tensor of PyTorch."""

    @property
    def shape(self) -> tuple[int, ...]: ...


@dataclass(frozen=True)
class ValueOrder:
    """How an array like the caller's A.data becomes the values of the CSR arrays."""

    shape: tuple[int, ...] | None  # of A.data, unless the format has no value per entry
    sources: Array | None = None  # each CSR entry's place in A.data, unless it is the same

    def arrange(self, given: Any) -> Array:
        if self.shape is None:
            raise TypeError("new values need a matrix that was given as CSR, CSC, COO or BSR")
        values = wrap(given, "values")
        if values.shape != self.shape:
            raise ValueError(f"values must have the shape {self.shape}, not {values.shape}")
        if self.sources is None:
            return values
        if values.gpu != self.sources.gpu:
            raise ValueError("unless A was given as CSR, values must be on the device that it was")
        flat = values.packed("float64").native.reshape(-1)
        return wrap(flat[self.sources.native], "values")


@dataclass(frozen=True)
class Csr:
    shape: tuple[int, ...]
    offsets: Array
    columns: Array
    values: Array
    order: ValueOrder

    @property
    def has_wide_indices(self) -> bool:
        return {self.offsets.dtype, self.columns.dtype} != {"int32"}


def _checked(shape: Any, offsets: Any, columns: Any, values: Any, order: ValueOrder) -> Csr:
    """The library checks what the arrays hold, but cannot know their lengths."""
    csr = Csr(tuple(shape), wrap(offsets, "A"), wrap(columns, "A"), wrap(values, "A"), order)
    if csr.offsets.shape != (shape[0] + 1,) or not (
        csr.columns.shape == csr.values.shape == (int(offsets[-1]),)
    ):
        raise ValueError("the lengths of A's offsets, columns and values do not fit together")
    return csr


def _from_torch(A: Any) -> Csr:
    if A.layout != sys.modules["torch"].sparse_csr:
        raise TypeError(f"A has the layout {A.layout}; convert it with to_sparse_csr()")
    values = A.values()
    return _checked(A.shape, A.crow_indices(), A.col_indices(), values, ValueOrder(values.shape))


def _from_scipy_or_cupy(A: Any, arrays: ModuleType, sparse: ModuleType) -> Csr:
    if A.format == "csr":
        return _checked(A.shape, A.indptr, A.indices, A.data, ValueOrder(A.data.shape))
    # tocoo keeps the order of A.data, whereas tocsr would sum duplicates. So give each entry a
    # column of its own, and let tocsr sort those by row.
    entries = A.tocoo()
    count = entries.data.size
    places = (entries.row, arrays.arange(count))
    shape = (A.shape[0], max(count, 1))
    by_row = sparse.coo_matrix((arrays.ones(count, "float32"), places), shape=shape).tocsr()
    sources = by_row.indices
    data_shape = A.data.shape if A.format in ("csc", "coo", "bsr") else None
    order = ValueOrder(data_shape, wrap(sources, "A"))
    return _checked(A.shape, by_row.indptr, entries.col[sources], entries.data[sources], order)


def as_csr(A: Any) -> Csr:
    """Shares the arrays of a CSR matrix, and changes none."""
    if len(getattr(A, "shape", ())) != 2:
        raise TypeError("A must be a sparse matrix with two dimensions")
    if is_instance(A, "torch", "Tensor"):
        return _from_torch(A)
    if scipy.sparse.issparse(A):
        return _from_scipy_or_cupy(A, numpy, scipy.sparse)
    cupy_sparse = sys.modules.get("cupyx.scipy.sparse")
    if cupy_sparse is not None and cupy_sparse.issparse(A):
        with A.data.device:
            return _from_scipy_or_cupy(A, sys.modules["cupy"], cupy_sparse)
    raise TypeError(
        f"A must be a sparse matrix of SciPy or CuPy, or a CSR tensor, not {type(A).__name__}"
    )
