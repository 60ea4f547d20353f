"""A solve that PyTorch can differentiate.

If x = A^-1 b and a loss has the gradient g in x, its gradient in b is the adjoint y = A^-T g, and
that in the entry (i, j) of A is -y[i] x[j].
"""

from typing import Any

import torch
from numpy.typing import ArrayLike

from ._options import Option
from ._solver import Solver

__all__ = ["solve"]


def _positions(A: torch.Tensor) -> torch.Tensor:
    """The row and the column of each value, in the shape (2, entries)."""
    rows = torch.repeat_interleave(A.crow_indices().diff())
    return torch.stack([rows, A.col_indices()]).long()


def _summed(positions: torch.Tensor, values: torch.Tensor, A: torch.Tensor) -> torch.Tensor:
    """A COO tensor in A's shape."""
    return torch.sparse_coo_tensor(positions, values, A.shape, check_invariants=False).coalesce()


def _is_symmetric(A: torch.Tensor) -> bool:
    """Allows for the rounding of an assembly, by the smaller diagonal entry of each pair."""
    positions, values = _positions(A), A.values().double()
    both = torch.cat([positions, positions.flip(0)], dim=1)
    skew = _summed(both, torch.cat([values, -values]), A)
    rows, columns = positions
    diagonal = values.new_zeros(A.shape[0]).index_add(0, rows, values * (rows == columns)).abs()
    rounding = torch.finfo(torch.float32 if A.dtype == torch.float32 else torch.float64).eps
    return bool((skew.values().abs() <= 8 * rounding * diagonal[skew.indices()].amin(0)).all())


def _with_values(A: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    return torch.sparse_csr_tensor(
        A.crow_indices(), A.col_indices(), values, A.shape, check_invariants=False
    )


class _Solve(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        values: torch.Tensor,
        b: torch.Tensor,
        pattern: torch.Tensor,
        settings: dict[str, Any],
    ) -> torch.Tensor:
        A = _with_values(pattern, values)
        solver = Solver(A, **settings)
        x = solver.solve(b)
        context.save_for_backward(values, x, pattern)
        context.settings = settings
        reusable = any(context.needs_input_grad) and _is_symmetric(A)
        context.transposed_solver = solver if reusable else None
        return x

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        values, x, pattern = context.saved_tensors
        positions = _positions(pattern)
        if context.transposed_solver is None:
            transposed = _summed(positions.flip(0), values, pattern).to_sparse_csr()
            context.transposed_solver = Solver(transposed, **context.settings)
        adjoint = context.transposed_solver.solve(gradient)
        in_values = None
        if context.needs_input_grad[0]:
            rows, columns = positions.to(x.device)
            products = adjoint[rows] * x[columns]
            in_values = -(products if x.ndim == 1 else products.sum(1)).to(values.device)
        return in_values, adjoint, None, None


def solve(
    A: torch.Tensor,
    b: torch.Tensor,
    *,
    values: torch.Tensor | None = None,
    coordinates: ArrayLike | None = None,
    **options: Option,
) -> torch.Tensor:
    """Returns the x with A x = b, which is once differentiable in b and in A's values.

    The backward pass solves with the transpose. It reuses the set-up if A is symmetric.

    Args:
        A: A square CSR tensor. Its gradient has the same pattern.
        b: One right-hand side of shape (n,), or several of shape (n, k).
        values: Takes the place of `A.values()`, so that A gives only the pattern. Use it for
            values that are computed: PyTorch's own gradient of `sparse_csr_tensor` is dense.
        coordinates: As for `halosparse.Solver`.
        **options: Likewise. They hold for both passes.

    Raises:
        NotConverged: The solve of either pass did not reach the tolerance.
    """
    if not isinstance(A, torch.Tensor) or A.layout != torch.sparse_csr:
        raise TypeError("A must be a CSR tensor")
    if not isinstance(b, torch.Tensor):
        raise TypeError(f"b must be a tensor, not {type(b).__name__}")
    settings = dict(comm=None, coordinates=coordinates, **options)
    return _Solve.apply(A.values() if values is None else values, b, A.detach(), settings)
