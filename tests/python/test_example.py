"""The scikit-fem example, against SciPy's direct solver."""

import runpy
from pathlib import Path

import numpy as np
from scipy.sparse.linalg import spsolve

import halosparse

EXAMPLE = Path(__file__).parents[2] / "examples/cantilever.py"


def test_the_example_is_right_and_its_coordinates_save_iterations(capsys):
    example = runpy.run_path(EXAMPLE)
    example["main"]()
    assert "iterations of cg with amg" in capsys.readouterr().out

    A, b, coordinates = example["assemble"](4)
    exact, iterations = spsolve(A, b), []
    for given in coordinates, None:
        with halosparse.Solver(A, coordinates=given, precond="amg") as solver:
            assert np.linalg.norm(solver.solve(b) - exact) <= 1e-6 * np.linalg.norm(exact)
            iterations.append(solver.report()["iterations"])
    assert iterations[0] < iterations[1]
