"""An output is what its name says, replaces nothing else, and leaves nothing else behind."""

import math
import os
import re
import signal
import struct
import subprocess

from harness import SETTINGS, CommandTest, default_x, main, product, scattered_spd

RANKS = (1, 3)
ROWS = scattered_spd(12)
ARRAY = "%%MatrixMarket matrix array real general\n"


class OutputTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write_matrix("a.mtx", ROWS)
        self.write_vectors("b.mtx", [1.0] * 12)

    def contents(self):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {path.name: path.read_bytes() for path in files}

    def refused(self, line, **settings):
        """The message of a refusal that has changed no file."""
        before = self.contents()
        message = self.refusal(*line.split(), "--device", SETTINGS.device, **settings)
        self.assertEqual(self.contents(), before, line)
        return message


class NothingIsReplaced(OutputTest):
    def test_no_file_of_any_flag_in_the_help(self):
        for command in ("solve", "multiply"):
            flags = re.findall(r"(--[a-z-]+) (?:FILE|PATH)", self.text(command, "--help"))
            flags = set(flags) - {"--output", "--guess"}
            self.assertGreaterEqual(flags, {"--partition-file", "--model", "--crsd-dump"})
            for flag in flags:
                message = self.refused(f"{command} a.mtx {flag} b.mtx -o b.mtx")
                self.assertIn("would replace", message)

    def test_no_input_by_any_output(self):
        for ranks in RANKS:
            for line in (
                "multiply tile:2:a.mtx -o a.mtx",
                "convert tile:2:a.mtx a.mtx",
                "partition a.mtx --parts 2 --partition-file b.mtx -o b.mtx",
                "solve a.mtx --rhs b.mtx --guess b.mtx -o b.mtx",
                "solve a.mtx --guess b.mtx --format crsd --crsd-dump b.mtx",
                "multiply tile:2:a.mtx --format crsd --crsd-dump a.mtx",
                "bench poisson2d:2 a.mtx --formats hyb,crsd:crsd-dump=a.mtx",
            ):
                self.assertIn("would replace", self.refused(line, ranks=ranks))

    def test_not_through_the_environment(self):
        for line, options in (("", "crsd-dump=a.mtx"), ("-o b.mtx", "model=b.mtx")):
            message = self.refused(f"multiply a.mtx {line}", environment={"HSP_OPTIONS": options})
            self.assertIn("would replace", message)

    def test_not_under_another_spelling(self):
        (self.folder / "inner").mkdir()
        (self.folder / "soft.mtx").symlink_to("b.mtx")
        (self.folder / "here").symlink_to(".")
        os.link(self.folder / "b.mtx", self.folder / "hard.mtx")
        for name in ("soft.mtx", "hard.mtx", "here/b.mtx", "inner/../b.mtx"):
            self.assertIn("--rhs (b.mtx)", self.refused(f"solve a.mtx --rhs b.mtx -o {name}"))

    def test_no_output_by_another_that_does_not_exist_yet(self):
        (self.folder / "link").symlink_to("new")
        for ranks, name in zip(RANKS, ("./new", "link"), strict=True):
            message = self.refused(f"multiply a.mtx --crsd-dump {name} -o new", ranks=ranks)
            self.assertIn("would replace crsd-dump", message)

    def test_the_guess_may_be_replaced(self):
        for ranks in RANKS:
            self.write_vectors("x.mtx", [0.0] * 12)
            self.result("solve", "a.mtx", "--guess", "x.mtx", "-o", "x.mtx", ranks=ranks)
            self.assert_close(self.read_vectors("x.mtx")[0], [1] * 12, 1e-6)

    def test_everything_may_go_to_the_null_device(self):
        words = ["multiply", "a.mtx", "--crsd-dump", os.devnull, "-o", os.devnull, "--json"]
        process = self.call(*words, "--device", SETTINGS.device, stdout=subprocess.DEVNULL)
        self.assertNotIn(b"wrote", process.stderr)


