"""The problems for solvers equal their NumPy definitions, problems.py in $HSP_TEST_DATA."""

import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
sys.path.append(str(PROJECT / os.environ.get("HSP_TEST_DATA", "../shared")))
try:
    import numpy as np
    from scipy import sparse

    problems = importlib.import_module("problems")
except ImportError as error:
    print(f"skipped: {error}")
    sys.exit(77)


def check(source, output):
    subprocess.run([sys.argv[1], "convert", source, output], check=True, timeout=60)
    (values, columns, offsets), b, _ = problems.make(source)
    found = sparse.load_npz(output)
    assert np.array_equal(found.indptr, offsets)
    assert np.array_equal(found.indices, columns)
    diagonal = np.repeat(found.diagonal(), np.diff(offsets))
    assert np.all(abs(found.data - values) <= 1e-14 * diagonal)
    with np.load(output) as arrays:
        assert np.array_equal(arrays["b"].ravel(), b)


def main():
    with tempfile.TemporaryDirectory() as folder:
        for name in ("jumps", "layers", "tets", "upwind", "solid"):
            for size in (2, 19):
                check(f"{name}:{size}", Path(folder) / f"{name}{size}.npz")


if __name__ == "__main__":
    main()
