"""What the build makes of other CUDA toolkits, GPUs and versions of cuSPARSELt."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CMAKE, NVCC = os.environ["HSP_CMAKE"], os.environ["HSP_NVCC"]
BEFORE_TURING = "50 52 53 60 61 62 70 72"
TO_HOPPER = "75 80 86 87 89 90"

needs_nvcc = unittest.skipUnless(NVCC, "this build has no CUDA")


class Toolchain(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *words):
        variables = {name: value for name, value in os.environ.items() if name != "CUDAARCHS"}
        done = subprocess.run(
            words, cwd=self.folder, env=variables, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def default_architectures(self, nvcc):
        script = f"""
            cmake_minimum_required(VERSION 3.22)
            include("{ROOT}/cmake/Architectures.cmake")
            hsp_default_architectures("{nvcc}" chosen)
            message("${{chosen}}")"""
        return self.call(CMAKE, "-P", self.write("choose.cmake", script)).strip()

    def configure_beside_cusparselt(self, minor):
        """Returns the messages, and the command that compiles each file."""
        header = f"#define CUSPARSELT_VER_MAJOR 0\n#define CUSPARSELT_VER_MINOR {minor}\n"
        self.write(f"{minor}/include/cusparseLt.h", header)
        settings = [f"-DCMAKE_CUDA_COMPILER={NVCC}", f"-DCUSPARSELT_ROOT={self.folder}/{minor}"]
        settings += ["-DHSP_TESTS=OFF", "-DHSP_PETSC=OFF"]
        messages = self.call(CMAKE, "-S", ROOT, "-B", "build", *settings)
        entries = json.loads((self.folder / "build/compile_commands.json").read_text())
        return messages, {Path(entry["file"]).name: entry["command"] for entry in entries}

    def test_the_default_architectures_are_those_that_nvcc_knows(self):
        for release, known, expected in (
            ("12.2", f"{BEFORE_TURING} {TO_HOPPER}", "70-real;75-real;80-real;90"),
            (
                "12.8",
                f"{BEFORE_TURING} {TO_HOPPER} 100 101 120",
                "70-real;75-real;80-real;90;100-real;120-real",
            ),
            ("13.0", f"{TO_HOPPER} 100 110 103 120 121", "75-real;80-real;90;100-real;120-real"),
        ):
            with self.subTest(release):
                listing = f"[ $1 = --list-gpu-code ] && printf 'sm_%s\\n' {known}"
                nvcc = self.write("nvcc", f"#!/bin/sh\n{listing}\n")
                nvcc.chmod(0o755)
                self.assertEqual(self.default_architectures(nvcc), expected)

    @needs_nvcc
    def test_an_old_cusparselt_is_left_out_until_a_newer_one_is_named(self):
        messages, commands = self.configure_beside_cusparselt(7)
        self.assertRegex(messages, r"two-four format: left out, .* 0\.8 or later.* has 0\.7;")
        self.assertIn("cusparselt_absent.c", commands)
        self.assertNotIn("cusparselt.cpp", commands)

        messages, commands = self.configure_beside_cusparselt(10)
        self.assertNotIn("two-four", messages)
        first_folder = re.search(r"-isystem (\S+)", commands["cusparselt.cpp"])[1]
        self.assertEqual(first_folder, f"{self.folder}/10/include")

        # The same build shows that the default architectures reach the compiler.
        expected = re.findall(r"\d+", self.default_architectures(NVCC))
        self.assertEqual(re.findall(r"sm_(\d+)", commands["launch.cu"]), expected)

    def test_every_kernel_that_asks_for_resident_blocks_does_so_through_the_macro(self):
        sources = (ROOT / "kernels/cuda").rglob("*.cu*")
        direct = [p.name for p in sources if re.search(r"__launch_bounds__\(\w+,", p.read_text())]
        self.assertEqual(direct, ["launch.cuh"])

    @needs_nvcc
    def test_launch_bounds_ask_each_gpu_for_as_many_threads_as_it_holds(self):
        """ptxas knows the limits: it must accept the macro's, and warn of one block more."""
        source = """
            #include "kernels/cuda/launch.cuh"
            extern "C" __global__ void HSP_LAUNCH_BOUNDS(256, 16) full() {}
            extern "C" __global__ void __launch_bounds__(256, HSP_RESIDENT_THREADS / 256 + 1)
                excessive() {}"""
        numbers = [int(n) for n in re.findall(r"sm_(\d+)", self.call(NVCC, "--list-gpu-code"))]
        targets = [f"-gencode=arch=compute_{n},code=sm_{n}" for n in numbers if n >= 70]
        folders = [f"-I{ROOT / name}" for name in (".", "src", "include")]
        path = self.write("bounds.cu", source)
        messages = self.call(NVCC, "-std=c++17", "-fatbin", *targets, *folders, path)
        warned = re.findall(r"ptxas warning.* for entry (\w+)", messages)
        self.assertEqual(warned, ["excessive"] * len(targets), messages)


if __name__ == "__main__":
    unittest.main(verbosity=2)
