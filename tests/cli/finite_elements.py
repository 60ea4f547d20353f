"""Finite-element systems on the unit square or cube, and three ways to impose boundary values.

In the subscripts of einsum, c is a cell, q a quadrature point, k a corner of a cell, i and j are
basis functions, and d is a direction.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse


class Mesh:
    """`cuts` squares or cubes along each axis, each split into simplices around a diagonal.

    The diagonals point towards the centre, so that every simplex has a corner inside the domain.
    Without that, Taylor-Hood elements may leave some pressures undetermined.
    """

    def __init__(self, dimensions, cuts):
        self.dimensions, self.cuts = dimensions, cuts
        boxes = grid(dimensions, cuts)[:, None, :]
        # A simplex is a walk between opposite corners of a box, with one step along each axis.
        steps = np.tri(dimensions + 1, dimensions, -1, dtype=int)
        walks = [steps[:, order] for order in itertools.permutations(range(dimensions))]
        mirrored = boxes >= cuts // 2
        self.corners = np.concatenate([boxes + np.where(mirrored, 1 - w, w) for w in walks])

        # The linear basis functions of a cell, at the points of a rule that is exact for degree 2.
        low = (1 - 1 / math.sqrt(dimensions + 2)) / (dimensions + 1)
        self.hats = low + (1 - low * (dimensions + 1)) * np.eye(dimensions + 1)
        self.weight = 1 / len(self.corners) / len(self.hats)
        places = self.corners / cuts
        self.points = np.einsum("qk,ckd->cqd", self.hats, places)
        inverses = np.linalg.inv(np.insert(places, 0, 1, axis=2))
        self.hat_gradients = inverses[:, 1:, :].transpose(0, 2, 1)

    def integral(self, subscripts, *factors):
        return self.weight * np.einsum(subscripts, *factors)


class Space:
    """Continuous polynomials of degree 1 or 2. Their nodes form a grid."""

    def __init__(self, mesh, degree):
        hats = mesh.hats
        gradients = np.repeat(mesh.hat_gradients[:, None], len(hats), axis=1)
        if degree == 1:
            nodes, self.values, self.gradients = mesh.corners, hats, gradients
        else:
            # A node lies midway between corners a and b. If they are the same, it is that corner.
            a, b = np.triu_indices(mesh.dimensions + 1)
            nodes = mesh.corners[:, a] + mesh.corners[:, b]
            scale, shift = np.where(a == b, 2, 4), np.where(a == b, 0.5, 0)
            first, second = scale * hats[:, a], hats[:, b] - shift
            self.values = first * second
            self.gradients = (
                first[..., None] * gradients[:, :, b]
                + (scale * second)[..., None] * gradients[:, :, a]
            )
        side = degree * mesh.cuts + 1
        self.places = grid(mesh.dimensions, side) / (side - 1)
        self.size = len(self.places)
        self.cell_nodes = nodes @ side ** np.arange(mesh.dimensions)[::-1]
        self.on_boundary = np.isin(self.places, (0, 1)).any(axis=1)


def grid(dimensions, side):
    return np.indices([side] * dimensions).reshape(dimensions, -1).T


def assemble_matrix(blocks, row_space, column_space):
    rows, columns = np.broadcast_arrays(
        row_space.cell_nodes[:, :, None], column_space.cell_nodes[:, None, :]
    )
    shape = row_space.size, column_space.size
    return sparse.csr_matrix((blocks.ravel(), (rows.ravel(), columns.ravel())), shape)


def assemble_vector(parts, space):
    return np.bincount(space.cell_nodes.ravel(), parts.ravel())


@dataclass
class Problem:
    """A x = b, but for the unknowns that are `fixed`. `values` has theirs, and zeros elsewhere."""

    A: sparse.csr_matrix
    b: np.ndarray
    fixed: np.ndarray
    values: np.ndarray


def boundary_values(places, phase=0):
    return 1 + np.sin(phase + places @ [2, 3, 5][: places.shape[1]]) / 2


def stokes(dimensions, cuts):
    """-Δu + ∇p = f and ∇·u = 0, with quadratic velocities and linear pressures (Taylor-Hood).

    The side x = 1 is open, which lets any inflow leave and fixes the level of the pressure.
    """
    mesh = Mesh(dimensions, cuts)
    u, p = Space(mesh, 2), Space(mesh, 1)
    laplacian = assemble_matrix(mesh.integral("cqid,cqjd->cij", u.gradients, u.gradients), u, u)
    derivatives = mesh.integral("qi,cqjd->dcij", p.values, u.gradients)
    B = -sparse.hstack([assemble_matrix(blocks, p, u) for blocks in derivatives])
    A = sparse.bmat([[sparse.block_diag([laplacian] * dimensions), B.T], [B, None]], "csr")

    b = np.zeros(A.shape[0])
    force_along_x = np.sin(3 * mesh.points[..., 1])
    b[: u.size] = assemble_vector(mesh.integral("cq,qi->ci", force_along_x, u.values), u)

    walls = (u.places[:, 0] == 0) | np.isin(u.places[:, 1:], (0, 1)).any(axis=1)
    fixed = np.concatenate([walls] * dimensions + [np.zeros(p.size, bool)])
    velocities = [boundary_values(u.places, phase) for phase in range(dimensions)]
    return Problem(A, b, fixed, fixed * np.concatenate([*velocities, np.zeros(p.size)]))


def convection_diffusion(dimensions, cuts):
    """-1e-4 Δu + w·∇u = 1, with linear elements and streamline upwinding (SUPG).

    The wind w turns around the centre. In three dimensions it also rises.
    """
    mesh = Mesh(dimensions, cuts)
    u = Space(mesh, 1)
    x, y = mesh.points[..., 0], mesh.points[..., 1]
    wind = np.stack([2 * y - 1, 1 - 2 * x, np.full_like(x, 0.3)][:dimensions], axis=-1)
    along_wind = np.einsum("cqd,cqid->cqi", wind, u.gradients)
    upwinded = u.values + along_wind / (2 * cuts)
    diffusion = 1e-4 * mesh.integral("cqid,cqjd->cij", u.gradients, u.gradients)
    convection = mesh.integral("cqi,cqj->cij", upwinded, along_wind)
    A = assemble_matrix(diffusion + convection, u, u)
    b = assemble_vector(mesh.integral("cqi->ci", upwinded), u)
    return Problem(A, b, u.on_boundary, u.on_boundary * boundary_values(u.places))


# Each of these returns A and b with the boundary values imposed, and which unknowns x then has.


def condensed(problem):
    """The fixed unknowns are removed, and their columns go to the right-hand side."""
    free = ~problem.fixed
    return problem.A[free][:, free], (problem.b - problem.A @ problem.values)[free], free


def identity_rows(problem):
    """Their rows become those of the identity. The columns stay, so that symmetry is lost."""
    ones = problem.fixed.astype(float)
    A = sparse.diags(1 - ones) @ problem.A + sparse.diags(ones)
    return A.tocsr(), np.where(problem.fixed, problem.values, problem.b), np.full(len(ones), True)


def penalty_rows(problem):
    """Their rows gain a diagonal entry so large that it drowns the rest."""
    penalty = 1e12 * abs(problem.A.diagonal()).max() * problem.fixed
    A = problem.A + sparse.diags(penalty)
    return A.tocsr(), problem.b + penalty * problem.values, np.full(len(penalty), True)
