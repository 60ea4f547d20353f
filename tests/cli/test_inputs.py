"""An input that is damaged, or that differs from rank to rank, is never taken for a sound one."""

import os
import shutil

from harness import SETTINGS, CommandTest, main, messages

BANNER = "%%MatrixMarket matrix coordinate real general\n"
SIZE = 60


class Words(CommandTest):
    def test_a_comment_cannot_begin_inside_a_word(self):
        for ranks, word in ((1, "150%"), (3, "-1.#IND00"), (1, "1.#INF00"), (3, "150 %")):
            self.write("b.txt", f"1\n2\n3\n{word}\n")
            self.write("a.mtx", f"{BANNER}2 2 2\n1 1 1\n2 2 {word}\n")
            for line, place in (("poisson2d:2 --rhs b.txt", "b.txt:4"), ("a.mtx", "a.mtx:4")):
                words = ["solve", *line.split(), "--device", SETTINGS.device]
                message = self.refusal(*words, ranks=ranks)
                self.assertIn(f'{place}: "{word.split()[-1]}" is not a number', message)


class RanksThatDiffer(CommandTest):
    """The last of three ranks works in a folder of its own, as on another node's disk."""

    def setUp(self):
        super().setUp()
        (self.folder / "other").mkdir()
        for folder, value in ((".", 2), ("other", 4)):
            self.write_matrix(f"{folder}/a.mtx", [{i: float(value)} for i in range(SIZE)])
            self.write_vectors(f"{folder}/x.mtx", [float(value)] * SIZE)
            self.write(f"{folder}/parts", "".join(f"{i * value // 2 % 3}\n" for i in range(SIZE)))
        for name in ("a.mtx", "x.mtx", "parts"):
            ours, theirs = self.folder / name, self.folder / "other" / name
            self.assertEqual(ours.stat().st_size, theirs.stat().st_size)
            shutil.copystat(ours, theirs)

    def launch(self, line, last_line=None, status=0):
        device = ["--device", SETTINGS.device]
        last = ["-n", "1", "-wdir", self.folder / "other", SETTINGS.command]
        words = [*line.split(), *device, ":", *last, *(last_line or line).split(), *device]
        return "".join(messages(self.call(*words, ranks=2, status=status)))

    def test_one_name_gives_the_answer_of_rank_0_s_files(self):
        self.launch("multiply a.mtx --x x.mtx -o y.mtx")
        self.assertEqual(self.read_vectors("y.mtx"), [[4] * SIZE])
        self.launch("partition a.mtx --parts 3 --partition-file parts -o copy")
        self.assertEqual((self.folder / "copy").read_text(), (self.folder / "parts").read_text())

    def test_so_it_does_in_a_binary_file(self):
        for folder in (".", "other"):
            self.result("convert", f"{folder}/a.mtx", f"{folder}/a.petsc")
        self.launch("multiply a.petsc --x x.mtx -o y.mtx")
        self.assertEqual(self.read_vectors("y.mtx"), [[4] * SIZE])

    def test_a_pipe_under_the_name_is_not_waited_for(self):
        (self.folder / "other/a.mtx").unlink()
        os.mkfifo(self.folder / "other/a.mtx")
        self.launch("multiply a.mtx --x x.mtx -o y.mtx")
        self.assertEqual(self.read_vectors("y.mtx"), [[4] * SIZE])

    def test_a_tile_must_be_the_same_on_all(self):
        self.assertIn("different files", self.launch("multiply tile:2:a.mtx", status=2))
        shutil.copy(self.folder / "a.mtx", self.folder / "other")
        self.launch("multiply tile:2:a.mtx")

    def test_different_sources_are_refused(self):
        for line, last_line in (
            ("info poisson2d:8", "info poisson2d:9"),
            ("info poisson3d:4", "info diffusion7:4"),
            ("info poisson2d:8", "info a.mtx"),
            ("info a.mtx", "info poisson2d:8"),
            ("info a.mtx", "info ./a.mtx"),
            ("solve a.mtx --rhs x.mtx", "solve a.mtx --rhs parts"),
        ):
            self.assertIn("rank 2 was given this", self.launch(line, last_line, status=2))

    def test_two_names_for_one_file_are_taken(self):
        self.launch("multiply a.mtx --x x.mtx -o y.mtx", "multiply ../a.mtx --x ../x.mtx -o y.mtx")
        self.assertEqual(self.read_vectors("y.mtx"), [[4] * SIZE])

    def test_different_work_is_refused(self):
        for last_line in ("info a.mtx", "multiply a.mtx --k 2", "multiply a.mtx --x x.mtx"):
            self.assertIn("same command line", self.launch("multiply a.mtx", last_line, status=2))


if __name__ == "__main__":
    main()
