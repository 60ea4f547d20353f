"""The ways in which a user gets the library: an install that was moved, packages, and a git URL."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ["HSP_BINARY_DIR"])
CMAKE, MPICC, MPIEXEC = (os.environ[f"HSP_{name}"] for name in ("CMAKE", "MPICC", "MPIEXEC"))
MPIFORT = os.environ.get("HSP_MPIFORT")
SOURCE_FOLDERS = ["cmake", "docs", "examples", "include", "jobs", "kernels", "partition", "src"]
SOURCE_FOLDERS += ["bindings"]
SOLVED = r"^\d+ iterations, residual \S+[eE]-1\d"

needs_fortran = unittest.skipUnless(MPIFORT, "built without the Fortran module")


def run(*words, status=0, cwd=None, **variables):
    done = subprocess.run(
        words,
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in variables.items()}},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, f"{words} ended with {done.returncode}:\n{done.stdout}"
    return done.stdout


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        temporary = tempfile.TemporaryDirectory(prefix="halosparse-install-")
        cls.addClassCleanup(temporary.cleanup)
        cls.folder = Path(temporary.name)

    def consumer(self, name, *settings, languages="C"):
        build = self.folder / name
        source = f"-DEXAMPLES={ROOT}/examples"
        compiler = f"-DMPI_C_COMPILER={MPICC}"
        settings += (f"-DLANGUAGES={languages}",)
        run(CMAKE, "-S", HERE / "consumer", "-B", build, source, compiler, *settings)
        return build

    def solves(self, program, **variables):
        self.assertRegex(run(MPIEXEC, "-n", "2", program, **variables), SOLVED)

    def loads(self, program, **variables):
        """The C++ program prints the library's version on each rank."""
        self.assertRegex(run(MPIEXEC, "-n", "2", program, **variables), r"^(\d+\.\d+\.\d+\n){2}$")

    def runs_its_own_library(self, prefix):
        command = prefix / "bin/halosparse"
        self.assertIn('"converged":', run(command, "solve", "poisson2d:8", "--json"))
        for binary in command, *prefix.rglob("libhsp_petsc.so"):
            self.assertIn(f"libhalosparse.so.0 => {prefix}/", run("ldd", binary))


