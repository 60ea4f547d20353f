"""Starting MPI, and telling whether mpi4py uses the same one."""

import ctypes
import itertools
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ._errors import Error
from ._library import library

_RANK_VARIABLES = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "ALPS_APP_PE", "SLURM_STEP_ID"}
# Alone, Open MPI need neither start a daemon nor search for networks.
_SETTINGS_FOR_ONE_PROCESS = {
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_orte_create_session_dirs": "0",
    "OMPI_MCA_pml": "ob1",
}
_LONGEST_VERSION = 8192  # MPICH's limit, which is above Open MPI's

_self_lock = threading.Lock()


def _variables() -> set[bytes]:
    """The names in the environment. os.environ does not see those that C has set."""
    environ = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
    entries = (environ[index] for index in itertools.count())
    return {entry.partition(b"=")[0] for entry in itertools.takewhile(bool, entries)}


def _start_alone() -> None:
    """Leaves no variable behind, since Open MPI's would break the MPI programs that we start."""
    before = _variables()
    for name, value in _SETTINGS_FOR_ONE_PROCESS.items():
        os.putenv(name, os.environ.get(name, value))
    library.hsp_python_start_mpi()
    for added in _variables() - before:
        os.unsetenv(added)


def require_not_ended() -> None:
    if library.hsp_python_mpi_has_ended():
        raise Error("MPI has been finalised, and HaloSparse cannot work without it")


@contextmanager
def comm_self() -> Iterator[int]:
    """Lends the Fortran handle of MPI_COMM_SELF to one thread, and starts MPI if nobody has."""
    with _self_lock:
        require_not_ended()
        if not library.hsp_python_mpi_has_started():
            if _RANK_VARIABLES.isdisjoint(os.environ):
                _start_alone()
            else:
                library.hsp_python_start_mpi()
        yield library.hsp_python_comm_self()


def require_same_library(version_of_mpi4py: str) -> None:
    """One MPI would misread the communicators of another."""
    text = ctypes.create_string_buffer(_LONGEST_VERSION)
    library.MPI_Get_library_version(text, ctypes.byref(ctypes.c_int()))
    ours, theirs = text.value.decode(), version_of_mpi4py.rstrip("\0")
    if ours != theirs:
        raise Error(
            f"mpi4py uses {theirs.splitlines()[0]!r} and HaloSparse {ours.splitlines()[0]!r}; "
            "build both with the same MPI"
        )
