"""The library's context, with the life of all handles that are made on it."""

import ctypes
import json
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from . import _mpi
from ._arrays import Array
from ._library import library
from ._ranks import Ranks


def read_report(function: Callable[..., None], handle: ctypes.c_void_p) -> dict[str, Any]:
    text = ctypes.c_char_p()
    function(handle, ctypes.byref(text))
    return dict(json.loads((text.value or b"").decode(errors="replace")))


def _release(handles: ExitStack) -> None:
    if not library.hsp_python_mpi_has_ended():
        handles.close()


def _finalise(handles: ExitStack, ranks: int) -> None:
    """Ranks collect their garbage at different times, so a finaliser must not wait for others."""
    if ranks == 1:
        _release(handles)
    else:
        message = "a Matrix or Solver on several ranks was not closed, so its memory stays in use"
        warnings.warn(message, ResourceWarning, stacklevel=1)


class Context:
    """Binds the ranks to devices. Closing it destroys its handles, and closes the ranks."""

    def __init__(self, ranks: Ranks) -> None:
        self.ranks = ranks
        self._lock = threading.RLock()
        self._stream: object = None
        self._handles = ExitStack()
        self._handles.callback(ranks.close)
        self._finaliser = weakref.finalize(self, _finalise, self._handles, ranks.size)
        self._finaliser.atexit = False  # a daemon thread may still be solving then

    def open(self, options: bytes) -> None:
        """The options are also the defaults of the matrix and the solver."""
        with self.ranks.fortran_handle() as comm:
            self.handle = self.create(
                library.hsp_context_create_fortran, library.hsp_context_destroy, comm, options
            )
        self._has_host_memory = self.report()["device"] == "cpu"

    def close(self) -> None:
        with self._lock:
            if self._finaliser.detach():
                _release(self._handles)

    def create(
        self, create: Callable[..., None], destroy: Callable[..., None], *arguments: object
    ) -> ctypes.c_void_p:
        """A new handle, which lasts as long as the context."""
        handle = ctypes.c_void_p()
        create(*arguments, ctypes.byref(handle))
        self._handles.callback(destroy, handle)
        return handle

    def report(self) -> dict[str, Any]:
        return read_report(library.hsp_context_report, self.handle)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Gives this thread the sole use of the handles."""
        with self._lock:
            if not self._finaliser.alive:
                raise ValueError("this Matrix or Solver is closed")
            _mpi.require_not_ended()
            yield

    @contextmanager
    def closed_on_failure(self) -> Iterator[None]:
        """For a block whose errors all ranks share. A KeyboardInterrupt is not such an error."""
        try:
            yield
        except Exception:
            self.close()
            raise

    def accept(self, array: Array, dtype: str) -> Array:
        """The array as the library reads it. Later work follows the stream that it comes from."""
        stream = array.stream()
        if stream is not None:
            if array.gpu != library.hsp_context_gpu(self.handle):
                report = self.report()
                raise ValueError(
                    f"an array is on GPU {array.gpu}, but the matrix is on "
                    f"{report['device']}:{report.get('gpu', 0)} ({report['device_reason']})"
                )
            library.hsp_context_set_stream(self.handle, stream[0])
            self._stream = stream  # it must last until it is replaced
        return array.packed(dtype)

    def reaches(self, array: Array) -> bool:
        """Whether the device can work on an accepted array in place."""
        return self._has_host_memory or array.gpu is not None

    @contextmanager
    def device_memory(self, size: int) -> Iterator[ctypes.c_void_p]:
        memory = ctypes.c_void_p()
        library.hsp_alloc(self.handle, size, ctypes.byref(memory))
        try:
            yield memory
        finally:
            library.hsp_free(self.handle, memory)
