"""The library's matrix: what Matrix and Solver have in common."""

from __future__ import annotations

import ctypes
from collections.abc import Collection, Mapping
from typing import Any

import numpy

from . import _options
from ._arrays import Array, wrap
from ._context import Context, read_report
from ._library import COLUMNS, ROWS, library
from ._options import Option
from ._sparse import Csr, Sparse, ValueOrder, as_csr


def _share_of_columns(context: Context, csr: Csr) -> int:
    """A square matrix divides its columns like its rows, and any other evenly."""
    ranks = context.ranks
    rows, columns = csr.shape
    ranks.require_same(columns, "the number of A's columns, which must be the global one")
    if sum(ranks.gather(rows)) == columns:
        return rows
    return columns // ranks.size + (ranks.rank < columns % ranks.size)


class Operator:
    """A matrix handle with its sizes. All methods are collective, unless noted."""

    def __init__(self, context: Context, handle: ctypes.c_void_p, order: ValueOrder | None) -> None:
        self.context = context
        self.handle = handle
        self._order = order  # None in a transpose
        self.shape, self.local_shape = (
            (int(size(handle, ROWS)), int(size(handle, COLUMNS)))
            for size in (library.hsp_matrix_global_size, library.hsp_matrix_local_size)
        )
        self.dtype = numpy.dtype(f"f{library.hsp_matrix_element_size(handle)}")

    @classmethod
    def create(
        cls, context: Context, A: Sparse, options: Mapping[str, Option], scopes: Collection[str]
    ) -> Operator:
        """Opens the context too, since the matrix decides on the GPU and the precision."""
        ranks = context.ranks
        with ranks.agreement():
            csr = as_csr(A)
            given = _options.as_text(options, scopes)
        local_columns = _share_of_columns(context, csr)
        index_bits = max(ranks.gather(64 if csr.has_wide_indices else 32))
        value_bits = max(ranks.gather(32 if csr.values.dtype == "float32" else 64))
        defaults: dict[str, Option] = {"precision": f"f{value_bits}", "gpu": csr.values.gpu}
        context.open(_options.as_text(defaults, scopes) + b" " + given)
        with ranks.agreement():
            offsets = context.accept(csr.offsets, f"int{index_bits}")
            columns = context.accept(csr.columns, f"int{index_bits}")
            values = context.accept(csr.values, f"float{value_bits}")
        handle = context.create(
            library.hsp_matrix_from_csr,
            library.hsp_matrix_destroy,
            *(context.handle, csr.shape[0], local_columns, offsets, columns, values),
            f"index-bits={index_bits} value-bits={value_bits}".encode(),
        )
        return cls(context, handle, csr.order)

    def transpose(self) -> Operator:
        create, destroy = library.hsp_matrix_transpose, library.hsp_matrix_destroy
        return Operator(self.context, self.context.create(create, destroy, self.handle), None)

    def update(self, values: object) -> None:
        with self.context.ranks.agreement():
            if self._order is None:
                raise TypeError("a transpose follows its original; give new values to that")
            arranged = self.context.accept(self._order.arrange(values), "float64")
        library.hsp_matrix_set_values(self.handle, arranged)
        library.hsp_context_wait(self.context.handle)

    def accept_vectors(self, given: object, name: str, axis: int) -> Array:
        """One vector along this axis, or several as columns. It is not collective."""
        array = wrap(given, name)
        n = self.local_shape[axis]
        if array.shape[:1] != (n,) or len(array.shape) > 2 or array.width == 0:
            raise ValueError(f"{name} must have the shape ({n},) or ({n}, k), not {array.shape}")
        return self.context.accept(array, self.dtype.name)

    def report(self) -> dict[str, Any]:
        return read_report(library.hsp_matrix_report, self.handle)
