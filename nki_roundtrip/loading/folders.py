"""Finds the files in a folder that may hold kernels."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

_IMPORTS_NKI = re.compile(rb"(^|\r|\xef\xbb\xbf)\s*(import|from)\s+(neuronxcc|nki)\b", re.MULTILINE)


def kernel_files(folder: Path) -> Iterator[Path]:
    """Those that import NKI, outside hidden folders and virtual environments."""
    for path in sorted(folder.iterdir()):
        if (
            path.is_dir()
            and not path.is_symlink()
            and not path.name.startswith(".")
            and not (path / "pyvenv.cfg").exists()
        ):
            yield from kernel_files(path)
        elif path.suffix == ".py" and path.is_file() and _IMPORTS_NKI.search(path.read_bytes()):
            yield path
