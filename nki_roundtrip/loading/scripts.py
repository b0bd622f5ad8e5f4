"""Runs a user's file as Python would."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from nki_roundtrip import hook

# Our top-level packages have names that a user's own modules may have too.
_COMMON_NAMES = ("printer", "simulator")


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
    search = [str(folder) for folder in folders]
    saved = sys.path[:], sys.argv, dict(sys.modules)
    sys.path[:0], sys.argv = search, list(argv)
    for name in _COMMON_NAMES:
        found = PathFinder.find_spec(name, search)
        if found and found.origin and found.origin != sys.modules[name].__file__:
            del sys.modules[name]
    try:
        yield
    finally:
        sys.path[:], sys.argv, modules = saved
        for name, module in list(sys.modules.items()):
            top = vars(sys.modules.get(name.partition(".")[0], module)) if isinstance(module, ModuleType) else {}
            origin = Path(top.get("__file__") or next(iter(top.get("__path__") or ()), "/"))
            home = origin.parent.parent if origin.name == "__init__.py" else origin.parent
            if name not in modules and home in folders and not name.startswith("nki_roundtrip"):
                del sys.modules[name]
        sys.modules.update({name: modules[name] for name in (*_COMMON_NAMES, "__main__")})


@contextmanager
def script_environment(path: Path, args: Sequence[str] = ()) -> Iterator[None]:
    resolved = path.resolve()
    with python_environment(list(dict.fromkeys([resolved.parent, _package_of(resolved)[0]])), [str(path), *args]):
        yield


def new_module(path: Path, as_main: bool) -> ModuleType:
    package = _package_of(path.resolve())[1]
    name = ".".join(filter(None, [package, path.stem]))
    module = ModuleType("__main__" if as_main else f"{name}_" if name in sys.modules else name)
    module.__file__, module.__package__ = os.path.abspath(path), package or None
    return module


def execute(module: ModuleType) -> None:
    assert module.__file__ is not None
    sys.modules[module.__name__] = module
    exec(compile(Path(module.__file__).read_bytes(), module.__file__, "exec", dont_inherit=True), vars(module))


@contextmanager
def output_to_stderr() -> Iterator[None]:
    """Keeps standard output for our result, even from a script's subprocesses and C libraries."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
