"""Finds the files in a folder that may hold kernels."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from nki_roundtrip.loading.targets import Selector
from penguin_ir import KernelError

_IMPORTS_NKI = re.compile(rb"(^|\r|\xef\xbb\xbf)\s*(import|from)\s+(neuronxcc|nki)\b", re.MULTILINE)


def kernel_files(folder: Path) -> Iterator[Path]:
    """Those that import NKI, outside linked or hidden folders and virtual environments."""
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not (path.is_symlink() or path.name.startswith(".") or (path / "pyvenv.cfg").exists()):
            yield from kernel_files(path)
        elif path.suffix == ".py" and path.is_file() and _IMPORTS_NKI.search(path.read_bytes()):
            yield path


def each_file(targets: Iterable[Selector]) -> Iterator[tuple[Selector, bool]]:
    """With whether a search found it, as such a file need not have a kernel."""
    for path, name in targets:
        is_searched = path.is_dir()
        for file in kernel_files(path) if is_searched else [path]:
            yield Selector(file, name), is_searched


def means_no_kernel(error: Exception) -> bool:
    return isinstance(error, KernelError) and error.code in ("no-kernel", "unknown-kernel")
