"""partition and convert, and a right-hand side that comes with the matrix."""

import struct

from harness import CommandTest, main, scattered_spd


class Partition(CommandTest):
    def test_the_figures_describe_the_file(self):
        rows = scattered_spd(60)
        self.write_matrix("a.mtx", rows)
        result = self.result("partition", "a.mtx", "--parts", "4", "-o", "a.part", ranks=2)
        part = list(map(int, (self.folder / "a.part").read_text().splitlines()))
        self.assertEqual((len(part), set(part)), (60, {0, 1, 2, 3}))

        crossing = [(i, j) for i, row in enumerate(rows) for j in row if part[i] != part[j]]
        entries = [sum(len(rows[i]) for i in range(60) if part[i] == p) for p in range(4)]
        self.assertEqual((result["parts"], result["ranks"], result["matrix"]["nnz"]), (4, 2, 178))
        self.assertEqual(result["edge_cut"], len(crossing) / 2)
        self.assertEqual(result["halo_entries"], len({(part[i], j) for i, j in crossing}))
        self.assertAlmostEqual(result["imbalance"], max(entries) / (178 / 4))

    def test_text(self):
        text = self.text("partition", "poisson2d:8", "--parts", "2", "--partitioner", "block")
        self.assertRegex(text, r"block, 2 parts\n(.*\n)?edge cut +8\nhalo +16\n")


class Convert(CommandTest):
    def test_a_round_trip_changes_no_bit(self):
        self.result("convert", "diffusion7:4", "a.mtx")
        self.assertEqual(self.result("convert", "a.mtx", "a.petsc", ranks=2)["matrix"]["rows"], 64)
        self.assertIn("b.mtx", self.text("convert", "a.petsc", "b.mtx"))
        self.assertEqual((self.folder / "a.mtx").read_text(), (self.folder / "b.mtx").read_text())
        norms = {self.result("multiply", source)["norm2"] for source in ("diffusion7:4", "b.mtx")}
        self.assertEqual(len(norms), 1)

    def test_an_unknown_extension_is_refused(self):
        self.assertIn(".mtx", self.refusal("convert", "poisson2d:2", "a.xlsx"))
        self.assertFalse((self.folder / "a.xlsx").exists())


class StoredRightHandSide(CommandTest):
    def setUp(self):
        super().setUp()
        matrix = struct.pack(">8i2d", 1211216, 2, 2, 2, 1, 1, 0, 1, 2.0, 4.0)
        (self.folder / "system").write_bytes(matrix + struct.pack(">2i2d", 1211214, 2, 6.0, 2.0))

    def test_solve_uses_it_and_says_so(self):
        self.assertIn("that came with the matrix", self.text("solve", "system"))
        self.assertEqual(self.result("solve", "system", "-o", "x.mtx", ranks=3)["rhs"], "source")
        self.assert_close(self.read_vectors("x.mtx")[0], [3, 0.5], 1e-15)

    def test_the_flag_overrides_it(self):
        self.result("solve", "system", "--rhs", self.write("b.txt", "2\n8\n"), "-o", "x.mtx")
        self.assert_close(self.read_vectors("x.mtx")[0], [1, 2], 1e-15)


if __name__ == "__main__":
    main()
