"""Holds the Fortran module to halosparse.h: its constants, its functions and their arguments."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILT = Path(os.environ["HSP_BINARY_DIR"], "bindings/fortran")
HEADER = re.sub(r"(?s)/\*.*?\*/", "", (ROOT / "include/halosparse.h").read_text())
FOLDER = ROOT / "bindings/fortran"
SOURCES = [file.read_text() for file in FOLDER.iterdir() if file.suffix in (".f90", ".fi")]

# The arguments that an array's shape or a callback's type stands for.
IMPLIED = {"k", "count", "bytes", "dimensions", "local_nodes", "ldb", "ldx", "ldy"}
IMPLIED |= {"user", "location"}
# How the machine passes the types that are no pointers. The others are enumerations.
PASSED_AS = {"int64_t": "long", "size_t": "long", "MPI_Fint": "int"}
PASSED_AS |= {name: name for name in ("void", "int", "long", "double", "hsp_room")}


def passed_as(c_type):
    return "pointer" if "*" in c_type else PASSED_AS.get(c_type.strip(), "int")


def prototypes(text):
    """Returns {function: (result, [(type, argument)])}."""
    text = re.sub(r"\(\*(\w+)\)\(\)", r"*\1", text)
    found = re.findall(r"(?m)^(?!typedef)(\w[\w *]*?)(hsp_\w+) ?\(([^)]*)\);", text)
    pairs = re.compile(r"([\w *]+[ *])(\w+)\s*(?:,|$)")
    return {
        name: (passed_as(result), [(passed_as(kind), word) for kind, word in pairs.findall(listed)])
        for result, name, listed in found
    }


FUNCTIONS = prototypes(HEADER)
CONSTANTS = dict(re.findall(r"\b(HSP_\w+)(?: =)? (\d+)", HEADER))


def procedures(name):
    """Yields the dummy arguments and the optional ones of each procedure behind a public name."""
    for source in SOURCES:
        text = re.sub(r"&\s+", "", source)
        generic = re.search(rf"interface {name}\s+procedure (.*)", text)
        for specific in generic[1].split(", ") if generic else [name]:
            heading = rf"(?s)(?:function|subroutine) {specific}\((.*?)\)(.*?)\n    end "
            for dummies, body in re.findall(heading, text):
                optional = " ".join(re.findall(r"optional :: (.*)", body))
                yield re.findall(r"\w+", dummies), re.findall(r"\w+", optional)


class Header(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *words):
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_the_header_is_read_whole(self):
        exported = (ROOT / "tests/install/symbols.txt").read_text().split()
        self.assertEqual(set(FUNCTIONS), set(exported))
        self.assertEqual(set(CONSTANTS), set(re.findall(r"\bHSP_\w+", HEADER)))

    def test_every_name_is_public_and_every_constant_has_its_value(self):
        types = re.findall(r"typedef (?:struct|int|void) (hsp_\w+)", HEADER)
        lines = [f"use halosparse, only: {name}" for name in (*FUNCTIONS, *CONSTANTS, *types)]
        lines += [f"print *, {name}" for name in CONSTANTS]
        (self.folder / "names.f90").write_text("\n".join([*lines, "end\n"]))
        self.call(os.environ["HSP_GFORTRAN"], f"-I{BUILT}/modules", "names.f90", "-o", "names")
        self.assertEqual(self.call("./names").split(), list(CONSTANTS.values()))

    def test_the_compiler_sees_the_header_s_prototypes_and_structures(self):
        flags = ["-fsyntax-only", "-fc-prototypes"]
        seen = self.call(os.environ["HSP_GFORTRAN"], *flags, BUILT / "header.f90")
        expected = dict(FUNCTIONS)
        del expected["hsp_context_create"]  # Fortran cannot pass C's MPI_Comm
        self.assertEqual(prototypes(seen), expected)

        def fields(text, name):
            body = re.search(rf"struct {name} {{([^}}]*)}}", text)[1]
            return [(passed_as(kind), word) for kind, word in re.findall(r"(.*[ *])(\w+);", body)]

        self.assertEqual(fields(seen, "hsp_room"), fields(HEADER, "hsp_room"))
        self.assertEqual(fields(seen, "c_file"), fields(HEADER, "hsp_file"))

    def test_the_arguments_are_the_header_s_with_the_optional_ones_last(self):
        for name, (_, parameters) in FUNCTIONS.items():
            with self.subTest(name):
                arguments = [word for _, word in parameters]
                taken = set()
                forms = list(procedures(name))
                self.assertTrue(forms)
                for dummies, optional in forms:
                    kept = [word for word in arguments if word in dummies]
                    self.assertEqual(dummies, sorted(kept, key=optional.__contains__))
                    taken.update(dummies)
                self.assertEqual(set(arguments) - taken - IMPLIED, set())


if __name__ == "__main__":
    unittest.main(verbosity=2)
