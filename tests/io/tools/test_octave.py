"""Files that Octave wrote."""

import shutil
import unittest
from pathlib import Path

from cases import SETTINGS, FileTest, main, np, skip, sparse

A = sparse.csr_matrix([[4, -1.5, 0, 0], [-1, 4, 0, 0], [0, 1 / 3, 2, 0], [0.25, 0, 0, 0]])
B = np.array([1.5, -2, 1 / 3, 1e-120])
POINTS = np.arange(8.0).reshape(2, 4).T + 2
VARIABLES = """
    A = sparse([4 -1.5 0 0; -1 4 0 0; 0 1/3 2 0; 0.25 0 0 0]); b = [1.5; -2; 1/3; 1e-120];
    points = reshape(2:9, 4, 2); row = b'; thin = sparse(b); dense = full(A); unit = eye(3);
    whole = int32(points); pattern = A != 0; z = A * i; span = 1:4; note = "x\\n# name: A\\n";
    cells = {A, {1, 2}}; Problem.name = 'ab'; Problem.notes = ['one'; 'two']; Problem.cells = cells;
    Problem.A = A; Problem.aux.coord = points; Problem.b = b;
"""


class Octave(FileTest):
    def octave(self, script):
        self.launch(
            1,
            "octave-cli",
            "--quiet",
            "--no-init-file",
            "--no-history",
            "--eval",
            VARIABLES + script,
        )

    def check_workspace(self, name):
        self.gives_matrix(name, A, b=B)
        self.gives_matrix(f"{name}:A", A, b=B)
        self.gives_matrix(f"{name}:dense", A.toarray(), b=B)
        self.refuses(f"{name}:z", "complex")
        self.refuses(name, "several arrays could be the vector", length=4)
        for variable in ("b", "row", "thin", "Problem.b"):
            self.gives_vectors(f"{name}:{variable}", B)
        for variable in ("points", "whole", "Problem.aux.coord"):
            self.gives_vectors(f"{name}:{variable}", POINTS)

    def test_its_text_format(self):
        self.octave("save all.txt; save A.mat A; save b.txt thin; save -z A.gz A b")
        self.check_workspace("all.txt")
        self.gives_matrix("all.txt:pattern", A != 0, b=B)
        self.gives_matrix("all.txt:unit", sparse.identity(3))
        self.refuses("all.txt:span", "full()", length=4)
        self.gives_matrix("A.mat", A)
        self.gives_vectors("b.txt", B)
        if "LIBARCHIVE" in SETTINGS.have:
            self.gives_matrix("A.gz", A, b=B)
        lines = Path("A.mat").read_text().strip().splitlines(keepends=True)
        self.refuses(self.put("".join(lines[:-1])), "too few entries")
        self.refuses(self.put("".join(lines).replace("rows: 4", "rows: 9999999999")), "too large")

    @unittest.skipUnless("MATIO" in SETTINGS.have, "no matio")
    def test_matlab_s_formats(self):
        self.octave("""
            save -v7 logical.mat pattern; clear pattern;
            save -v6 six.mat; save -v7 seven.mat; save -v4 four.mat A b""")
        self.refuses("logical.mat", "sparse logical")
        self.gives_matrix("four.mat", A, b=B)
        for name in ("six.mat", "seven.mat"):
            self.check_workspace(name)

    def test_numbers_alone(self):
        self.octave("""
            [r, c, v] = find(A); t = [r c v; 4 4 0]; save -ascii -double t.dat t;
            dlmwrite('t.csv', t, 'precision', 17); save -ascii -double -tabs dense.dat dense;
            save -ascii -double row.dat row; csvwrite('points.csv', points + 0.5);
            save -binary own.bin A; save -hdf5 own.h5 A""")
        self.gives_matrix("t.dat", A)
        self.gives_matrix("t.csv", A)
        self.gives_matrix("dense.dat", A.toarray())
        self.gives_vectors("row.dat", B)
        self.gives_vectors("points.csv", POINTS + 0.5)
        self.refuses("own.bin", "Octave's own binary format")
        self.refuses("own.h5", "HDF5")


if __name__ == "__main__":
    if shutil.which("octave-cli") is None:
        skip("Octave is not installed")
    main()
