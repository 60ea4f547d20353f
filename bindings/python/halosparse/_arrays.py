"""The dense arrays of NumPy, CuPy and PyTorch, behind one interface.

CuPy and PyTorch are never imported here: a caller who has their arrays has done that.
"""

import ctypes
import math
import sys
from abc import ABC, abstractmethod
from typing import Any

import numpy

from . import _dlpack


class Array(ABC):
    """One of the caller's arrays, or one of the same kind. ctypes takes it as a pointer."""

    def __init__(self, native: Any) -> None:
        self.native = native
        self.shape: tuple[int, ...] = tuple(native.shape)
        self.dtype = str(native.dtype).removeprefix("torch.")

    @property
    def width(self) -> int:
        """The number of columns. A vector has one."""
        return math.prod(self.shape[1:])

    @property
    def gpu(self) -> int | None:
        """The GPU that holds the elements, or None for the host."""
        return None

    @property
    @abstractmethod
    def is_real(self) -> bool:
        """Whether the elements are floats, integers or booleans."""

    @property
    @abstractmethod
    def _as_parameter_(self) -> ctypes.c_void_p:
        """The address of the first element."""

    @abstractmethod
    def packed(self, dtype: str) -> "Array":
        """The elements in this type, row-major and without gaps. Copies only if they are not."""

    @abstractmethod
    def empty(self, shape: tuple[int, ...]) -> "Array":
        """A new packed array of this type, in the same place."""

    def stream(self) -> tuple[int, object] | None:
        """The caller's current cudaStream_t and the object that owns it, or None on the host."""
        return None


class _NumPy(Array):
    @property
    def is_real(self) -> bool:
        return self.native.dtype.kind in "biuf"

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.native.ctypes.data)

    def packed(self, dtype: str) -> Array:
        return _NumPy(numpy.require(self.native, dtype, ["C_CONTIGUOUS", "ALIGNED"]))

    def empty(self, shape: tuple[int, ...]) -> Array:
        return _NumPy(numpy.empty(shape, self.native.dtype))


class _CuPy(Array):
    @property
    def gpu(self) -> int:
        return int(self.native.device.id)

    @property
    def is_real(self) -> bool:
        return self.native.dtype.kind in "biuf"

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        # -1 asks for no wait, since the library works on the array's own stream.
        with self.native.device:
            return _dlpack.address(self.native.__dlpack__(stream=-1))

    def packed(self, dtype: str) -> Array:
        with self.native.device:
            return _CuPy(self.native.astype(dtype, order="C", copy=False))

    def empty(self, shape: tuple[int, ...]) -> Array:
        with self.native.device:
            return _CuPy(sys.modules["cupy"].empty(shape, self.native.dtype))

    def stream(self) -> tuple[int, object]:
        with self.native.device:
            stream = sys.modules["cupy"].cuda.get_current_stream()
        return stream.ptr, stream


class _Torch(Array):
    @property
    def gpu(self) -> int | None:
        return self.native.device.index if self.native.is_cuda else None

    @property
    def is_real(self) -> bool:
        return not (self.native.is_complex() or self.native.is_quantized)

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return _dlpack.address(sys.modules["torch"].utils.dlpack.to_dlpack(self.native))

    def packed(self, dtype: str) -> Array:
        converted = self.native.detach().to(getattr(sys.modules["torch"], dtype))
        return _Torch(converted.resolve_neg().contiguous())

    def empty(self, shape: tuple[int, ...]) -> Array:
        return _Torch(self.native.new_empty(shape))

    def stream(self) -> tuple[int, object] | None:
        if not self.native.is_cuda:
            return None
        stream = sys.modules["torch"].cuda.current_stream(self.native.device)
        return stream.cuda_stream, stream


def is_instance(given: object, module: str, name: str) -> bool:
    """Whether it is of a class from a module that need not be installed."""
    return isinstance(given, getattr(sys.modules.get(module), name, ()))


def _wrap_tensor(tensor: Any, name: str) -> Array:
    torch = sys.modules["torch"]
    if tensor.layout != torch.strided or tensor.device.type not in ("cpu", "cuda"):
        raise TypeError(f"{name} must be dense, and on the CPU or a CUDA device")
    if tensor.requires_grad and torch.is_grad_enabled():
        raise TypeError(f"{name} requires a gradient; use halosparse.torch.solve, or detach it")
    return _Torch(tensor)


def wrap(given: Any, name: str) -> Array:
    """Refuses all but real numbers. What is neither CuPy's nor PyTorch's goes through NumPy."""
    if is_instance(given, "torch", "Tensor"):
        array = _wrap_tensor(given, name)
    elif is_instance(given, "cupy", "ndarray"):
        array = _CuPy(given)
    elif numpy.ma.is_masked(given):
        raise TypeError(f"{name} has masked elements; fill them first")
    else:
        array = _NumPy(numpy.asarray(given))
    if not array.is_real:
        raise TypeError(
            f"{name} must be a dense array of real numbers, "
            f"not {type(given).__name__} of {array.dtype}"
        )
    return array
