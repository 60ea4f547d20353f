"""Includes and symbols point one way, and CUDA stays in its own folders."""

import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# From the bottom up. A folder may include its own layer and those below.
LAYERS = [
    ["include", "src/common"],
    ["src/base"],
    ["src/device", "kernels"],
    ["src/sparse", "src/comm"],
    ["src/distributed", "src/io", "partition"],
    ["src/format", "src/rows"],
    ["src/operator"],
    ["src/precond"],
    ["src/solver"],
    ["src/api"],
    ["src/cli", "src/petsc", "examples", "bench"],
    ["tests"],
]
LEVEL = {folder: level for level, layer in enumerate(LAYERS) for folder in layer}
PUBLIC_HEADER_ONLY = LAYERS[-2]
WITHOUT_MPI = ["src/sparse", "src/format", "kernels"]
WITH_CUDA = ("kernels/cuda/", "bench/")

SUFFIXES = {".c", ".h", ".inc", ".cpp", ".cu", ".cuh"}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
CUDA_HEADER = re.compile(r"^(cuda|cublas|cusparse|cub/|thrust/|cooperative_|nccl|nvrtc)|\.cuh$")
CUDA_CONDITION = re.compile(r"^\s*#\s*(?:el)?if.*(?:CUDA|NVCC)", re.MULTILINE)
MPI_CALL = re.compile(r"\bMPI_[A-Z][a-z_]+\(")


def folder_of(path):
    return next((folder for folder in LEVEL if path.startswith(folder + "/")), None)


def resolve(path, header, sources):
    places = [os.path.dirname(path), "include", "src", ".", "tests"]
    candidates = (os.path.normpath(os.path.join(place, header)) for place in places)
    return next((candidate for candidate in candidates if candidate in sources), None)


def faults(sources):
    """Yields a line for each broken rule in {path: text}."""
    for path, text in sources.items():
        folder = folder_of(path)
        if folder is None:
            yield f"{path} is in no layer"
            continue
        may_see_cuda = path.startswith(WITH_CUDA)
        if not may_see_cuda and CUDA_CONDITION.search(text):
            yield f"{path} has a CUDA #if"
        if folder in WITHOUT_MPI and MPI_CALL.search(text):
            yield f"{path} calls MPI"
        for header in INCLUDE.findall(text):
            other = folder_of(resolve(path, header, sources) or "")
            if not may_see_cuda and CUDA_HEADER.search(header):
                yield f"{path} includes {header}, a CUDA header"
            elif other and LEVEL[other] > LEVEL[folder]:
                yield f"{path} includes {header}, from a higher layer"
            elif folder in PUBLIC_HEADER_ONLY and other not in (None, folder, *LAYERS[0]):
                yield f"{path} includes {header}, which is not public"


def upward_references(symbols):
    """Yields a line for each symbol in {path: (defined, used)} that a higher layer defines."""
    homes = {name: path for path, (defined, _) in symbols.items() for name in defined}
    for path, (_, used) in symbols.items():
        for name in sorted(used & homes.keys()):
            if LEVEL[folder_of(homes[name])] > LEVEL[folder_of(path)]:
                yield f"{path} uses {name}, which {homes[name]} defines"


def read_symbols(object_file):
    listing = subprocess.check_output(["nm", "--extern-only", "-P", object_file], text=True)
    kinds = dict(line.split()[:2] for line in listing.splitlines())
    used = {name for name, kind in kinds.items() if kind == "U"}
    return {name for name, kind in kinds.items() if kind in "TDRB"}, used


class Layers(unittest.TestCase):
    def test_the_project_keeps_the_rules(self):
        sources = {
            file.relative_to(ROOT).as_posix(): file.read_text(encoding="utf-8")
            for top in {folder.split("/")[0] for folder in LEVEL}
            for file in (ROOT / top).rglob("*")
            if file.suffix in SUFFIXES
        }
        self.assertIn("include/halosparse.h", sources)
        self.assertEqual("\n".join(faults(sources)), "")

    def test_the_library_s_objects_use_no_symbol_from_above(self):
        if "HSP_BINARY_DIR" not in os.environ:
            self.skipTest("HSP_BINARY_DIR does not name a build")
        objects = Path(os.environ["HSP_BINARY_DIR"], "CMakeFiles/hsp_objects.dir")
        sources = {file: file.relative_to(objects).with_suffix("") for file in objects.rglob("*.o")}
        symbols = {
            source.as_posix(): read_symbols(file)
            for file, source in sources.items()
            if (ROOT / source).exists()  # the build may hold objects of files that have moved
        }
        self.assertIn("hsp_matrix_create", symbols["src/api/matrix.c"][0])
        self.assertEqual("\n".join(upward_references(symbols)), "")

    def test_a_symbol_from_above_is_caught_without_an_include(self):
        symbols = {"src/base/a.c": ({"low"}, {"high"}), "src/solver/b.c": ({"high"}, {"low"})}
        self.assertEqual(
            list(upward_references(symbols)),
            ["src/base/a.c uses high, which src/solver/b.c defines"],
        )

    def test_each_rule_catches_a_breach(self):
        headers = {"src/solver/driver.h": "", "src/base/arena.h": ""}
        for path, text, phrase in [
            ("src/io/a.c", '#include "solver/driver.h"', "higher layer"),
            ("src/io/a.c", '#include "../solver/driver.h"', "higher layer"),
            ("src/cli/a.c", '#include "base/arena.h"', "not public"),
            ("src/device/a.c", "#include <cuda_runtime.h>", "a CUDA header"),
            ("kernels/steps/a.h", "#ifdef __CUDACC__", "CUDA #if"),
            ("src/format/a.c", "MPI_Barrier(comm);", "calls MPI"),
            ("src/new/a.c", "", "no layer"),
        ]:
            with self.subTest(text):
                (fault,) = faults({**headers, path: text})
                self.assertIn(phrase, fault)


if __name__ == "__main__":
    unittest.main()
