"""Linear systems."""

from __future__ import annotations

import ctypes
import importlib
import threading
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import ArrayLike, NDArray

from ._arrays import Array, is_instance, wrap
from ._context import Context, read_report
from ._errors import NotConverged
from ._library import ROW_MAJOR, ROWS, library
from ._operator import Operator
from ._options import Option
from ._ranks import Ranks
from ._sparse import Sparse

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


class Solver:
    """Solves A x = b for one b after another, with one set-up.

    Args:
        A: A square sparse matrix of SciPy or CuPy, or a CSR tensor of PyTorch. It is copied. With
            `comm`, it holds this rank's rows and all columns.
        comm: A communicator of mpi4py. All methods are then collective, and `close` is needed.
        coordinates: The places of this rank's nodes, of shape (nodes, dimensions), from which
            multigrid takes the rigid-body modes of a solid. The unknowns of a node are adjacent.
        **options: The options of a context, a matrix or a solver, such as `rtol=1e-10`,
            `precond="amg"` or `max_iterations=100`.
    """

    def __init__(
        self,
        A: Sparse,
        comm: Intracomm | None = None,
        coordinates: ArrayLike | None = None,
        **options: Option,
    ) -> None:
        self._context = context = Context(Ranks(comm))
        with context.closed_on_failure():
            self._operator = Operator.create(context, A, options, ("context", "matrix", "solver"))
            self._set_coordinates(coordinates)
            self._handle = context.create(
                library.hsp_solver_create, library.hsp_solver_destroy, self._operator.handle, None
            )
        self._is_from_cupy = is_instance(getattr(A, "data", None), "cupy", "ndarray")

    def _set_coordinates(self, coordinates: ArrayLike | None) -> None:
        ranks = self._context.ranks
        ranks.require_same(coordinates is not None, "whether they give coordinates")
        if coordinates is None:
            return
        with ranks.agreement():
            table = self._context.accept(wrap(coordinates, "coordinates"), "float64")
            if len(table.shape) != 2 or not 1 <= table.width <= 3:
                raise ValueError(
                    f"coordinates must have a row per node and 1 to 3 columns, not {table.shape}"
                )
        nodes, dimensions = table.shape
        library.hsp_matrix_set_coordinates(self._operator.handle, dimensions, nodes, table)

    def solve(self, b: ArrayLike, x0: ArrayLike | None = None) -> Any:
        """Returns x, as the same kind of array as b and in its shape.

        Args:
            b: One right-hand side of shape (n,), or several of shape (n, k).
            x0: A guess of the same shape, in place of zero. It is not changed.

        Raises:
            NotConverged: The tolerance was not reached. It holds the reason and the best x.
        """
        context = self._context
        with context.in_use():
            with context.ranks.agreement():
                right = self._operator.accept_vectors(b, "b", ROWS)
                x = right.empty(right.shape)
                if x0 is not None:
                    self._copy_guess(x0, x)
            context.ranks.require_same(x0 is not None, "whether they give x0")
            guess = b"guess=zero" if x0 is None else b"guess=given"
            library.hsp_solver_set_options(self._handle, guess)
            self._run(right, x)
        return x.native

    def _copy_guess(self, x0: ArrayLike, x: Array) -> None:
        guess = self._operator.accept_vectors(x0, "x0", ROWS)
        if guess.shape != x.shape:
            raise ValueError(f"x0 must have b's shape {x.shape}, not {guess.shape}")
        if type(guess) is not type(x) or guess.gpu != x.gpu:
            raise TypeError("x0 must be the same kind of array as b, on the same device")
        x.native[...] = guess.native

    def _run(self, b: Array, x: Array) -> None:
        hears_signals = threading.current_thread() is threading.main_thread()
        run = library.hsp_python_solve_interruptibly if hears_signals else library.hsp_solve_many
        k = b.width
        try:
            run(self._handle, ROW_MAJOR, k, b, k, x, k)
        except NotConverged as error:
            error.reason = library.hsp_solver_reason(self._handle).decode()
            error.iterations = library.hsp_solver_iterations(self._handle)
            error.residual = library.hsp_solver_residual(self._handle)
            error.x = x.native
            raise

    def update(self, values: ArrayLike) -> None:
        """Takes new values on the same pattern. The next solve adapts the preconditioner.

        Args:
            values: A replacement for `A.data`, or for `A.values()` of a tensor, in the shape and
                the order that it had when the solver was made. Duplicates keep their own places.
                A must have been CSR, CSC, COO or BSR.
        """
        with self._context.in_use():
            self._operator.update(values)

    def aspreconditioner(self) -> Any:
        """The preconditioner alone, as a LinearOperator for the M of another Krylov method.

        It is CuPy's if A was, and otherwise SciPy's. It acts on this rank's part of a vector.
        """
        package = "cupyx.scipy" if self._is_from_cupy else "scipy"
        linalg = importlib.import_module(f"{package}.sparse.linalg")
        operator = self._operator
        return linalg.LinearOperator(
            operator.local_shape, matvec=self._precondition, dtype=operator.dtype
        )

    def _precondition(self, r: ArrayLike) -> Any:
        with self._context.in_use():
            with self._context.ranks.agreement():
                residual = self._operator.accept_vectors(r, "r", ROWS)
                z = residual.empty(residual.shape)
            library.hsp_solver_precondition(self._handle, residual, z)
        return z.native

    def report(self) -> dict[str, Any]:
        """The last solve: "method", "precond", "iterations", "residual", "reason" and more.

        The format is under "matrix", and the device under "context".
        """
        with self._context.in_use():
            below = {"matrix": self._operator.report(), "context": self._context.report()}
            return read_report(library.hsp_solver_report, self._handle) | below

    def history(self, column: int = 0) -> NDArray[numpy.float64]:
        """The residual's norm at each iteration of the last solve. It needs `history=True`."""
        count, norms = ctypes.c_int64(), ctypes.POINTER(ctypes.c_double)()
        with self._context.in_use():
            library.hsp_solver_history(
                self._handle, column, ctypes.byref(count), ctypes.byref(norms)
            )
            return numpy.array(norms[: count.value])

    def close(self) -> None:
        """Frees the solver and its matrix. A second call does nothing."""
        self._context.close()

    def __enter__(self) -> Solver:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def solve(
    A: Sparse,
    b: ArrayLike,
    comm: Intracomm | None = None,
    coordinates: ArrayLike | None = None,
    *,
    x0: ArrayLike | None = None,
    **options: Option,
) -> Any:
    """Returns the x with A x = b, as the same kind of array as b.

    The arguments are those of `Solver` and of `Solver.solve`.

    Raises:
        NotConverged: The tolerance was not reached. It holds the reason and the best x.
    """
    with Solver(A, comm, coordinates, **options) as solver:
        return solver.solve(b, x0)