class Installed(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run(CMAKE, "--install", BUILD, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved here")
        (library,) = cls.prefix.rglob("libhalosparse.so")
        cls.lib = library.parent

    def flags(self, *words):
        path = self.lib / "pkgconfig"
        return shlex.split(run("pkg-config", *words, "halosparse", PKG_CONFIG_PATH=path))

    def test_the_programs_run(self):
        self.runs_its_own_library(self.prefix)
        for name in "plot.py", "sweep.py", "validate.py":
            tool = self.prefix / "share/halosparse/jobs" / name
            self.assertIn("usage", run(tool, "--help", PYTHONDONTWRITEBYTECODE=1).lower())

    def test_nothing_points_back(self):
        texts = [file.read_text() for file in self.lib.glob("*/**/*") if file.is_file()]
        texts += [run("readelf", "-d", file) for file in self.lib.glob("*.so")]
        texts += [run("readelf", "-d", self.prefix / "bin/halosparse")]
        for place in f"{ROOT}/", f"{BUILD}/", f"{self.folder}/first":
            self.assertNotIn(place, "".join(texts))

    def test_the_exports_are_the_listed_ones_and_the_header_s(self):
        table = run("nm", "-D", "--defined-only", self.lib / "libhalosparse.so")
        exported = {line.split()[-1] for line in table.splitlines()}
        listed = set((HERE / "symbols.txt").read_text().split())
        self.assertEqual(listed - exported, set(), "programs linked earlier need these")
        self.assertEqual(exported - listed, set(), "add these to tests/install/symbols.txt")
        header = (self.prefix / "include/halosparse.h").read_text()
        self.assertEqual(set(re.findall(r"(?m)^(?!typedef)\w.*?\b(hsp_\w+)\(", header)), exported)

    def test_cmake_finds_it(self):
        no_fortran = "-DCMAKE_Fortran_COMPILER=false"
        build = self.consumer("found", f"-DCMAKE_PREFIX_PATH={self.prefix}", no_fortran)
        run(CMAKE, "--build", build)
        self.solves(build / "with_shared")
        if (self.lib / "libhsp_petsc.so").exists():
            self.assertIn("HaloSparse format", run(build / "with_petsc", "-ksp_view"))

    def test_pkg_config_finds_it(self):
        program, flags = self.folder / "program", self.flags("--cflags", "--libs")
        run(MPICC, ROOT / "examples/poisson.c", "-o", program, *flags, "-lm")
        self.solves(program, LD_LIBRARY_PATH=self.lib)

    def test_cmake_links_a_project_that_has_only_c_plus_plus(self):
        static = (self.lib / "libhalosparse.a").exists()
        settings = [f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DCOMPONENTS={'static' * static}"]
        build = self.consumer("cxx", *settings, languages="CXX")
        run(CMAKE, "--build", build)
        self.loads(build / "cxx_with_shared")
        if static:
            self.loads(build / "cxx_with_static")

    def test_pkg_config_links_c_plus_plus_without_mpi_s_c_plus_plus_library(self):
        program, flags = self.folder / "load", self.flags("--cflags", "--libs")
        strict = ["-std=c++11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
        run(MPICC, *strict, HERE / "consumer/load.cpp", "-o", program, *flags, "-lstdc++")
        self.loads(program, LD_LIBRARY_PATH=self.lib)
        self.assertEqual(run(program, LD_LIBRARY_PATH=self.lib).split(), self.flags("--modversion"))

    @needs_fortran
    def test_cmake_links_a_project_that_has_only_fortran(self):
        settings = [f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DMPI_Fortran_COMPILER={MPIFORT}"]
        build = self.consumer("fortran", *settings, "-DCOMPONENTS=fortran", languages="Fortran")
        run(CMAKE, "--build", build)
        self.solves(build / "with_fortran")

    @needs_fortran
    def test_mpi_s_fortran_compiler_links_it(self):
        program = self.folder / "by_mpifort"
        flags = [f"-I{self.prefix}/include/halosparse", f"-L{self.lib}", "-lhalosparse_fortran"]
        run(MPIFORT, ROOT / "examples/poisson.f90", "-o", program, *flags)
        self.solves(program, LD_LIBRARY_PATH=self.lib)

    def test_the_archive_links(self):
        archive = self.lib / "libhalosparse.a"
        if not archive.exists():
            self.skipTest("built without HSP_STATIC")
        build = self.consumer("static", f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DCOMPONENTS=static")
        run(CMAKE, "--build", build, "--target", "with_static")
        flags = self.flags("--cflags", "--libs", "--static")
        flags[flags.index("-lhalosparse")] = archive
        run(MPICC, ROOT / "examples/poisson.c", "-o", build / "by_hand", *flags)
        for program in build / "with_static", build / "by_hand":
            self.assertNotIn("libhalosparse", run("ldd", program))
            self.solves(program)


class Packaged(Case):
    def pack(self, generator, pattern):
        cpack = Path(CMAKE).with_name("cpack")
        run(cpack, "-G", generator, "-B", self.folder, cwd=BUILD)
        (package,) = self.folder.glob(pattern)
        return package

    def test_the_tarball_runs(self):
        tarball = self.pack("TGZ", "*.tar.gz")
        run("tar", "-xf", tarball, cwd=self.folder)
        self.runs_its_own_library(self.folder / tarball.name.removesuffix(".tar.gz"))

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs dpkg-dev")
    def test_the_deb_runs_and_names_its_libraries(self):
        package = self.pack("DEB", "*.deb")
        self.assertIn("libcjson1", run("dpkg-deb", "--field", package, "Depends"))
        run("dpkg-deb", "--extract", package, self.folder / "root")
        self.runs_its_own_library(self.folder / "root/usr")


class FromSource(Case):
    @unittest.skipUnless(shutil.which("git"), "needs git")
    def test_fetch_content_builds_it_and_an_old_nvcc_gives_the_cpu(self):
        repository = self.folder / "repository"
        run("git", "init", "--initial-branch=main", repository)
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        git += [f"--git-dir={repository}/.git", f"--work-tree={ROOT}"]
        run(*git, "add", "CMakeLists.txt", "LICENSE", *SOURCE_FOLDERS, cwd=ROOT)
        run(*git, "commit", "--no-verify", "--no-gpg-sign", "-m", "Snapshot", cwd=ROOT)
        nvcc = self.folder / "nvcc"
        nvcc.write_text("#!/bin/sh\necho 'Cuda compilation tools, release 11.8, V11.8.89'\n")
        nvcc.chmod(0o755)

        settings = [f"-DGIT_URL={repository.as_uri()}", f"-DCMAKE_CUDA_COMPILER={nvcc}"]
        # A build type with no flags compiles quickest.
        settings += ["-DCMAKE_BUILD_TYPE=None", f"-DMPI_Fortran_COMPILER={MPIFORT or ''}"]
        build = self.consumer("fetched", *settings, languages="C;CXX" + ";Fortran" * bool(MPIFORT))
        self.assertRegex(run(CMAKE, build), r"CUDA\s+11.8,[\s\S]*CUDA device: OFF")
        run(CMAKE, "--build", build, "-j2", "--target", "with_shared", "cxx_with_shared")
        self.solves(build / "with_shared")
        self.loads(build / "cxx_with_shared")
        if MPIFORT:
            run(CMAKE, "--build", build, "-j2", "--target", "with_fortran")
            self.solves(build / "with_fortran")


if __name__ == "__main__":
    unittest.main(verbosity=2)
