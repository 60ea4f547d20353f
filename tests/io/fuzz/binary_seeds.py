"""Writes small files of NumPy or MATLAB for the fuzzer to start from. Arguments: TARGET FOLDER."""

import sys
from pathlib import Path

import numpy as np
from scipy import io, sparse

A = sparse.csr_matrix([[4, 0, -1.5, 0], [0, 5, 0, 1], [2, 0, 0, 0]])
B = np.arange(3.0)


def main():
    target, folder = sys.argv[1], Path(sys.argv[2])
    if target == "npy":
        for code in ("f2", ">f4", "f8", "g", "i2", "?"):
            np.save(folder / code, A.toarray().astype(code, order="F" if ">" in code else "C"))
        np.save(folder / "vector", B)
    elif target == "npz":
        for matrix in (A, A.tocsc(), A.tocoo(), A.tobsr((3, 2)), A.todia()):
            sparse.save_npz(folder / matrix.format, matrix, compressed=False)
        sparse.save_npz(folder / "compressed", A)
        np.savez(folder / "named", A=A.toarray(), b=B)
    else:
        problem = {"Problem": {"name": "a", "A": A, "b": B, "aux": np.array([1, "a"], object)}}
        io.savemat(folder / "4.mat", {"A": A, "b": B, "note": "a"}, format="4")
        io.savemat(folder / "plain.mat", {"A": A > 0, "b": B.astype("i2")})
        io.savemat(folder / "problem.mat", problem)
        io.savemat(folder / "compressed.mat", problem, do_compression=True)


if __name__ == "__main__":
    main()
