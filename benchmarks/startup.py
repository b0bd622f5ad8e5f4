"""How soon `print` answers on a small script."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import best, heading, ms, row, times

ROOT = Path(__file__).parent.parent


def python(*arguments):
    """With bytecode cached, as it is after an install."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.check_output(
        [sys.executable, *arguments], cwd=ROOT, env=environment, stderr=subprocess.DEVNULL
    ).decode()


def run():
    heading("Start-up", "Script", "`import numpy`", "`print`", "Ratio")
    for script in ("examples/softmax.py", "examples/tiled_matmul.py"):
        (plain, ours), (_, text) = best(
            lambda: python("-c", "import numpy"),
            lambda script=script: python("-m", "nki_roundtrip", "print", script),
            repeats=15,
        )
        if f"def {Path(script).stem}(" not in text:
            raise SystemExit(f"{script} did not print")
        row(script, ms(plain), ms(ours), times(ours / plain))
