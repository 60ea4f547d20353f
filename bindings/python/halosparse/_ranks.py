"""The processes that share a matrix, and how they fail together."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, TypeVar

from . import _mpi
from ._errors import Error

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

Item = TypeVar("Item")


def _check_communicator(comm: object) -> None:
    if not hasattr(comm, "py2f"):
        raise TypeError(f"comm must be a communicator of mpi4py, not {type(comm).__name__}")
    from mpi4py import MPI

    _mpi.require_same_library(MPI.Get_library_version())
    _mpi.require_not_ended()
    if not isinstance(comm, MPI.Intracomm) or not comm:
        raise TypeError("comm must be an intracommunicator, and not null")


class Ranks:
    """The ranks of a communicator, or with None this process alone. All methods are collective."""

    def __init__(self, comm: Intracomm | None) -> None:
        if comm is not None:
            _check_communicator(comm)
        self.rank = 0 if comm is None else comm.rank
        self.size = 1 if comm is None else comm.size
        self._comm = comm.Dup() if comm is not None and self.size > 1 else None

    def close(self) -> None:
        if self._comm is not None:
            self._comm.Free()

    def fortran_handle(self) -> AbstractContextManager[int]:
        return _mpi.comm_self() if self._comm is None else nullcontext(self._comm.py2f())

    def gather(self, item: Item) -> list[Item]:
        return [item] if self._comm is None else self._comm.allgather(item)

    def require_same(self, item: object, what: str) -> None:
        items = self.gather(item)
        if any(other != item for other in items):
            raise ValueError(f"the ranks differ in {what}: {items}")

    @contextmanager
    def agreement(self) -> Iterator[None]:
        """If the block raises on any rank, all raise the error of the first such rank.

        So no rank goes on to a collective call alone. The block itself must make none.
        """
        failure = None
        try:
            yield
        except Exception as error:
            if self.size == 1:
                raise
            failure = error
        for rank, report in enumerate(self.gather(_summary(failure))):
            if report is not None:
                exception, message = report
                raise exception(f"rank {rank}: {message}") from failure


def _summary(error: Exception | None) -> tuple[type[Exception], str] | None:
    """What can be sent to another rank, whichever library the error comes from."""
    if error is None:
        return None
    families = (TypeError, ValueError, MemoryError)
    return next((family for family in families if isinstance(error, family)), Error), str(error)
