"""The exceptions that are not Python's own."""

from typing import Any


class Error(RuntimeError):
    """The library lacks or declines what was asked for, or the GPU or the network failed."""


class NotConverged(Error):
    """A solve ran, and did not reach its tolerance. The message says what to try."""

    reason: str
    """Why it stopped, such as "iteration-limit", "stagnated" or "singular"."""
    iterations: int
    residual: float
    """The 2-norm of b - A x, relative to that of b."""
    x: Any
    """The best solution that was found."""
