"""Each command on real kernels, from the start of its process to the end."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.measure import best, heading, row
from benchmarks.startup import python


def run(files):
    heading("Commands", "Kernel", "`print`", "`simulate`", "`golden`", "`diff`", "`dump` to HTML", "`lint`", "`cost`")
    for file in files:
        with tempfile.TemporaryDirectory() as folder:
            kernel = shutil.copy(file, folder)
            golden = ("golden", kernel, "--root", folder, "--dir", Path(folder, "golden"))
            python("-m", "nki_roundtrip", *golden, "--update")
            commands = [
                ("print", kernel),
                ("simulate", kernel),
                golden,
                ("diff", kernel, file.resolve()),
                ("dump", kernel, "--format", "html"),
                ("lint", kernel),
                ("cost", kernel),
            ]
            jobs = (lambda command=command: python("-m", "nki_roundtrip", *command) for command in commands)
            row(file.stem, *(f"{seconds:.1f} s" for seconds in best(*jobs, repeats=1)[0]))
