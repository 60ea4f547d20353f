"""Sparse products and linear solvers on GPUs or CPUs, for SciPy, CuPy and PyTorch.

>>> x = halosparse.solve(A, b)

`Solver` keeps the set-up for further solves, `Matrix` multiplies, and `halosparse.torch.solve` is
differentiable.
"""

import importlib
from types import ModuleType

from ._errors import Error, NotConverged
from ._library import library as _library
from ._matrix import Matrix
from ._solver import Solver, solve

__all__ = ["Error", "Matrix", "NotConverged", "Solver", "solve"]
__version__: str = _library.hsp_version().decode()


def __getattr__(name: str) -> ModuleType:
    """Imports PyTorch only when `halosparse.torch` is first used."""
    if name != "torch":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(".torch", __name__)
