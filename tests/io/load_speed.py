"""Times loading Matrix Market files against SciPy, and prints the table of docs/files.md.

Usage: load_speed.py COMMAND FOLDER     FOLDER receives 2 GB of test files, which are kept.
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

REPEATS = 7
MAKE = """
import sys, numpy, scipy.io, scipy.sparse
entries = int(sys.argv[2])
size = entries // 10
chance = numpy.random.default_rng(1)
places = chance.integers(0, size, (2, entries), dtype=numpy.int32)
matrix = scipy.sparse.coo_array((chance.standard_normal(entries), places), shape=(size, size))
scipy.io.mmwrite(sys.argv[1], matrix if sys.argv[3] == "shuffled" else matrix.tocsc())
"""
READ = """
import json, sys, time, scipy.io, scipy.sparse
start = time.perf_counter()
matrix = scipy.io.mmread(sys.argv[1]).tocsr()
seconds = time.perf_counter() - start
print(json.dumps({"seconds": {"load": seconds}, "matrix": {"nnz": matrix.nnz}}))
"""


def measure(command):
    """The seconds of the load, the peak megabytes of the process, and the entries."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        report = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return report["seconds"]["load"], usage.ru_maxrss * 1024 / 1e6, report["matrix"]["nnz"]


def cells(runs):
    seconds = [run[0] for run in runs]
    megabytes = max(run[1] for run in runs)
    return f"{min(seconds):.2f} ({statistics.median(seconds):.2f}) | {megabytes:.0f}"


def main():
    folder = Path(sys.argv[2])
    folder.mkdir(exist_ok=True)
    sink = folder / "sink.petsc"
    if not sink.is_symlink():
        sink.symlink_to(os.devnull)
    print("| Entries | Order | HaloSparse, s | MB | SciPy, s | MB |\n|---|---|---|---|---|---|")
    for order in ("by column", "shuffled"):
        for millions in (2, 6, 20):
            path = folder / f"{millions} {order}.mtx"
            if not path.exists():
                make = [sys.executable, "-c", MAKE, path, f"{millions}000000", order]
                subprocess.run(make, check=True)
            ours, theirs = [], []
            for _ in range(REPEATS):
                ours.append(measure([sys.argv[1], "convert", path, sink, "--json"]))
                theirs.append(measure([sys.executable, "-c", READ, path]))
            assert ours[0][2] == theirs[0][2]
            print(f"| {millions} M | {order} | {cells(ours)} | {cells(theirs)} |", flush=True)


if __name__ == "__main__":
    main()
