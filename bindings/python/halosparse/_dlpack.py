"""Where the elements of an array lie, by DLPack."""

import ctypes


class _Tensor(ctypes.Structure):
    """DLTensor, with which the contents of a capsule begin."""

    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("dtype", ctypes.c_uint32),
        ("shape", ctypes.c_void_p),
        ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
    )


_prototype = ctypes.PYFUNCTYPE(ctypes.POINTER(_Tensor), ctypes.py_object, ctypes.c_char_p)
_contents = _prototype(("PyCapsule_GetPointer", ctypes.pythonapi))


def address(capsule: object) -> ctypes.c_void_p:
    """That of the first element. It holds for as long as the exported array lives."""
    tensor = _contents(capsule, b"dltensor").contents
    return ctypes.c_void_p(tensor.data + tensor.byte_offset)
