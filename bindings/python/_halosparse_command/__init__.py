"""Starts the command. It is a package of its own, so that NumPy and OpenMP are not loaded first."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    # Python ignores these, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    program = Path(__file__).parents[1] / "halosparse/bin/halosparse"
    os.execl(program, program, *sys.argv[1:])
