"""Our packages `printer` and `simulator` have names that a user's own modules may have too.

Where one does, all of ours that needs the name is imported first, and the name is then left to the user.
"""

from __future__ import annotations

import importlib.util
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

_NAMES = ("printer", "simulator")
_ENTRY_POINTS = ("__main__", "pytest_plugin")
_PACKAGE = Path(__file__).parent.parent


def make_way() -> None:
    """Leaves each name to the user, if they have imported a module by it or the import path has one."""
    taken = [name for name in _NAMES if not _is_ours(sys.modules.get(name)) or _is_shadowed(name)]
    if not taken:
        _pass_over_folders()
        return
    theirs = {name: module for name in taken for name, module in _modules_of(name).items() if not _is_ours(module)}
    for name in theirs:
        del sys.modules[name]
    for name in taken:
        if name not in sys.modules:
            _import_ours(name)
    for module in pkgutil.walk_packages([str(_PACKAGE)], f"{_PACKAGE.name}."):
        if module.name.rpartition(".")[2] not in _ENTRY_POINTS:
            importlib.import_module(module.name)
    _forget(taken)
    sys.modules.update(theirs)


@contextmanager
def making_way() -> Iterator[None]:
    before = {name: module for top in _NAMES for name, module in _modules_of(top).items()}
    make_way()
    try:
        yield
    finally:
        if any(sys.modules.get(name) is not before.get(name) for name in _NAMES):
            _forget(list(_NAMES))
            sys.modules.update(before)


def _pass_over_folders() -> None:
    """A plain folder by one of the names loses to an installed package, but would win against an editable one."""
    for name in _NAMES:
        if name not in sys.modules and (found := PathFinder.find_spec(name)) and found.origin is None:
            _import_ours(name)


def _is_ours(module: ModuleType | None) -> bool:
    return module is None or _is_our_file(module.__name__, getattr(module, "__file__", None))


def _is_our_file(name: str, file: str | None) -> bool:
    return file is not None and Path(file).resolve().is_relative_to(_PACKAGE.resolve().parent / name.partition(".")[0])


def _is_shadowed(name: str) -> bool:
    found = PathFinder.find_spec(name)
    return found is not None and found.origin is not None and not _is_our_file(name, found.origin)


def _modules_of(top: str) -> dict[str, ModuleType]:
    return {name: module for name, module in sys.modules.copy().items() if name.partition(".")[0] == top}


def _forget(tops: list[str]) -> None:
    for top in tops:
        for name in _modules_of(top):
            del sys.modules[name]


def _import_ours(name: str) -> None:
    spec = PathFinder.find_spec(name, [str(_PACKAGE.parent)])
    assert spec is not None and spec.loader is not None
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
