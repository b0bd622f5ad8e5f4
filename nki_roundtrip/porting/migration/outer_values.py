"""Finds what a kernel and its helpers read from outside their arguments. A port has all of that built in."""

from __future__ import annotations

import ast
import dis
import inspect
import itertools
import linecache
import re
import sys
import sysconfig
import textwrap
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from nki_roundtrip.frontends.beta1 import buffers, compiler
from nki_roundtrip.tracing.kernel import Kernel

_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_LOADS_VARIABLE = "LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF"
_LOADS_ATTRIBUTE = "LOAD_ATTR", "LOAD_METHOD"


class OuterValues:
    """Gives each value with the expression that reaches it from inside the kernel."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel: Any = inspect.unwrap(kernel.func)
        self.modules: dict[str, str] = {}  # Other modules with variables that a helper reads, by their alias.
        self._package = self.kernel.__module__.partition(".")[0]
        self.functions: dict[FunctionType, str] = {}  # The kernel, then its helpers, each with its name.

    def is_own(self, value: Any) -> bool:
        """Whether a module, function or class is the user's, and no library's."""
        name = value.__name__ if isinstance(value, ModuleType) else str(getattr(value, "__module__", ""))
        package, file = name.partition(".")[0], getattr(sys.modules.get(name), "__file__", None)
        is_local = file and package not in ("nki", "neuronxcc", "nki_roundtrip", "penguin_ir")
        return package == self._package or bool(is_local and not str(file).startswith(_LIBRARIES))

    def read_by(self, function: Any, path: str) -> Iterator[tuple[str, Any]]:
        """Each function is gone through once. The caller goes on to the helpers among the values."""
        if not isinstance(function, FunctionType) or function in self.functions:
            return
        if function.__code__.co_filename == "<string>" or not self.is_own(function):  # As a dataclass's methods are.
            return
        self.functions[function] = function.__name__ if function.__name__.isidentifier() else path
        code = function.__code__
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        defaults = () if function is self.kernel else _chains_in_defaults(function)
        for name, *attributes in (*_chains(code, set(cells) - {"__class__"}), *defaults):
            if name in cells:
                # A helper that some other function made has variables which the kernel cannot name.
                is_beside = self.kernel.__qualname__.startswith(function.__qualname__.rpartition(".")[0] + ".")
                root = name if is_beside else f"{path}.__closure__[{code.co_freevars.index(name)}].cell_contents"
                yield from self._reached(root, cells[name].cell_contents, attributes)
            elif name in function.__globals__ and not self._is_imported(name, function):
                prefix = ""
                if function.__globals__ is not self.kernel.__globals__:
                    alias = function.__module__.replace(".", "_") + "_module"
                    self.modules[alias], prefix = function.__module__, f"{alias}."
                yield from self._reached(prefix + name, function.__globals__[name], attributes)

    def _is_imported(self, name: str, function: FunctionType) -> bool:
        """Whether a global is part of NKI, or a library's function that an import has renamed."""
        value = function.__globals__[name]
        if getattr(value, "__module__", "") in (buffers.__name__, compiler.__name__):
            return True  # Under any name: where a tile is put changes no value.
        if callable(value) and not self.is_own(value):
            source = "".join(linecache.getlines(function.__code__.co_filename))
            if re.search(rf"\b{re.escape(getattr(value, '__name__', name))}\s+as\s+{name}\b", source):
                return True
        modules = (module for key, module in list(sys.modules.items()) if key.startswith("neuronxcc.nki"))
        return not isinstance(value, int) and any(vars(module).get(name, name) is value for module in modules)

    def _reached(self, path: str, value: Any, attributes: list[str]) -> Iterator[tuple[str, Any]]:
        """Follows attributes up to a method, which may read any part of its object."""
        for name in attributes:
            if isinstance(value, ModuleType) and not self.is_own(value):
                if (value.__name__, name) in (("os", "environ"), ("os", "getenv"), ("sys", "argv")):
                    yield f"{path}.{name}", getattr(value, name)
                return
            if not hasattr(value, name) or getattr(getattr(value, name), "__self__", None) is value:
                break
            path, value = f"{path}.{name}", getattr(value, name)
        if not isinstance(value, ModuleType) or self.is_own(value):
            yield path, value


def _chains(code: CodeType, free: set[str]) -> Iterator[list[str]]:
    """Each outer variable that the code loads, with the attributes that it takes of it."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for at, step in enumerate(steps):
        if step.opname in _LOADS_VARIABLE and (step.opname != "LOAD_DEREF" or step.argval in free):
            following = (steps[later] for later in range(at + 1, len(steps)))
            attributes = itertools.takewhile(lambda each: each.opname in _LOADS_ATTRIBUTE, following)
            yield [step.argval, *(each.argval for each in attributes)]
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _chains(inner, free.intersection(inner.co_freevars))


def _chains_in_defaults(function: FunctionType) -> Iterator[list[str]]:
    code = function.__code__
    if not (function.__defaults__ or function.__kwdefaults__) or code.co_name == "<lambda>":
        return
    # Under an `if`, the definition parses however it is indented.
    tree = ast.parse("if True:\n" + textwrap.indent(inspect.getsource(code), " "))
    arguments = next(node for node in ast.walk(tree) if isinstance(node, ast.arguments))
    for default in filter(None, (*arguments.defaults, *arguments.kw_defaults)):
        yield from _chains(compile(ast.Expression(default), code.co_filename, "eval"), set())
