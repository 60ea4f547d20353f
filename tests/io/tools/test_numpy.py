"""Files that NumPy and SciPy wrote."""

import gzip
import itertools
import pickle
import zipfile
from io import BytesIO
from pathlib import Path

from cases import FileTest, main, needs_libarchive, np, random_matrix, sparse

TYPES = ["f2", "f4", "f8", "g", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"]
A = random_matrix(12, 18)


def npy_bytes(array, version=None):
    buffer = BytesIO()
    np.lib.format.write_array(buffer, np.asanyarray(array), version)
    return buffer.getvalue()


def header_alone(shape):
    buffer = BytesIO()
    fields = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(buffer, fields)
    return buffer.getvalue()


class Arrays(FileTest):
    def save(self, array, version=None):
        return self.put(npy_bytes(array, version), ".npy")

    def test_every_real_type_in_every_order(self):
        for code, byte_order, order in itertools.product(TYPES, "<>", "CF"):
            kind = np.dtype(code).newbyteorder(byte_order)
            numbers = np.arange(15).reshape(5, 3)
            values = {"f": (numbers - 7) / 3, "i": numbers * 9 - 60}.get(kind.kind, numbers)
            array = values.astype(kind, order=order)
            if kind.kind in "iu":
                array[0, 1:] = np.iinfo(kind).min, np.iinfo(kind).max
            self.gives_matrix(self.save(array), array)
            self.gives_vectors(self.save(array), array)

    def test_vectors_of_every_shape_and_version(self):
        b = np.array([1.5, -0.0, np.inf, 5e-324])
        for shape in ((4,), (4, 1), (1, 4), (1, 4, 1)):
            self.gives_vectors(self.save(b.reshape(shape)), b)
        for version in ((1, 0), (2, 0), (3, 0)):
            self.gives_vectors(self.save(b, version), b)
        self.gives_vectors(self.save(2.5), [2.5])
        self.gives_vectors(self.put(npy_bytes(b).replace(b"(4,), ", b"(4L,),")), b)  # Python 2

    def test_what_is_not_read_is_named(self):
        self.refuses(self.save(np.eye(2) * 1j), "complex")
        self.refuses(self.save(np.array(A, dtype=object)), "pickle", "save_npz")
        self.refuses(self.save(np.zeros(3, dtype="i4,f8")), "records", length=3)
        self.refuses(self.save(np.zeros((2, 2, 2))), "more than two dimensions")
        self.refuses(self.save(np.ones(3)), "a vector, not a matrix")
        self.refuses(self.save(np.ones(3)), "length 3", length=4)
        for protocol in (0, 2, 5):
            self.refuses(self.put(pickle.dumps(A, protocol), ".pkl"), "pickle")

    def test_damage_and_absurd_sizes(self):
        whole = npy_bytes(np.ones((3, 3)))
        self.refuses(self.put(whole[:-1]), "promises 72 bytes, and 71 follow")
        self.refuses(self.put(whole[:50]), "header of a NumPy array is damaged")
        self.refuses(self.put(header_alone((10**7, 10**7))), "promises 800000000000000 bytes")
        self.refuses(self.put(header_alone((10**17, 10**17))), "impossible size")
        self.refuses(self.put(header_alone((10**12, 0))), "too large for 0 entries")


@needs_libarchive
class Archives(FileTest):
    def save(self, matrix, compressed=False):
        name = self.name(".npz")
        sparse.save_npz(name, matrix, compressed=compressed)
        return name

    def savez(self, save=np.savez, **arrays):
        name = self.name(".npz")
        save(name, **arrays)
        return name

    def changed(self, matrix, **arrays):
        return self.savez(**{**np.load(self.save(matrix)), **arrays})

    def test_every_format(self):
        large = random_matrix(900, 600, 0.6)  # more than one batch
        banded = sparse.diags([1.5, -2, 3], [-3, 0, 7], (900, 600))
        for compressed in (False, True):
            for matrix in (A, A.astype("f4"), (A * 50).astype("i2"), sparse.csr_matrix((4, 6))):
                for form in ("csr", "csc", "coo"):
                    self.gives_matrix(self.save(matrix.asformat(form), compressed), matrix)
                blocks = matrix.tobsr((2, 3))
                self.gives_matrix(self.save(blocks, compressed), blocks)
            for matrix in (A.todia(), banded):
                self.gives_matrix(self.save(matrix, compressed), matrix.tocsr())
        for matrix in (large, large.tocsc(), large.tocoo(), large.tobsr((3, 2))):
            self.gives_matrix(self.save(matrix), matrix)

    def test_every_byte_order_and_memory_order(self):
        blocks, diagonals = A.tobsr((2, 3)), A.todia()
        for matrix in (A, A.tocoo(), blocks, diagonals):
            arrays = dict(np.load(self.save(matrix)))
            for name, array in arrays.items():
                if array.dtype.kind in "if":
                    arrays[name] = array.astype(f">{array.dtype.kind}8", order="F")
            arrays["format"] = np.array(matrix.format, dtype=">U3")
            for save in (np.savez, np.savez_compressed):
                self.gives_matrix(self.savez(save, **arrays), blocks if matrix is blocks else A)

    def test_duplicates_spare_room_and_stacked_coordinates(self):
        twice = sparse.coo_matrix(([1, 2, 0.0, 4], ([1, 0, 2, 1], [1, 2, 0, 1])), (3, 3))
        self.gives_matrix(self.save(twice), twice)
        spare = {"data": np.append(A.data, 1), "indices": np.append(A.indices, 99)}
        self.gives_matrix(self.changed(A, **spare), A)
        coords = np.array([twice.row, twice.col])
        self.gives_matrix(
            self.savez(format="coo", shape=(3, 3), data=twice.data, coords=coords), twice
        )

    def test_a_sparse_array_of_one_dimension(self):
        name = self.savez(format="coo", shape=(3,), data=[1.5, 2.5], coords=[[2, 0]])
        self.gives_vectors(name, [2.5, 0, 1.5])

    def test_arrays_saved_by_hand_need_their_format(self):
        name = self.savez(data=A.data, indices=A.indices, indptr=A.indptr, shape=A.shape)
        self.refuses(name, f"{name}:csr", f"{name}:csc")
        self.gives_matrix(f"{name}:csr", A)
        self.refuses(f"{name}:csc", "do not fit")

    def test_named_arrays(self):
        square, b, points = np.arange(16.0).reshape(4, 4), np.arange(4.0), np.ones((4, 3))
        for save in (np.savez, np.savez_compressed):
            name = self.savez(save, K=square, b=b, points=points, title="a beam")
            self.gives_matrix(name, square, b=b)
            self.refuses(name, "b (4 x 1), points (4 x 3)", f"{name}:b", length=4)
            self.gives_vectors(f"{name}:points", points)
            self.refuses(f"{name}:M", "choose among K (4 x 4)")
        self.refuses(self.savez(K=square, M=square), "K (4 x 4), M (4 x 4)")
        self.refuses(self.savez(A=A), "A: this is a Python pickle")
        self.gives_vectors(self.put(gzip.compress(npy_bytes(b)), ".npy.gz"), b)
        self.gives_vectors(self.save(A[:, 3]), A[:, 3].toarray())
        self.gives_vectors(self.changed(A, b=np.ones(12)), np.ones(12))

    def test_faults(self):
        self.refuses(self.save(A * 1j), "complex")
        self.refuses(self.changed(A, indices=A.indices + 1), "column index 18 is out of the range")
        self.refuses(self.changed(A, indices=A.indices * 1.0), "holds reals")
        self.refuses(self.changed(A, indptr=A.indptr + 1), "do not ascend")
        for row in range(1, 12):
            offsets = A.indptr.copy()
            offsets[row] = offsets[row + 1] + 1
            self.refuses(self.changed(A, indptr=offsets), "do not ascend")
        self.refuses(self.changed(A, format="lil"), "not those of SciPy's")
        self.refuses(self.changed(A, shape=(10**12, 18)), "do not fit")
        self.refuses(self.changed(A.tocoo(), shape=(10**12, 18)), "too large for")
        self.refuses(self.changed(A.tocoo(), shape=(-1, 18)), "impossible")
        with zipfile.ZipFile("model.pt", "w") as archive:
            archive.writestr("model/data.pkl", pickle.dumps(1))
        self.refuses("model.pt", "pickle")

    def test_a_wrong_checksum_in_any_array(self):
        b = np.arange(12.0)
        whole = Path(self.changed(A, b=b)).read_bytes()
        for array in (A.data, A.indices, A.indptr[1:], b, np.array(A.shape)[1:]):
            damaged = bytearray(whole)
            damaged[whole.index(array.tobytes())] ^= 1
            self.refuses(self.put(damaged, ".npz"), "damaged")
        self.command("convert poisson2d:3 own.npz")  # which has its checksums after the data
        own = Path("own.npz").read_bytes().replace(np.float64(4).tobytes(), np.float64(5).tobytes())
        self.refuses(self.put(own, ".npz"), "damaged")
        self.refuses(self.put(whole[: len(whole) // 2], ".npz"), "damaged")


if __name__ == "__main__":
    main()
