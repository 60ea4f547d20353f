"""Products."""

from __future__ import annotations

import copy
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import ArrayLike

from ._arrays import Array
from ._context import Context
from ._library import COLUMNS, ROW_MAJOR, ROWS, library
from ._operator import Operator
from ._options import Option
from ._ranks import Ranks
from ._sparse import Sparse

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


class Matrix:
    """A copy of a sparse matrix on the device, in the format that multiplies it fastest.

    Args:
        A: A sparse matrix of SciPy or CuPy, or a CSR tensor of PyTorch. With `comm`, it holds this
            rank's rows and all columns.
        comm: A communicator of mpi4py. All methods are then collective, and `close` is needed.
        **options: The options of a context or a matrix, such as `device="cpu"` or `expected_k=8`.
    """

    __array_ufunc__ = None  # NumPy must not take it for an element of an array

    def __init__(self, A: Sparse, comm: Intracomm | None = None, **options: Option) -> None:
        self._context = Context(Ranks(comm))
        with self._context.closed_on_failure():
            self._operator = Operator.create(self._context, A, options, ("context", "matrix"))
        # The original and, once it is asked for, its transpose. Both objects share the list.
        self._pair = [self._operator]

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of all ranks together."""
        return self._operator.shape

    @property
    def local_shape(self) -> tuple[int, int]:
        """The lengths of y and of x on this rank, in y = A @ x."""
        return self._operator.local_shape

    @property
    def dtype(self) -> numpy.dtype[Any]:
        """The type of the results, to which vectors are converted."""
        return self._operator.dtype

    @property
    def T(self) -> Matrix:
        """The transpose, which is set up once. It follows `update`, and closes with this matrix."""
        with self._context.in_use():
            if len(self._pair) == 1:
                self._pair.append(self._operator.transpose())
        transposed = copy.copy(self)
        transposed._operator = self._pair[self._operator is self._pair[0]]
        return transposed

    def __matmul__(self, x: ArrayLike) -> Any:
        """A x for x of shape (n,) or (n, k), as the same kind of array.

        With x on a GPU, the product is queued on the caller's current stream.
        """
        context, operator = self._context, self._operator
        with context.in_use():
            with context.ranks.agreement():
                factor = operator.accept_vectors(x, "x", COLUMNS)
                product = factor.empty((self.local_shape[ROWS], *factor.shape[1:]))
            context.ranks.require_same(factor.width, "the number of x's columns")
            self._multiply(factor, product)
        return product.native

    def _multiply(self, x: Array, y: Array) -> None:
        context, k = self._context, x.width
        staged = not context.reaches(x)
        with ExitStack() as stack:
            source, target = x._as_parameter_, y._as_parameter_
            with context.ranks.agreement():
                if staged:
                    source = stack.enter_context(context.device_memory(x.native.nbytes))
                    target = stack.enter_context(context.device_memory(y.native.nbytes))
                    library.hsp_copy(context.handle, source, x, x.native.nbytes)
            library.hsp_spmm(self._operator.handle, ROW_MAJOR, k, 1, source, k, 0, target, k)
            if staged:
                library.hsp_copy(context.handle, y, target, y.native.nbytes)

    def update(self, values: ArrayLike) -> None:
        """Takes new values on the same pattern, as `Solver.update` does."""
        with self._context.in_use():
            self._operator.update(values)

    def report(self) -> dict[str, Any]:
        """The format and its costs, with the device under "context"."""
        with self._context.in_use():
            return self._operator.report() | {"context": self._context.report()}

    def close(self) -> None:
        """Frees the matrix and its transpose. A second call does nothing."""
        self._context.close()

    def __enter__(self) -> Matrix:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
