"""Keyword arguments as the library's option text."""

import difflib
import itertools
import os
from collections.abc import Collection, Mapping
from typing import TypeAlias

import numpy

from ._library import library

Option: TypeAlias = str | float | bool | os.PathLike[str] | None

_NAME, _SCOPE = 0, 1


def _read_scopes() -> dict[str, str]:
    """The scope of each option, by its keyword."""
    describe = library.hsp_option_describe
    options = itertools.takewhile(lambda option: describe(option, _NAME), itertools.count())
    return {
        describe(option, _NAME).decode().replace("-", "_"): describe(option, _SCOPE).decode()
        for option in options
    }


_SCOPES = _read_scopes()
del _SCOPES["guess"]  # it follows from x0


def _quoted(keyword: str, value: Option) -> str:
    if isinstance(value, bool | numpy.bool_):
        return "on" if value else "off"
    text = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    if "\0" in text:
        raise ValueError(f"the value of {keyword} holds a null character")
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def as_text(options: Mapping[str, Option], scopes: Collection[str]) -> bytes:
    """Refuses any option outside these scopes. The library checks the values."""
    known = [keyword for keyword, scope in _SCOPES.items() if scope in scopes]
    pairs = []
    for name, value in options.items():
        keyword = name.replace("-", "_")
        if keyword not in known:
            (nearest,) = difflib.get_close_matches(keyword, known, n=1, cutoff=0)
            raise TypeError(f"{name!r} is not an option of this call; the nearest is {nearest!r}")
        if value is not None:
            pairs.append(f"{keyword.replace('_', '-')}={_quoted(keyword, value)}")
    return os.fsencode(" ".join(pairs))
