"""Runs a user's file as Python would."""

from __future__ import annotations

import functools
import io
import linecache
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stdout
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

from nki_roundtrip import hook
from nki_roundtrip.loading import namesakes
from penguin_ir import KernelError


def _package_of(path: Path) -> tuple[Path, str]:
    """The folder that the file's package is imported from, and that package's name."""
    folder = path.parent
    parts: list[str] = []
    markers = [parent for parent in path.parents if (parent / "__init__.py").is_file()]
    while any(marker in (folder, *folder.parents) for marker in markers) and folder.name.isidentifier():
        folder, parts = folder.parent, [folder.name, *parts]
    return folder, ".".join(parts)


@contextmanager
def python_environment(folders: Sequence[Path], argv: Sequence[str]) -> Iterator[None]:
    """Gives user code its import path and arguments, and afterwards forgets the modules found there."""
    hook.install()
    path, arguments, modules = sys.path[:], sys.argv, dict(sys.modules)
    sys.path[:0], sys.argv = map(str, folders), list(argv)
    try:
        # The script may move, and our own paths may be relative.
        with namesakes.making_way(), chdir(os.getcwd()), _keeping_environment_variables():
            yield
    finally:
        sys.path[:], sys.argv, sys.modules["__main__"] = path, arguments, modules["__main__"]
        added = sys.modules.keys() - modules.keys()
        local = {name for name in added if "." not in name and _home(sys.modules[name]) in folders}
        for name in added:
            if name.partition(".")[0] in local:
                del sys.modules[name]


def _home(module: ModuleType) -> Path:
    """The folder that a top-level module was imported from."""
    variables = getattr(module, "__dict__", {})
    origin = Path(variables.get("__file__") or next(iter(variables.get("__path__") or ()), "/")).resolve()
    return origin.parent.parent if origin.name == "__init__.py" else origin.parent


@contextmanager
def _keeping_environment_variables() -> Iterator[None]:
    """What one script sets, such as its target, must not reach the next."""
    saved = dict(os.environ)
    try:
        yield
    finally:
        for name in os.environ.keys() - saved.keys():
            del os.environ[name]
        os.environ.update(saved)


@contextmanager
def script_environment(path: Path, args: Sequence[str] = ()) -> Iterator[None]:
    resolved = path.resolve()
    with python_environment(list(dict.fromkeys([resolved.parent, _package_of(resolved)[0]])), [str(path), *args]):
        yield


@contextmanager
def softening_exits() -> Iterator[None]:
    """Makes `os._exit` act as `sys.exit`, or a script could end a command with status 0 and nothing checked."""
    hard_exit, process, thread = os._exit, os.getpid(), threading.get_ident()

    def soft_exit(status: int) -> NoReturn:
        if os.getpid() != process:  # A forked child must not go on to run the command.
            hard_exit(status)
        if threading.get_ident() == thread:
            raise SystemExit(status)
        os.write(2, b"error: a thread of the script called os._exit before the command had finished\n")
        hard_exit(1)  # `SystemExit` would end only that thread.

    os._exit = soft_exit
    try:
        yield
    finally:
        os._exit = hard_exit


def new_module(path: Path, as_main: bool) -> ModuleType:
    package = _package_of(path.resolve())[1]
    name = ".".join(filter(None, [package, path.stem]))
    module = ModuleType("__main__" if as_main else f"{name}_" if name in sys.modules else name)
    module.__file__, module.__package__ = os.path.abspath(path), package or None
    return module


def execute(module: ModuleType) -> None:
    assert module.__file__ is not None
    sys.modules[module.__name__] = module
    exec(_compiled(module.__file__), vars(module))


def _read(file: str) -> bytes:
    return Path(file).read_bytes() if os.path.isfile(file) else _read_pipe(file)


@functools.cache
def _read_pipe(file: str) -> bytes:
    """A pipe can be read only once, and tracing and messages need its lines too."""
    source = Path(file).read_bytes()
    linecache.cache[file] = len(source), None, io.StringIO(decode_source(source)).readlines(), file
    return source


def _compiled(file: str) -> CodeType:
    try:
        source = _read(file)
    except OSError as error:
        problem = f"this file cannot be read: {error.strerror}"
        raise KernelError("unreadable-file", problem, "check its permissions", place=(file, 1)) from None
    if b"\0" in source:  # Python's own error for this names no file.
        raise KernelError("syntax-error", "this file is not Python text", "save it as UTF-8", place=(file, 1))
    return compile(source, file, "exec", dont_inherit=True)


class _LentStream(io.RawIOBase):
    """Standard error for a script to wrap or close, neither of which may close ours."""

    name = "<stdout>"

    def __init__(self) -> None:
        self.ours = sys.stderr

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self.ours.write(bytes(data).decode(errors="replace"))
        return len(data)


@contextmanager
def output_to_stderr() -> Iterator[None]:
    """Keeps standard output for our result, even from a script's subprocesses and C libraries."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(io.TextIOWrapper(_LentStream(), "utf-8", "backslashreplace", write_through=True)):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
