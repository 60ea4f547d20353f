"""Numbers with no header, as programs print them and people type them."""

from cases import FileTest, main, np, random_matrix, sparse

B = [1.5, -2, 3.25, 0.004]
A = sparse.csr_matrix([[4, 0, -1.5], [0, 5, 0], [2, 0, 0], [0, 0.25, 0]])
TRIPLETS = "1 1 4\n3 1 2\n2 2 5\n4 2 0.25\n1 3 -1.5\n"


class Vectors(FileTest):
    def test_layouts(self):
        for text in (
            "   1.5000000e+00   -2.0000000e+00   3.2500000e+00   4.0000000e-03\n",
            "1.5,-2,3.25,0.004",
            "           4\n1.5\n-2\n3.25\n0.004\n",
            "4\n1.5 -2 3.25\n0.004\n",
            'load\r\n"1.5"\r\n"-2"\r\n"3.25"\r\n"0.004"\r\n',
            "% a licence\n" * 9000 + "1.5;\n-2;\n3.25;\n0.004;\n",
        ):
            self.gives_vectors(self.put(text), B)
        self.gives_vectors(self.put("3\n1\n2\n"), [3, 1, 2])  # a value that equals the length
        self.gives_vectors(self.put("2\n5 6\n7 8\n"), [[5, 6], [7, 8]])
        self.gives_vectors(self.put("2 1 1.5\n4 1 2.5\n"), [0, 1.5, 0, 2.5])
        self.refuses(self.put("1 2 3\n"), "length 3, and the matrix needs 4", length=4)
        self.refuses(self.put("5 6\n7 8\n"), "length 2, and the matrix needs 4", length=4)

    def test_what_numpy_prints(self):
        points = np.random.default_rng(1).standard_normal((30000, 3))
        for delimiter in " ,;\t":
            name = self.name(".csv")
            np.savetxt(name, points[:9], delimiter=delimiter, header="x y z", comments="")
            self.gives_vectors(name, points[:9])
        np.savetxt("line.txt", points[:, 0], newline=" ")
        self.gives_vectors("line.txt", points[:, 0])
        np.savetxt("complex.txt", points[:2, 0] * 1j)
        self.refuses("complex.txt", "complex", length=2)

    def test_fortran_s_three_digit_exponents(self):
        text = "9.9999999999999998-121\n-0.15+101\n1.5D-300\n"
        self.gives_vectors(self.put(text), [1e-120, -1.5e100, 1.5e-300])
        for word in ("1-120", "1.5-12", "1.5e-1-120"):
            self.refuses(self.put(word), "is not a number", length=1)

    def test_a_first_column_that_counts(self):
        for text in ("1 1.5\n2 -2\n3 3.25\n4 0.004\n", ",0\n0,1.5\n1,-2\n2,3.25\n3,0.004\n"):
            name = self.put(text)
            self.refuses(
                name, "first column counts", f"{name}:indexed", f"{name}:columns", length=4
            )
            self.gives_vectors(f"{name}:indexed", B)
            self.gives_vectors(f"{name}:columns", np.c_[np.arange(4) + (text[0] == "1"), B])
        name = self.put("1 1 5\n2 1 6\n")
        self.refuses(name, f"{name}:columns", f"{name}:triplets", length=2)
        self.gives_vectors(f"{name}:triplets", [5, 6])
        self.gives_vectors(self.put("0 0\n1 0\n0 1\n1 1\n"), [[0, 0], [1, 0], [0, 1], [1, 1]])

    def test_commas_that_could_be_part_of_a_number(self):
        for text in ("1,5\n2,25\n", "1,234.5\n2,000\n", "1.234,5\n7,5\n"):
            name = self.put(text, ".csv")
            self.refuses(name, "one number with a comma", f"{name}:columns", length=2)
        self.gives_vectors(f"{name}:columns", [[1.234, 5], [7, 5]])
        for text in ("1,5;2\n3;4\n", '"1,5",2\n3,4\n', "7.5,,2\n,3,4\n"):
            self.refuses(self.put(text), "is not a number", length=2)

    def test_a_pipe(self):
        self.command("multiply poisson2d:2 --x /dev/stdin -o y.npy", input=b"4\n1 1\n1 1\n")
        self.assert_same_vectors(np.load("y.npy"), [2, 2, 2, 2])


class Matrices(FileTest):
    def test_triplets(self):
        for text in (TRIPLETS, TRIPLETS + "4 3 0", "4 3 0\n" + TRIPLETS):
            self.gives_matrix(self.put(text), A)
        self.gives_matrix(self.put("i,j,value\n" + TRIPLETS.replace(" ", ",")), A)
        self.gives_matrix(self.put("2 3 0\n"), sparse.csr_matrix((2, 3)))
        large = (random_matrix(500, 500, 0.2) + sparse.identity(500)).tocoo()
        for base in (0, 1):
            np.savetxt(f"from{base}", np.c_[large.row + base, large.col + base, large.data])
            self.gives_matrix(f"from{base}", large)

    def test_dense_tables(self):
        self.gives_matrix(self.put("4 1\n0 3\n"), [[4, 1], [0, 3]])
        self.gives_matrix(
            self.put("2 -1 0\n-1 2 -1\n0 -1 2\n"), [[2, -1, 0], [-1, 2, -1], [0, -1, 2]]
        )
        name = self.put("1 2\n3 4\n5 6\n")
        self.refuses(name, "banner is missing", f"{name}:dense")
        self.gives_matrix(f"{name}:dense", [[1, 2], [3, 4], [5, 6]])

    def test_two_readings(self):
        name = self.put("1 1 4\n2 2 5\n3 3 0.5\n")
        self.refuses(name, f"{name}:triplets", f"{name}:dense")
        self.gives_matrix(f"{name}:triplets", sparse.diags([4, 5, 0.5]))
        self.gives_matrix(f"{name}:dense", [[1, 1, 4], [2, 2, 5], [3, 3, 0.5]])
        name = self.put("4 3 5\n" + TRIPLETS)
        self.refuses(name, f"{name}:sized", f"{name}:triplets")
        self.gives_matrix(f"{name}:sized", A)
        self.refuses(self.put("4 3 6\n" + TRIPLETS) + ":sized", "truncated")
        self.refuses(f"{name}:other", "choose triplets, sized or dense")

    def test_faults(self):
        self.refuses(self.put(TRIPLETS + "2 1.5 1\n"), ":6: 1.5 stands where a whole number")
        for first, phrase in (
            ("n/a,1,4.5", "not a number"),
            (",1,4.5", "is empty"),
            ("1,1,", "differ"),
        ):
            self.refuses(self.put(f"i,j,v\n{first}\n" + TRIPLETS.replace(" ", ",")), ":2: ", phrase)
        self.refuses(
            self.put("col row value\n" + TRIPLETS), ":1: by these titles the rows come second"
        )
        self.refuses(self.put(TRIPLETS + "2 1\n"), ":6: the line holds 2 numbers")
        self.refuses(self.put(TRIPLETS + "1e12 1 1\n"), "too large for 6 entries")
        self.refuses(self.put(TRIPLETS.replace("\n", " 0.5\n")), "complex")
        self.refuses(
            self.put("Mat Object: 1 MPI process\n  type: seqaij\n"), "PETSc's view as text"
        )

    def test_a_banner_after_many_comments(self):
        head = "% a licence\n" * 9000 + "%%MatrixMarket matrix coordinate real general\n4 3 5\n"
        self.gives_matrix(self.put(head + TRIPLETS), A)


if __name__ == "__main__":
    main()