class Names(OutputTest):
    def test_a_format_that_is_not_written_is_refused_before_the_source_is_read(self):
        for ranks in RANKS:
            for line in ("solve gone -o x.mat", "multiply gone -o x.TSV", "convert gone x.npy"):
                self.assertIn("names no format", self.refused(line, ranks=ranks))
        for line in ("partition gone --parts 2 -o x.petsc", "solve gone -o x.petsc-float16"):
            self.assertIn("names no format", self.refused(line))
        for line in ("solve gone -o x.mtx.lz4", "solve gone --crsd-dump x.cu.xz"):
            self.assertIn("is not written", self.refused(line))

    def test_txt_is_plain_text(self):
        for ranks in RANKS:
            self.result("multiply", "a.mtx", "--k", "2", "-o", "y.txt", ranks=ranks)
            lines = (self.folder / "y.txt").read_text().splitlines()
            columns = list(zip(*(map(float, line.split()) for line in lines), strict=True))
            for column in range(2):
                self.assert_close(columns[column], product(ROWS, default_x(12, column)), 1e-15)

    def test_a_partition_named_mtx_is_matrix_market_and_is_read_back(self):
        self.result("partition", "a.mtx", "--parts", "3", "-o", "p.mtx", ranks=3)
        self.assertEqual(set(self.read_vectors("p.mtx")[0]), {0, 1, 2})
        result = self.result("multiply", "a.mtx", "--partition-file", "p.mtx", ranks=3)
        self.assertEqual(result["partitioner"], "file")

    def test_standard_output_holds_the_file_alone(self):
        for ranks in RANKS:
            self.result("multiply", "a.mtx", "-o", "y.mtx", ranks=ranks)
            for name in ("-", "/dev/stdout"):
                words = ["multiply", "a.mtx", "-o", name, "--device", SETTINGS.device]
                process = self.call(*words, ranks=ranks)
                self.assertEqual(process.stdout, (self.folder / "y.mtx").read_bytes())
                self.assertRegex(process.stderr.decode(), "wrote +standard output")
                self.assertIn("--json", self.refused(f"multiply a.mtx -o {name}", ranks=ranks))
        self.assertRegex(self.text("convert", "a.mtx", "-"), "^%%MatrixMarket matrix coordinate")
        self.assertRegex(self.text("partition", "a.mtx", "--parts", "2", "-o", "-"), "^[01\n]+$")
        self.assertNotIn("-", os.listdir(self.folder))

    def test_nothing_else_is_mixed_into_standard_output(self):
        process = self.call("multiply", "a.mtx", "-o", "-", "--device", "cpu", fault="chatter")
        self.assertNotIn(b"chatter", process.stdout)
        self.assertIn(b"chatter", process.stderr)
        process = self.call("multiply", "a.mtx", "--crsd-dump", "/dev/stdout", status=2)
        self.assertIn(b"standard output", process.stderr)
        self.assertIn("standard output", self.refused("multiply a.mtx --crsd-dump -"))
        with (self.folder / "y.mtx").open("w") as file:
            process = self.call("multiply", "a.mtx", "-o", "y.mtx", stdout=file, status=2)
        self.assertIn(b"standard output", process.stderr)

    def test_an_open_descriptor_is_added_to(self):
        with (self.folder / self.write("log", "started\n")).open("a") as log:
            number = log.fileno()
            self.result("multiply", "a.mtx", "-o", f"/dev/fd/{number}", pass_fds=[number])
        self.assertTrue((self.folder / "log").read_text().startswith("started\n" + ARRAY))

    def test_a_dangling_link_is_followed(self):
        (self.folder / "inner").mkdir()
        for ranks in RANKS:
            link = self.folder / f"inner/{ranks}.mtx"
            link.symlink_to(f"../y{ranks}.mtx")
            self.result("multiply", "a.mtx", "-o", link, ranks=ranks)
            self.assertTrue(link.is_symlink())
            self.assertEqual(len(self.read_vectors(f"y{ranks}.mtx")[0]), 12)
        (self.folder / "lost.mtx").symlink_to("nowhere/y.mtx")
        self.assertIn("lost.mtx: cannot write", self.refused("multiply gone -o lost.mtx"))


