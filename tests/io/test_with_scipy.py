"""SciPy reads what `halosparse convert` writes, and we read SciPy's files, with the same bits."""

import subprocess
import sys
import tempfile
from pathlib import Path

try:
    import numpy as np
    from scipy import io, sparse
except ImportError:
    print("skipped: this Python has no SciPy")
    sys.exit(77)


def random_matrix():
    chance = np.random.default_rng(8)
    matrix = sparse.random(40, 40, density=0.2, format="csc", random_state=8)
    matrix.data = chance.standard_normal(matrix.nnz) * 10.0 ** chance.integers(-90, 90, matrix.nnz)
    return matrix


def check(source, expected):
    output = source.with_name("converted.mtx")
    subprocess.run([sys.argv[1], "convert", source, output], check=True, timeout=60)
    found = io.mmread(output)
    assert found.nnz == expected.nnz
    assert found.toarray().tobytes() == expected.toarray().tobytes()


def main():
    matrix = random_matrix()
    skew = matrix - matrix.T
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        io.mmwrite(folder / "skew.mtx", skew, symmetry="skew-symmetric", precision=17)
        check(folder / "skew.mtx", skew)
        io.hb_write(str(folder / "general.hb"), matrix)
        check(folder / "general.hb", matrix)


if __name__ == "__main__":
    main()
