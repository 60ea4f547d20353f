"""The C functions. ctypes releases the GIL during each call."""

import ctypes
from ctypes import c_bool, c_char_p, c_double, c_int, c_int64, c_size_t
from ctypes import c_void_p as pointer
from pathlib import Path
from typing import Any

from ._errors import Error, NotConverged

ROWS, COLUMNS = 0, 1
ROW_MAJOR = 0

library = ctypes.CDLL(str(Path(__file__).parent / "lib/libhsp_python.so"))


def status(code: int) -> None:
    """As a function's result type, turns an hsp_status into its exception."""
    if code != 0:
        exception = {1: NotConverged, 2: ValueError, 5: MemoryError}.get(code, Error)
        raise exception(library.hsp_last_error().decode(errors="replace"))


_SOLVE = (status, pointer, c_int, c_int, pointer, c_int64, pointer, c_int64)

# The result's type, and then those of the arguments.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "hsp_last_error": (c_char_p,),
    "hsp_version": (c_char_p,),
    "hsp_option_describe": (c_char_p, c_int, c_int),
    "hsp_context_create_fortran": (status, c_int, c_char_p, pointer),
    "hsp_context_gpu": (c_int, pointer),
    "hsp_context_destroy": (None, pointer),
    "hsp_context_set_stream": (status, pointer, pointer),
    "hsp_context_wait": (status, pointer),
    "hsp_context_report": (status, pointer, pointer),
    "hsp_alloc": (status, pointer, c_size_t, pointer),
    "hsp_free": (None, pointer, pointer),
    "hsp_copy": (status, pointer, pointer, pointer, c_size_t),
    "hsp_matrix_from_csr": (status, pointer, c_int64, c_int64, *[pointer] * 3, c_char_p, pointer),
    "hsp_matrix_transpose": (status, pointer, pointer),
    "hsp_matrix_destroy": (None, pointer),
    "hsp_matrix_report": (status, pointer, pointer),
    "hsp_matrix_global_size": (c_int64, pointer, c_int),
    "hsp_matrix_local_size": (c_int64, pointer, c_int),
    "hsp_matrix_element_size": (c_size_t, pointer),
    "hsp_matrix_set_values": (status, pointer, pointer),
    "hsp_matrix_set_coordinates": (status, pointer, c_int, c_int64, pointer),
    "hsp_spmm": (status, pointer, c_int, c_int, *(c_double, pointer, c_int64) * 2),
    "hsp_solver_create": (status, pointer, c_char_p, pointer),
    "hsp_solver_destroy": (None, pointer),
    "hsp_solver_set_options": (status, pointer, c_char_p),
    "hsp_solver_precondition": (status, pointer, pointer, pointer),
    "hsp_solve_many": _SOLVE,
    "hsp_solver_iterations": (c_int64, pointer),
    "hsp_solver_residual": (c_double, pointer),
    "hsp_solver_reason": (c_char_p, pointer),
    "hsp_solver_history": (status, pointer, c_int, pointer, pointer),
    "hsp_solver_report": (status, pointer, pointer),
    "hsp_python_solve_interruptibly": _SOLVE,
    "hsp_python_mpi_has_started": (c_bool,),
    "hsp_python_mpi_has_ended": (c_bool,),
    "hsp_python_start_mpi": (None,),
    "hsp_python_comm_self": (c_int,),
    "MPI_Get_library_version": (c_int, c_char_p, pointer),
}

for _name, _types in PROTOTYPES.items():
    _function = getattr(library, _name)
    _function.restype, *_function.argtypes = _types
