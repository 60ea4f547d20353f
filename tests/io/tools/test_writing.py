"""NumPy and SciPy get back the bits that we write, and so do we."""

import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

from cases import MATRIX, FileTest, io, main, needs_libarchive, np, random_matrix, sparse

HARD = [1, -0.0, 0.1, 5e-324, -1.7976931348623157e308, np.inf, 1e22, 123]
A = random_matrix(300, 250)  # more than one piece
A.data[: len(HARD)] = HARD
VECTORS = np.resize(HARD, (7, 3))


def read_triplets(path, delimiter):
    rows, columns, values = np.loadtxt(path, delimiter=delimiter, ndmin=2).T
    return sparse.coo_matrix((values, (rows.astype(int) - 1, columns.astype(int) - 1)))


class Writing(FileTest):
    def source(self, matrix):
        name = self.name(".mtx")
        io.mmwrite(name, matrix, precision=17, symmetry="general")
        return name

    def writes_matrix(self, matrix, ending, read):
        output = self.name(ending)
        self.copies(
            self.source(matrix),
            MATRIX,
            output,
            lambda path: self.assert_same_matrix(read(path), matrix),
        )
        self.gives_matrix(output, matrix)

    def writes_vectors(self, ending, read):
        for vectors in (VECTORS, VECTORS[:, 0], np.array([[7, 5], [2, 25]])):
            source, output = self.name(".npy"), self.name(ending)
            np.save(source, vectors)
            self.copies(
                source,
                len(vectors),
                output,
                lambda path, v=vectors: self.assert_same_vectors(read(path), v),
            )
            self.gives_vectors(output, vectors)

    def test_arrays_and_text(self):
        self.writes_vectors(".npy", np.load)
        cornered = sparse.block_diag([A, [[2.0]]])
        for ending, delimiter in ((".txt", None), (".CSV", ",")):
            self.writes_vectors(ending, lambda path, d=delimiter: np.loadtxt(path, delimiter=d))
            self.writes_matrix(cornered, ending, lambda path, d=delimiter: read_triplets(path, d))

    def test_triplets_end_with_the_sizes_if_the_corner_is_empty(self):
        matrix = sparse.coo_matrix(([1.5], ([0], [1])), (2, 4))

        def check(path):
            self.assertEqual(Path(path).read_text(), "1 2 1.5\n2 4 0\n")

        self.copies(self.source(matrix), MATRIX, "a.txt", check)
        self.gives_matrix("a.txt", matrix)

    @needs_libarchive
    def test_npz(self):
        def read(path):
            with zipfile.ZipFile(path) as archive:
                self.assertIsNone(archive.testzip())
            return sparse.load_npz(path)

        for matrix in (A, sparse.csr_matrix((2, 5))):
            self.writes_matrix(matrix, ".npz", read)
        self.writes_vectors(".npz", lambda path: np.load(path)["arr_0"])

    @needs_libarchive
    def test_compressions(self):
        for ending, module in ((".gz", gzip), (".bz2", bz2), (".xz", lzma)):

            def read(path, module=module):
                with module.open(path) as file:
                    return io.mmread(file)

            self.writes_matrix(A, f".mtx{ending}", read)
        self.writes_vectors(".txt.gz", np.loadtxt)
        self.copies(
            self.source(A),
            MATRIX,
            "a.petsc.zst",
            lambda path: self.assertEqual(Path(path).read_bytes()[:4], b"\x28\xb5\x2f\xfd"),
        )
        self.gives_matrix("a.petsc.zst", A)
        for output in ("a.npy", "a.npz.gz", "a.tar.gz", "a.mtx.lz4", "a.mat"):
            self.refuses("poisson2d:2", output=output)

    @needs_libarchive
    def test_convert_keeps_the_right_hand_side(self):
        np.savez("system.npz", A=np.eye(7), b=VECTORS)
        self.assertNotIn("rhs_output", self.command("convert system.npz a.npz", ranks=2))
        self.assert_same_vectors(np.load("a.npz")["b"], VECTORS)
        self.gives_matrix("a.npz", np.eye(7), b=VECTORS)
        self.assertEqual(self.command("convert a.npz a.mtx.gz")["rhs_output"], "a_b.mtx")

    @needs_libarchive
    def test_a_guess_among_other_arrays_is_not_replaced(self):
        np.savez("data.npz", x=np.ones(4), other=np.ones(9))
        for guess in ("data.npz", "data.npz:x"):
            error = self.command(f"solve poisson2d:2 --guess {guess} -o data.npz", status=2)[
                "error"
            ]
            self.assertIn("would replace", error)


if __name__ == "__main__":
    main()
