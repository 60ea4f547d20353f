"""Bends a beam under its own weight. It needs scikit-fem, which assembles the system."""

from typing import Any

import numpy as np
import skfem
from skfem.models.elasticity import lame_parameters, linear_elasticity

import halosparse

LENGTH = 5


def assemble(cells: int) -> tuple[Any, Any, Any]:
    """The matrix, the load and the places of the free nodes, with so many cells across."""
    across = np.linspace(0, 1, cells + 1)
    mesh = skfem.MeshTet.init_tensor(np.linspace(0, LENGTH, LENGTH * cells + 1), across, across)
    basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementTetP1()), intorder=1)
    stiffness = linear_elasticity(*lame_parameters(1e4, 0.3)).assemble(basis)
    weight = skfem.LinearForm(lambda v, _: -v[2]).assemble(basis)
    clamped = basis.get_dofs(lambda x: x[0] == 0)
    A, b, _, free = skfem.condense(stiffness, weight, D=clamped)
    return A, b, basis.doflocs[:, free[::3]].T  # a node's three displacements are adjacent


def main() -> None:
    A, b, coordinates = assemble(12)
    with halosparse.Solver(A, coordinates=coordinates) as solver:
        displacements = solver.solve(b).reshape(-1, 3)
        report = solver.report()
    print(f"{len(b)} unknowns took", end=" ")
    print("{iterations} iterations of {method} with {precond}.".format_map(report))
    print(f"The tip sinks by {-displacements[:, 2].min():.4f}.")


if __name__ == "__main__":
    main()
