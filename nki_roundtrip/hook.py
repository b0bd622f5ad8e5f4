"""The import hook that makes AWS's module names resolve to our front ends."""

from __future__ import annotations

import builtins
import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any

from penguin_ir.diagnostics import UnknownModuleError

_BETA1 = "nki_roundtrip.frontends.beta1"
_CURRENT = "nki_roundtrip.frontends.current"
_BACKEND = "neuronxcc.nki.compiler.backends.neuron"

# None stands for a package that only holds other modules.
_MODULES: dict[str, str | None] = {
    "neuronxcc": None,
    "neuronxcc.nki": _BETA1,
    "neuronxcc.nki.compiler": f"{_BETA1}.compiler",
    "neuronxcc.nki.compiler.backends": None,
    _BACKEND: None,
    f"{_BACKEND}.dimensions": f"{_BETA1}.grid",
    f"{_BACKEND}.indexing": f"{_BETA1}.indices",
    f"{_BACKEND}.scalars": f"{_BETA1}.scalars",
    f"{_BACKEND}.tensor": f"{_BETA1}.tile",
    "neuronxcc.nki.isa": f"{_BETA1}.isa",
    "neuronxcc.nki.isa.constants": f"{_BETA1}.isa.constants",
    "neuronxcc.nki.isa.neuron_isa": f"{_BETA1}.isa",
    "neuronxcc.nki.language": f"{_BETA1}.language",
    "neuronxcc.nki.language.constants": f"{_BETA1}.language.constants",
    "neuronxcc.nki.language.iterators": f"{_BETA1}.language.iterators",
    "neuronxcc.nki.language.programming_model": f"{_BETA1}.language.programming_model",
    "neuronxcc.nki.typing": f"{_BETA1}.typing",
    "nki": _CURRENT,
    "nki.collectives": f"{_CURRENT}.collectives",
    "nki.dtype": f"{_CURRENT}.dtype",
    "nki.isa": f"{_CURRENT}.isa",
    "nki.isa.constants": f"{_CURRENT}.isa.constants",
    "nki.language": f"{_CURRENT}.language",
    "nki.typing": f"{_CURRENT}.typing",
}
_ROOTS = ("neuronxcc", "nki")


def _is_aws_name(name: str) -> bool:
    return name.partition(".")[0] in _ROOTS


class _Finder:
    """Also a loader. It does without `importlib.abc`, which is slow to import."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname in _MODULES:
            return ModuleSpec(fullname, self, is_package=True)  # type: ignore[arg-type]
        if _is_aws_name(fullname):
            error = UnknownModuleError(
                "unsupported-module",
                f"nki-roundtrip does not provide the module `{fullname}`",
                "use NKI's public modules, such as language, isa and typing",
            )
            error.name = fullname
            raise error
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if ours := _MODULES[module.__name__]:
            # Import gives whatever it then finds under the name, so both names share one module.
            sys.modules[module.__name__] = real = importlib.import_module(ours)
            vars(real).setdefault("__path__", [])


_FINDER = _Finder()


def install() -> None:
    """Makes `import nki` and `import neuronxcc.nki` give ours from now on, even where AWS's SDK is installed."""
    if _FINDER not in sys.meta_path:
        _forget_modules()
        sys.meta_path.insert(0, _FINDER)


def uninstall() -> None:
    if _FINDER in sys.meta_path:
        sys.meta_path.remove(_FINDER)
        _forget_modules()


def _forget_modules() -> None:
    for name in [name for name in sys.modules if _is_aws_name(name)]:
        del sys.modules[name]


def private_import(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    """An `__import__` that finds our front ends without installing the hook."""
    if level or not _is_aws_name(name):
        return builtins.__import__(name, globals, locals, fromlist, level)
    _FINDER.find_spec(name, None)
    if _MODULES[name]:
        importlib.import_module(str(_MODULES[name]))
    ours = _MODULES[name if fromlist else name.partition(".")[0]]
    return importlib.import_module(ours) if ours else SimpleNamespace(nki=importlib.import_module(_BETA1))
