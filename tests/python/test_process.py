"""What takes a process of its own: starting and ending MPI, signals, and the command."""

import importlib.metadata
import importlib.util
import json
import os
import re
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

import halosparse
from halosparse._library import PROTOTYPES

HERE = Path(__file__).parent
COMMAND = Path(sysconfig.get_path("scripts"), "halosparse")
needs_mpi4py = pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="needs mpi4py")

PREAMBLE = """
from systems import *
A, b = poisson(5), noise(25)
"""


def run(*words):
    """os.environ lacks what MPI has set in this process, which would mislead the child's MPI."""
    variables = os.environ | {"OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        words, cwd=HERE, env=variables, capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def run_python(program, launcher=()):
    return run(*launcher, sys.executable, "-B", "-c", PREAMBLE + textwrap.dedent(program))


def test_the_command_is_installed_with_the_same_version():
    assert json.loads(run(COMMAND, "solve", "poisson3d:8", "--json"))["converged"]
    assert halosparse.__version__ == importlib.metadata.version("halosparse")
    assert halosparse.__version__ in run(COMMAND, "--version")


def test_the_package_is_typed():
    assert Path(halosparse.__file__).with_name("py.typed").exists()


def test_the_prototypes_are_those_of_the_header():
    def name_of(declaration):
        names = {"hsp_status": "status", "void": None, "double": "c_double", "int64_t": "c_long"}
        names |= {"size_t": "c_ulong"}
        return "pointer" if "*" in declaration else names.get(declaration.split()[0], "c_int")

    header = (HERE.parents[1] / "include/halosparse.h").read_text()
    functions = re.findall(r"^(\w[\w *]*?)(hsp_\w+)\(([^)]*)\);", header, re.MULTILINE)
    declared = {
        name: [name_of(result)] + [name_of(item) for item in items.split(",") if item != "void"]
        for result, name, items in functions
    }
    for name, types in PROTOTYPES.items():
        if not name.startswith(("hsp_python_", "MPI_")):
            names = [kind and re.sub("c_(char|void)_p", "pointer", kind.__name__) for kind in types]
            assert names == declared[name], name


def test_one_process_needs_no_other_package_and_may_end_with_open_handles():
    output = run_python("""
        import sys, halosparse
        solver = halosparse.Solver(A)
        assert_solves(A, solver.solve(b), b)
        print({"mpi4py", "torch", "cupy"} & set(sys.modules))""")
    assert output == "set()\n"


def test_a_process_that_has_solved_can_start_mpi_programs():
    output = run_python(f"""
        import subprocess, halosparse
        halosparse.solve(A, b)
        subprocess.run(["mpiexec", "-n", "1", "{COMMAND}", "solve", "poisson2d:8", "--json"])""")
    assert json.loads(output)["converged"]


@needs_mpi4py
@pytest.mark.parametrize("launcher", [(), ("mpiexec", "-n", "3")], ids=["alone", "launched"])
@pytest.mark.parametrize(
    "start",
    [
        "from mpi4py import MPI; import halosparse",
        "import halosparse; from mpi4py import MPI",
        "import halosparse; halosparse.solve(A, b); from mpi4py import MPI",
    ],
)
def test_either_package_may_start_mpi(start, launcher):
    program = f"""
        {start}
        comm = MPI.COMM_WORLD
        mine = np.array_split(np.arange(25), comm.size)[comm.rank]
        x = np.concatenate(comm.allgather(halosparse.solve(A[mine], b[mine], comm)))
        assert_solves(A, x, b)
        if comm.rank == 0:
            print(comm.size)"""
    assert run_python(program, launcher) == ("3\n" if launcher else "1\n")


@needs_mpi4py
def test_after_mpi_has_ended_work_is_refused_and_handles_may_go():
    output = run_python("""
        import halosparse
        from mpi4py import MPI
        solver = halosparse.Solver(A)
        MPI.Finalize()
        for work in lambda: solver.solve(b), lambda: halosparse.Matrix(A):
            try:
                work()
            except halosparse.Error as error:
                print(error)
        del solver""")
    assert output.count("MPI has been finalised") == 2


def test_other_threads_run_during_a_solve_and_ctrl_c_ends_it():
    """Uninterrupted, the solve would take hours. First the program has a handler of its own."""
    output = run_python("""
        import os, signal, threading, halosparse
        solver = halosparse.Solver(
            poisson(2_000_000, 1), method="cg", precond="none", max_iterations=10**9, device="cpu"
        )
        b, ended = noise(2_000_000), threading.Event()
        def press_keys():
            while not ended.wait(0.1):
                os.kill(os.getpid(), signal.SIGINT)
        presser = threading.Thread(target=press_keys)
        signal.signal(signal.SIGINT, lambda *_: None)
        presser.start()
        try:
            solver.solve(b)
        except halosparse.NotConverged as error:
            print(error.reason)
        ended.set()
        presser.join()

        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
            solver.solve(b)
        except KeyboardInterrupt:
            print("KeyboardInterrupt", solver.solve(0 * b).any())""")
    assert output == "interrupted\nKeyboardInterrupt False\n"
