"""Writes a file so that an interruption or a full disk leaves the old one."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

DRAFT_PREFIX = ".nki-roundtrip-"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Writes a file beside `path` that takes its place only once it is complete."""
    if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    real = path.resolve()
    with tempfile.TemporaryDirectory(dir=real.parent, prefix=DRAFT_PREFIX) as folder:
        draft = Path(folder, real.name)
        with draft.open("wb") as stream:
            yield stream
        if real.exists():
            shutil.copymode(real, draft)
        os.replace(draft, real)
