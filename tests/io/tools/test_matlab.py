"""Binary .mat files that SciPy wrote, and those from MATLAB that SciPy ships for its tests."""

import gzip
import struct
import subprocess
import warnings
from pathlib import Path

from cases import SETTINGS, FileTest, io, main, needs_libarchive, np, random_matrix, skip, sparse

A = random_matrix(9, 9)
B = np.arange(9.0) / 7


class Matlab(FileTest):
    def save(self, variables, **settings):
        name = self.name(".mat")
        io.savemat(name, variables, **settings)
        return name

    def test_every_version_and_type(self):
        for settings in ({"format": "4"}, {}, {"do_compression": True}):
            name = self.save({"A": A, "b": B, "note": "a test", "tolerance": 1e-8}, **settings)
            self.gives_matrix(name, A, b=B)
            self.gives_vectors(name, B)
            for code in ("f8", "f4", "i2", "u1", "i4"):
                dense = np.arange(12).reshape(3, 4).astype(code)
                self.gives_matrix(self.save({"D": dense}, **settings), dense)
            self.gives_matrix(
                self.save({"E": sparse.csc_matrix((3, 2))}, **settings), sparse.csc_matrix((3, 2))
            )
            self.refuses(self.save({"Z": A * 1j}, **settings), "Z: the values are complex")
        self.gives_matrix(self.save({"L": A > 0}), A > 0)
        self.refuses(self.save({"T": np.ones((2, 2, 2))}), "more than two dimensions")
        self.refuses(self.save({"note": "a test"}), "no array of numbers")

    def test_a_problem_of_the_suitesparse_collection(self):
        points = np.arange(27.0).reshape(9, 3)
        problem = {"title": "t", "A": A, "Zeros": A.T, "b": B[:, None], "aux": {"coord": points}}
        for compressed in (False, True):
            name = self.save({"Problem": problem}, do_compression=compressed)
            self.gives_matrix(name, A, b=B)
            self.gives_vectors(f"{name}:Problem.aux.coord", points)
            self.refuses(name, "Problem.b (9 x 1), Problem.aux.coord (9 x 3)", length=9)

    def test_several_candidates_are_listed(self):
        name = self.save({"K": A, "M": A.T, "f": B})
        self.refuses(name, "K (9 x 9), M (9 x 9)", f"{name}:K")
        self.gives_matrix(f"{name}:M", A.T)
        self.refuses(f"{name}:N", "choose among K (9 x 9), M (9 x 9), f (1 x 9)")
        self.refuses(name, "length 5", length=5)

    def test_an_output_cannot_replace_the_file_behind_a_choice(self):
        Path(self.save({"K": A, "M": A})).rename("system")
        self.assertIn(
            "would replace", self.command("multiply system:K -o system", status=2)["error"]
        )

    @needs_libarchive
    def test_a_compressed_file(self):
        self.gives_matrix(self.put(gzip.compress(Path(self.save({"A": A})).read_bytes())), A)

    def test_damage_and_absurd_sizes(self):
        for settings in ({"format": "4"}, {}, {"do_compression": True}):
            whole = Path(self.save({"A": A}, **settings)).read_bytes()
            for length in (140, len(whole) // 2, len(whole) - 1):
                self.refuses(self.put(whole[:length], ".mat"), "damaged or cut short")
        self.refuses(self.put(whole[:-1] + bytes([whole[-1] ^ 1])), "incorrect data check")
        for variable, sizes in ((np.ones((7, 9)), (7, 9)), (A, (9, 9)), ({"A": A}, (1, 1))):
            for version in "45" if sizes == (7, 9) else "5":
                whole = Path(self.save({"V": variable}, format=version)).read_bytes()
                absurd = whole.replace(
                    struct.pack("2i", *sizes), struct.pack("2i", 10**9, 10**9), 1
                )
                self.refuses(self.put(absurd, ".mat"), "damaged")

    def version_7_3(self):
        name = self.name(".mat")
        if subprocess.run([SETTINGS.matio, name], check=False).returncode != 0:
            self.skipTest("this matio has no HDF5")
        return Path(name)

    def test_version_7_3(self):
        path = self.version_7_3()
        matrix = sparse.csr_matrix([[4, 0, 6], [0, 5, 0], [0, 0, 1]])
        self.gives_matrix(path, matrix, b=[1, 2, 3])
        self.gives_vectors(f"{path}:Problem.b", [1, 2, 3])
        self.refuses(self.put(path.read_bytes()[:3000], ".mat"), "damaged or cut short")
        if "LIBARCHIVE" in SETTINGS.have:
            self.refuses(self.put(gzip.compress(path.read_bytes())), "unpacked")

    def test_damage_that_hdf5_does_not_survive(self):
        """The length of the global heap's first object is raised. With the first change HDF5 1.10
        loops for ever, and with the second it overruns its buffer."""
        whole = self.version_7_3().read_bytes()
        length = whole.index(b"GCOL") + 24
        for place in length, length + 2:
            self.refuses(self.put(whole[:place] + b"\xff" + whole[place + 1 :], ".mat"), "damaged")

    def test_files_from_matlab(self):
        paths = sorted((Path(io.matlab.__file__).parent / "tests/data").glob("test*_[4-8].*.mat"))
        if not paths:
            self.skipTest("this SciPy has no test data")
        warnings.simplefilter("ignore")
        for path in paths:
            if "hdf5" in path.name:  # version 7.3, which SciPy does not read
                self.gives_vectors(path, np.arange(9) * np.pi / 4)
                continue
            for name, value in io.loadmat(path).items():
                if name.startswith("__") or value.ndim != 2:
                    continue
                if value.dtype.kind in "fiub":
                    self.gives_matrix(f"{path}:{name}", value)
                else:
                    phrase = "complex" if value.dtype.kind == "c" else "no array of numbers"
                    self.refuses(f"{path}:{name}", phrase)


if __name__ == "__main__":
    if "MATIO" not in SETTINGS.have:
        skip("this build has no matio")
    main()