class Interruption(OutputTest):
    def interrupt(self, number, ranks=1, **variables):
        """Returns the files that are new after a signal came in the middle of replacing b.mtx."""
        before = self.contents()
        launcher = [SETTINGS.mpiexec, "-n", str(ranks)] if ranks > 1 else []
        variables |= {"INTERRUPT": str(int(number)), "OMPI_MCA_odls_base_sigkill_timeout": "0"}
        process = subprocess.run(
            [*launcher, SETTINGS.faulty, "convert", "a.mtx", "b.mtx"],
            cwd=self.folder,
            env=os.environ | variables,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            capture_output=True,
            timeout=120,
            check=False,
        )
        self.assertIn(process.returncode, (-number, 128 + number, number), process.stderr)
        self.assertEqual(self.contents()["b.mtx"], before["b.mtx"])
        return set(self.contents()) - set(before)

    def test_a_file_without_a_name_leaves_nothing_even_after_sigkill(self):
        try:
            os.close(os.open(self.folder, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            self.skipTest("this file system has no files without a name")
        self.assertEqual(self.interrupt(signal.SIGKILL), set())

    def test_nothing_stays(self):
        for variables in ({}, {"NAMED_FILES_ONLY": "1"}):
            for ranks, number in zip(RANKS, (signal.SIGINT, signal.SIGTERM), strict=True):
                left = self.interrupt(number, ranks, **variables)
                self.assertEqual(left, set(), (number, variables))

    def test_a_hidden_file_serves_where_every_file_needs_a_name(self):
        named = {"NAMED_FILES_ONLY": "1"}
        self.call("convert", "a.mtx", "c.mtx", fault="none", environment=named)
        self.assertEqual(set(self.contents()), {"a.mtx", "b.mtx", "c.mtx"})
        (left,) = self.interrupt(signal.SIGKILL, **named)
        self.assertRegex(left, r"^\.halosparse-.*-\d+-0$")


def petsc_system(rhs):
    matrix = struct.pack(">8i2d", 1211216, 2, 2, 2, 1, 1, 0, 1, 2.0, 4.0)
    return matrix + struct.pack(">2i2d", 1211214, 2, *rhs)


class RightHandSides(OutputTest):
    def setUp(self):
        super().setUp()
        (self.folder / "system").write_bytes(petsc_system([6.0, 2.0]))

    def test_convert_keeps_them_beside_a_matrix_market_file(self):
        for ranks in RANKS:
            result = self.result("convert", "system", f"{ranks}.mtx", ranks=ranks)
            self.assertEqual(result["rhs_output"], f"{ranks}_b.mtx")
            self.assertEqual(self.read_vectors(f"{ranks}_b.mtx"), [[6, 2]])
        self.assertIn("s_b.mtx, with the right-hand sides", self.text("convert", "system", "s.mtx"))
        for source, output in (("system", "t.petsc"), ("a.mtx", "t.mtx")):
            self.assertNotIn("rhs_output", self.result("convert", source, output))
        self.assertNotIn("t_b.mtx", self.contents())

    def test_or_says_that_it_has_not(self):
        self.write("s_b.mtx", "earlier")
        for ranks in RANKS:
            warnings = self.result("convert", "system", "s.mtx", ranks=ranks)["warnings"]
            self.assertRegex(warnings[-1], "right-hand sides were not written: s_b.mtx is already")
        self.assertEqual(self.contents()["s_b.mtx"], b"earlier")
        self.assertIn(b"were not written", self.call("convert", "system", "-").stderr)


class SinglePrecision(OutputTest):
    def test_a_value_that_does_not_fit_is_named(self):
        for ranks in RANKS:
            for value, fate in ((-1e39, "overflows"), (1e-46, "underflows"), (1e-42, "underflows")):
                self.write_matrix("a.mtx", [{0: 1.0}, {1: 1.0}, {1: value, 2: 1.0}])
                message = self.refused("convert a.mtx a.petsc-float32", ranks=ranks)
                self.assertIn(f"the value {value} in row 3, column 2 {fate}", message)

    def test_in_vectors_too(self):
        (self.folder / "system").write_bytes(petsc_system([1.0, 1e300]))
        self.write_matrix("a.mtx", [{0: 1.0}, {0: 1e300}], columns=1)
        for ranks in RANKS:
            for line in ("convert system", "multiply a.mtx -o"):
                message = self.refused(f"{line} y.petsc-int64-float32", ranks=ranks)
                self.assertIn("1e+300 in row 2, vector 1 overflows", message)

    def test_the_edges_of_the_range_are_kept(self):
        values = [3.4028235e38, 2.0**-126, 2.0**-149, 0.0, -math.inf]
        self.write_matrix("a.mtx", [dict(enumerate(values))], columns=5)
        self.result("convert", "a.mtx", "a.petsc-float32")
        self.assertEqual(self.contents()["a.petsc-float32"][-20:], struct.pack(">5f", *values))


if __name__ == "__main__":
    main()
