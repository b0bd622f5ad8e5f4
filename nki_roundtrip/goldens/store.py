"""Where a golden's two files are, and reading and writing them."""

from __future__ import annotations

import functools
import hashlib
import importlib.util
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from nki_roundtrip.files import DRAFT_PREFIX, replacing
from nki_roundtrip.goldens.record import Record, damaged, read_record
from nki_roundtrip.roundtrip import from_source
from nki_roundtrip.tracing.errors import as_diagnostic
from penguin_ir import Function, KernelError

_RECORD_SUFFIX = ".golden.json"
_LONGEST_NAME = 100
_IMPORTED_BY_PYTEST = re.compile(r"test_.*|.*_test|conftest|__init__")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class Owner(NamedTuple):
    """What a golden is of."""

    source: Path  # Resolved.
    test: str | None = None


class Golden:
    """`NAME.py` and `NAME.golden.json`. What is read from them is kept."""

    def __init__(self, module: Path) -> None:
        self.module = module
        self.record_path = module.with_suffix(_RECORD_SUFFIX)

    @staticmethod
    def named(folder: Path, name: str, number: int = 1) -> Golden:
        """Any name gives a file whose name every system allows, and that pytest will not take for a test."""
        safe = re.sub(r"[^\w.,=+\[\]-]", "_", name, flags=re.ASCII)[:_LONGEST_NAME]
        if safe != name:
            safe += "." + hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:8]
        if _IMPORTED_BY_PYTEST.fullmatch(safe) or _WINDOWS_DEVICE.fullmatch(safe):
            safe = f"_{safe}_"
        return Golden(folder / f"{safe}{f'-{number}' * (number > 1)}.py")

    @property
    def exists(self) -> bool:
        return self.module.exists() or self.record_path.exists()

    @functools.cached_property
    def record(self) -> Record:
        if not self.record_path.exists():
            raise damaged(self.module, f"its record {self.record_path.name} is missing")
        return read_record(self.record_path)

    @functools.cached_property
    def text(self) -> str:
        """With Unix line ends, whatever the checkout has."""
        try:
            return importlib.util.decode_source(self.module.read_bytes())
        except FileNotFoundError:
            raise damaged(self.record_path, f"its module {self.module.name} is missing") from None
        except (SyntaxError, UnicodeError):
            raise damaged(self.module, "it is not UTF-8 text") from None

    @functools.cached_property
    def function(self) -> Function:
        text = self.text
        try:
            return from_source(text, str(self.module))
        except (Exception, SystemExit) as error:
            raise damaged(self.module, f"it does not trace:\n{as_diagnostic(error) or repr(error)}") from None

    @property
    def owner(self) -> Owner | None:
        """None if the record cannot be read."""
        try:
            return Owner((self.module.parent / self.record.source).resolve(), self.record.test)
        except (KernelError, OSError):
            return None

    def path_to(self, source: Path) -> str:
        return Path(os.path.relpath(source, self.module.parent.resolve())).as_posix()

    def write(self, text: str | None, record: Record | None) -> None:
        """Neither file changes until both are complete. The record goes first, so no module is left without one."""
        self.module.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            for path, content in ((self.module, text), (self.record_path, record.to_text() if record else None)):
                if content is not None:
                    stream = stack.enter_context(replacing(path))
                    stream.write(content.encode())
                    stream.flush()
                    os.fsync(stream.fileno())

    def delete(self) -> None:
        self.module.unlink(missing_ok=True)
        self.record_path.unlink(missing_ok=True)


class Spellings:
    """Finds names that differ only in case, which on macOS and Windows are one file. Each folder is listed once."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, set[str]]] = {}

    def namesake(self, path: Path) -> str | None:
        """Among the files in its folder, and the paths that were asked about before."""
        if (names := self._folders.get(path.parent)) is None:
            names = self._folders[path.parent] = defaultdict(set)
            for name in os.listdir(path.parent) if path.parent.is_dir() else ():
                names[name.lower()].add(name)
        names[path.name.lower()].add(path.name)
        return min(names[path.name.lower()] - {path.name}, default=None)


def is_golden(path: Path) -> bool:
    return Golden(path).record_path.exists()


def goldens_in(folder: Path) -> Iterator[Golden]:
    """Drafts are never entered: they are of a run that was killed, or of one that may remove them at any moment."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(DRAFT_PREFIX))
        for name in sorted(files):
            if name.endswith(_RECORD_SUFFIX):
                yield Golden(Path(parent, name.removesuffix(_RECORD_SUFFIX) + ".py"))
