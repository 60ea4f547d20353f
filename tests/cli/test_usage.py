"""Help, flags and what a mistake in them is told."""

import re

from harness import PROJECT, CommandTest, main, strict_json

SUBCOMMANDS = ("solve", "multiply", "info", "partition", "convert", "bench")


class Help(CommandTest):
    def test_help_and_version_start_no_mpi(self):
        broken = {"OMPI_MCA_pml": "no-such-component"}
        overview = self.call("--help", environment=broken).stdout.decode()
        for name in SUBCOMMANDS:
            self.assertIn(f"\n  {name} ", overview)
            page = self.call(name, "--help", environment=broken).stdout.decode()
            self.assertTrue(page.startswith(f"Usage: halosparse {name} SOURCE"))
            self.assertLessEqual(max(map(len, page.splitlines())), 100)
        version = self.call("--version", environment=broken).stdout.decode()
        self.assertRegex(version, r"^halosparse \d+\.\d+\.\d+\n$")
        self.assertIn(strict_json(self.call("--version", "--json").stdout)["version"], version)

    def test_help_appears_once_under_a_launcher(self):
        self.assertEqual(self.call("help", "solve", ranks=2).stdout.count(b"Usage:"), 1)

    def test_the_options_page_is_current(self):
        self.assertEqual(
            (PROJECT / "docs/options.md").read_text(),
            self.call("help", "options").stdout.decode(),
            "run: cmake --build build --target options-page",
        )

    def test_the_command_page_names_every_flag_that_is_not_an_option(self):
        page = (PROJECT / "docs/command.md").read_text()
        options = self.call("help", "options").stdout.decode()
        for name in SUBCOMMANDS:
            usage = self.call(name, "--help").stdout.decode()
            for flag in re.findall(r"^  (?:-., )?--([\w-]+)", usage, re.MULTILINE):
                self.assertTrue(f"--{flag}" in page or f"| `{flag}` |" in options, flag)

    def test_every_option_is_a_flag(self):
        page = self.call("help", "options").stdout.decode()
        defaults = dict(re.findall(r"^\| `([\w-]+)` \|[^|]*\| `([^`]+)` \|", page, re.MULTILINE))
        self.assertLessEqual({"device", "partitioner", "format", "rtol"}, set(defaults))
        del defaults["guess"]
        flags = [f"--{name}={value}" for name, value in defaults.items()]
        self.assertTrue(self.result("solve", "poisson2d:4", *flags)["converged"])


class Mistakes(CommandTest):
    def test_each_is_explained(self):
        for line, expected in {
            "slove poisson2d:4": "the nearest is 'solve'",
            "poisson2d:4": "a subcommand comes first",
            "solve": "solve needs SOURCE",
            "solve poisson2d:4 b.mtx": "'b.mtx' is one word too many",
            "solve poisson2d:4 --rtoll 1": "the nearest is --rtol",
            "solve poisson2d:4 --max-it 5": "the nearest is --max-iterations",
            "solve poisson2d:4 -rtol 1": "the nearest is --rtol",
            "solve poisson2d:4 -output x": "the nearest is --output",
            "solve poisson2d:4 --rtol": "--rtol needs a value",
            "solve poisson2d:4 --rhs=": "needs a value",
            "solve poisson2d:4 --json=yes": "--json takes no value",
            "solve poisson2d:4 --rtol 0,1": "rtol cannot be '0,1'",
            "solve poisson2d:4 --method gc": "the choices are auto, cg",
            "multiply poisson2d:4 --rtol 1": "--rtol has no effect on multiply",
            "multiply poisson2d:4 --k 0": "--k cannot be '0'",
            "multiply poisson2d:4 --k 2 --x x.mtx": "not both",
            "partition poisson2d:4": "needs --parts",
            "partition poisson2d:4 --parts 2.5": "--parts cannot be '2.5'",
            "convert poisson2d:4": "needs SOURCE OUTPUT",
            "bench poisson2d:4 --op spvm": "--op cannot be 'spvm'",
            "bench poisson2d:4 --op spmv --k 2": "--k has no effect",
            "bench poisson2d:4 --layout rows": "the choices are row-major, column-major",
            "bench poisson2d:4 --formats auto,": "empty item",
            "bench poisson2d:4 --formats auto,crs": "format cannot be 'crs'",
            "bench poisson2d:4 --formats auto:graph=off": "the nearest is 'graphs'",
            "bench poisson2d:4 --formats auto:graphs": "has no value",
            "bench poisson2d:4 --formats auto:device=cpu": "give it as --device",
            "bench poisson2d:4 --precision f64,f8": "precision cannot be 'f8'",
            "bench poisson2d:4 --seconds nan": "--seconds cannot be 'nan'",
        }.items():
            with self.subTest(line):
                self.assertIn(expected, self.refusal(*line.split()))

    def test_without_json_standard_output_stays_empty(self):
        self.assertEqual(self.call(status=2).stdout, b"")
        self.assertEqual(self.call("solve", "poisson2d:4", "--rtol", status=2).stdout, b"")

    def test_one_rank_speaks(self):
        self.assertIn("--rtol", self.refusal("solve", "poisson2d:4", "--rtoll", "1", ranks=3))

    def test_a_value_cannot_smuggle_in_another_option(self):
        error = self.refusal("solve", "poisson2d:4", "--method", 'cg" rtol="1')
        self.assertIn("'cg\" rtol=\"1'", error)


class Order(CommandTest):
    def test_flags_may_precede_the_source_and_the_last_wins(self):
        words = ["solve", "--rtol", "1e-2", "--rtol=1e-3", "poisson2d:4"]
        self.assertEqual(self.result(*words, environment={"POSIXLY_CORRECT": "1"})["rtol"], 1e-3)

    def test_two_dashes_end_the_flags(self):
        self.write_matrix("--json", [{0: 2.0}])
        self.assertIn(b"1 x 1, 1 entry", self.call("multiply", "--", "--json").stdout)


if __name__ == "__main__":
    main()
