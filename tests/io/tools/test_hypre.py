"""hypre's IJ files: as hypre prints them, and as people write them by hand."""

import gzip
import unittest
from pathlib import Path

from cases import SETTINGS, FileTest, main, needs_libarchive, np, sparse

PARTS = ["0 1 0 1\n0 0 4.0\n1 1 5.0\n1 3 -1.0\n", "2 2 2 2\n2 2 6.0\n", "3 3 3 3\n3 3 7.0\n"]
A = sparse.csr_matrix([[4, 0, 0, 0], [0, 5, 0, -1], [0, 0, 6, 0], [0, 0, 0, 7]])


@unittest.skipUnless(SETTINGS.hypre, "no hypre")
class Printed(FileTest):
    def test_one_part_and_many(self):
        matrix = np.diag(np.arange(4.0, 14)) - 1.5 * np.eye(10, k=-1)
        matrix[:9, 9] = 0.25
        for parts in (1, 4):
            folder = Path(f"on{parts}")
            folder.mkdir()
            self.launch(parts, SETTINGS.hypre, cwd=folder)
            for ending in ("", ".00000", f".{parts - 1:05}"):
                for kind in ("A0", "A1", "ParA"):
                    self.gives_matrix(folder / (kind + ending), sparse.csr_matrix(matrix))
                for kind in ("b0", "b1", "Parb"):
                    self.gives_vectors(folder / (kind + ending), np.arange(10) / 4)
        self.refuses("on4/b0", "a vector, not a matrix")


class Written(FileTest):
    def parts(self, *texts):
        prefix = self.name(".IJ")
        for number, text in enumerate(texts):
            if text is not None:
                Path(f"{prefix}.{number:05}").write_text(text)
        return prefix

    def test_a_missing_part_is_an_error(self):
        self.gives_matrix(self.parts(*PARTS), A)
        for missing in (0, 1):
            prefix = self.parts(*(None if i == missing else text for i, text in enumerate(PARTS)))
            for name in (prefix, f"{prefix}.00002"):
                self.refuses(name, f"the part {prefix}.{missing:05} is missing")
        self.refuses(self.parts(*PARTS[:2]), ".00000):4: column index 3", "last part is missing")
        self.refuses(self.parts("0 1\n0 1.0\n1 2.0\n"), "last part is missing", length=4)
        self.refuses(self.parts(*PARTS, PARTS[1]), "left from another run")

    def test_any_first_index_and_entries_in_other_parts_rows(self):
        prefix = self.parts("7 7 3 4\n7 3 1.0\n8 5 0.5\n", "8 8 5 5\n8 5 2.0\n")
        self.gives_matrix(prefix, sparse.csr_matrix([[1, 0, 0], [0, 0, 2.5]]))
        self.refuses(self.parts("0 0 0 0\n0 0 1.0\n0 0 2.0\n"), "listed twice")

    def test_the_headers_of_other_versions(self):
        self.gives_vectors(self.parts("0 \n1 \n0 1.5\n1 2.5\n", "2 \n2 \n2 3.5\n"), [1.5, 2.5, 3.5])
        self.gives_vectors(self.parts("0 1\n0 1.5\n", "1 2\n1 2.5\n"), [1.5, 2.5])
        self.gives_vectors(self.parts("2\n0 1 2\n0 1.5\n", "2\n0 1 2\n1 2.5\n"), [1.5, 2.5])
        self.gives_vectors(self.parts("0 1\n2 0 2 1\n0 1.0 2.0\n1 3.0 4.0\n"), [[1, 2], [3, 4]])

    def test_names(self):
        self.gives_matrix(self.put("1 1 1 1\n1 1 2.0\n"), [[2]])
        self.gives_vectors(self.put("1 2\n1 1.5\n2 2.5\n"), [1.5, 2.5])
        self.gives_vectors(self.put("1\n2\n3\n", ".00100"), [1, 2, 3])  # a time step, not a part
        prefix = self.parts(*PARTS)
        error = self.command(f"multiply {prefix} -o {prefix}.00001", status=2)["error"]
        self.assertIn("would replace", error)

    @needs_libarchive
    def test_compressed_parts(self):
        for number, text in enumerate(PARTS):
            Path(f"A.{number:05}.gz").write_bytes(gzip.compress(text.encode()))
        self.gives_matrix("A", A)

    def test_faults(self):
        self.refuses(self.parts(PARTS[0], PARTS[1] + "2 2 x\n", PARTS[2]), ".00001):3: ")
        self.refuses(self.parts(PARTS[0], ""), ".00001)")
        self.refuses(self.parts("0 2\n0 1.0\n"), "1 of its 3 rows", length=3)
        self.refuses(self.parts("0 2\n0 1.0\n1 1.0\n"), "length 2", "cut short", length=3)
        self.refuses(self.parts("0 0 0 0\n0 0 1.0 , 2.0\n"), "complex")
        self.refuses(self.parts("0 99999999999 0 3\n0 0 1.0\n"), "too large for 1 entries")
        self.refuses(self.parts("StructMatrix\n\nSymmetric: 0\n"), "hypre's Struct")
        self.refuses(self.put(bytes(88), ".00000.bin"), "hypre's binary")


if __name__ == "__main__":
    main()
