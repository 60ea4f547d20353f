"""Matrix Market with b and x inside, laid out as the writers of AmgX and Lis lay it out."""

import gzip

from cases import FileTest, main, needs_libarchive, np, sparse

BANNER = "%%MatrixMarket matrix coordinate real general\n"
DENSE = np.array([[4, -1, 0, 0.5], [-2, 5, 0, 0], [0, 0.25, 6, -3], [0, 0, 1, 7]])
A = sparse.coo_matrix(DENSE)
X = np.array([1.0, -2, 4, 0.5])
B = A @ X


def entries(matrix, base=1):
    triplets = zip(matrix.row + base, matrix.col + base, matrix.data, strict=True)
    return "".join(f"{i} {j} {value}\n" for i, j, value in triplets)


def amgx(words, rest, matrix=A, base=1):
    return f"{BANNER}%%{words}\n4 4 {matrix.nnz}\n{entries(matrix, base)}{rest}"


def values(vector):
    return "".join(f"{value:.16e}\n" for value in vector)


def indexed(vector):
    return "".join(f"{i + 1} {value:28.20e}\n" for i, value in enumerate(vector))


SYSTEM = amgx("NVAMG 1 1 rhs solution", f"4\n{values(B)}4\n{values(X)}")


class Systems(FileTest):
    def test_amgx(self):
        self.gives_matrix(self.put(SYSTEM), A, b=B, x=X)
        self.gives_matrix(self.put(amgx("AMGX rhs solution", values(B) + values(X))), A, b=B, x=X)
        self.gives_matrix(self.put(amgx("amgx solution", "4\n1 -2\n4 .5")), A, x=X)
        self.gives_matrix(self.put(amgx("AMGX base0 sorted rhs", values(B), base=0)), A, b=B)
        self.gives_matrix(self.put(amgx("AMGX base0", "", base=0)), A)

    def test_amgx_s_blocks_and_separate_diagonal(self):
        blocks = A.tobsr((2, 2)).tocoo()
        self.gives_matrix(self.put(amgx("NVAMG 2 2 rhs", "4\n" + values(B), blocks)), blocks, b=B)
        outside = sparse.bsr_matrix(
            DENSE * np.kron(1 - np.eye(2), np.ones((2, 2))), blocksize=(2, 2)
        )
        rest = "4 -1 -2 5 \n6 -3 1 7 \n4\n" + values(B)
        for sizes in ("2", "2 2"):
            text = amgx(f"NVAMG {sizes} diagonal rhs", rest, outside.tocoo())
            self.gives_matrix(self.put(text), blocks, b=B)
        outside = sparse.coo_matrix(DENSE - np.diag(DENSE.diagonal()))
        self.gives_matrix(self.put(amgx("AMGX diagonal", "4\n5\n6\n7\n", outside)), A)

    def test_lis(self):
        for flags, b, x in (("0 0", None, None), ("1 0", B, None), ("0 1", None, X), ("1 1", B, X)):
            rest = "".join(indexed(vector) for vector in (b, x) if vector is not None)
            self.gives_matrix(self.put(f"{BANNER}4 4 {A.nnz} {flags}\n{entries(A)}{rest}"), A, b, x)
        self.gives_vectors(self.put(BANNER.replace("matrix", "vector") + "4\n" + indexed(B)), B)

    def test_the_vectors_by_name(self):
        name = self.put(SYSTEM)
        self.refuses(name, "b (4 x 1), x (4 x 1)", f"{name}:b", length=4)
        self.gives_vectors(f"{name}:b", B)
        self.gives_vectors(f"{name}:x", X)
        self.gives_vectors(self.put(amgx("AMGX rhs", values(B))), B)

    @needs_libarchive
    def test_a_compressed_system(self):
        self.gives_matrix(self.put(gzip.compress(SYSTEM.encode())), A, b=B, x=X)

    def test_a_solve_starts_from_the_guess(self):
        name = self.put(SYSTEM)
        for source, ranks in ((name, 2), ("/dev/stdin", 1)):
            result = self.command(f"solve {source} --method gmres", ranks, input=SYSTEM.encode())
            found = [result[key] for key in ("rhs", "guess", "iterations")]
            self.assertEqual(found, ["source", "source", 0])
        self.assertEqual(
            self.command(f"solve {name} --method gmres --rhs {name}:x")["guess"], "zero"
        )
        self.assertIn(
            "guess was not written", self.command(f"convert {name} a.mtx")["warnings"][-1]
        )

    def test_faults(self):
        self.refuses(self.put(amgx("AMGX rhs", "1\n2\n3\n")), "3 numbers follow the 10 entries")
        self.refuses(self.put(amgx("AMGX rhs", "5\n" + values(B))), ":14: the length of b is 5")
        self.refuses(self.put(amgx("AMGX rhs", "1\n2\nx\n4\n")), ':16: "x" is not a number')
        self.refuses(self.put(amgx("AMGX 3 diagonal", "")), "square blocks that divide")
        self.refuses(self.put(SYSTEM.replace("general", "general symmetric")), "says both")
        self.refuses(self.put(f"{BANNER}9 9 99999999999 1 1\n1 1 1\n"), "ends within")
        self.refuses(self.put(f"{BANNER}2 2 1 1 0\n1 1 1\n1 5\n1 6\n"), "listed twice")
        self.refuses(self.put(f"{BANNER}2 2 1 1 0 2\n\1\0\0\0"), "LIS_FMT_MMB")
        self.refuses(self.put("%%NVAMGBinary\n\1\0\0\0"), "AmgX's binary format")


if __name__ == "__main__":
    main()
