"""The conditions under which a ported kernel is right: that its arguments and globals are as they were traced."""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import inspect
import logging
import math
import os
import zlib
from collections import deque
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

import numpy as np

from nki_roundtrip.frontends.beta1 import language as old_language
from nki_roundtrip.frontends.current import language
from nki_roundtrip.launch import Launch
from nki_roundtrip.porting.migration.outer_values import OuterValues
from nki_roundtrip.tracing.arguments import map_tensors
from nki_roundtrip.tracing.kernel import Kernel
from penguin_ir import KernelError, Tensor
from penguin_ir.dtypes import as_dtype
from printer import literals
from printer.current.spelling import DTYPES

_DEEPEST = 8  # Objects may refer to one another.


class Guards:
    """Must be made before the launch is traced, since the kernel or the script may go on to change what it read."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.paths: dict[Tensor, str] = {}  # How the kernel reaches each tensor from its parameters.
        # For each argument, and then each value from outside.
        self.tests = dict.fromkeys(launch.kernel.__signature__.parameters, "")
        self.outer_names: set[str] = set()
        self._outer = OuterValues(launch.kernel)
        self._pending = deque(self._outer.read_by(self._outer.kernel, launch.kernel.__name__))
        self._check_pending()
        bound = inspect.BoundArguments(launch.kernel.__signature__, dict(launch.arguments))
        bound.apply_defaults()
        tensors = iter(launch.function.parameters)
        for name, value in bound.arguments.items():
            self.tests[name] = " and ".join(self._tests(name, map_tensors(value, name, lambda *_: next(tensors)), 0))
        self._check_pending()  # What the arguments' methods read.
        self.helpers = list(self._outer.functions.values())[1:]
        self.imports = [
            f"import {name} as {alias}" for alias, name in self._outer.modules.items() if alias in self.outer_names
        ]

    def _check_pending(self) -> None:
        while self._pending:
            self._check_outer(*self._pending.popleft())

    def _check_outer(self, path: str, value: Any) -> None:
        root, name = path.partition(".")[0], path.rpartition(".")[2]
        is_definition = _name_of(value) == name
        self._follow(path, value)
        parts = {path: value}
        if is_definition and isinstance(value, type) and self._outer.is_own(value) and not issubclass(value, enum.Enum):
            parts = {f"{path}.{key}": item for key, item in _attributes(value).items()}
        elif is_definition or isinstance(value, logging.Logger):
            return
        try:
            tests = [test for inner, item in parts.items() for test in self._tests(inner, item, 0, is_outer=True)]
        except KernelError as error:
            fix = "compute a number, a string or a tuple from it outside the kernel, and read that"
            raise KernelError(error.code, error.message, fix, self.launch.kernel.definition) from None
        if tests and root in self.launch.kernel.__signature__.parameters:
            problem = f"a helper reads `{path}`, which a parameter hides from the ported kernel's checks"
            raise KernelError("cannot-port", problem, "rename one of them", self.launch.kernel.definition)
        if tests:
            self.tests[path] = " and ".join(tests)
            self.outer_names.add(root)

    def _follow(self, path: str, value: Any) -> None:
        """Notes what a helper reads, or the methods of an object."""
        if isinstance(value, Kernel):
            path, value = f"{path}.func", value.func
        if callable(value):
            for function in (inspect.unwrap(value), getattr(value, "__func__", value)):
                self._pending += self._outer.read_by(function, path)
        for cls in filter(self._outer.is_own, (value if isinstance(value, type) else type(value)).__mro__):
            for name, member in vars(cls).items():
                method = getattr(member, "fget", getattr(member, "__func__", member))
                self._pending += self._outer.read_by(inspect.unwrap(method), f"{path}.{name}")

    def _tests(self, path: str, value: Any, depth: int, is_outer: bool = False) -> Iterator[str]:
        self._follow(path, value)
        if isinstance(value, Tensor):
            self.paths[value] = path
            yield f"{path}.shape == {literals.tuple_of(value.shape)}"
            yield f"{path}.dtype == {DTYPES[value.dtype]}"
        elif isinstance(value, np.ndarray) and value.ndim:
            yield f"{path}.shape == {literals.tuple_of(value.shape)}"
            yield f"zlib.crc32({path}.tobytes()) == {zlib.crc32(value.tobytes())}"
        elif isinstance(value, float | np.floating) and math.isnan(value):
            yield f"{path} != {path}"
        elif (literal := _literal(value)) is not None:
            yield f"{path} == {literal}"
        elif is_outer and _name_of(value):
            yield f"{path}.__name__ == {literals.string(_name_of(value))}"
        elif is_outer and self._has_only_methods(value):
            return
        elif depth < _DEEPEST and (parts := _parts(path, value)) is not None:
            if isinstance(value, tuple | list | dict):
                yield f"len({path}) == {len(value)}"
            for inner, item in parts.items():
                yield from self._tests(inner, item, depth + 1, is_outer)
        else:
            raise KernelError(
                "cannot-port",
                f"`{path}` is a {type(value).__name__}, which the ported kernel could not check on entry",
                "pass numbers, strings, dtypes and operators, or tuples and dataclasses of those",
                self.launch.site or self.launch.kernel.definition,
            )

    def _has_only_methods(self, value: Any) -> bool:
        return self._outer.is_own(type(value)) and not isinstance(value, tuple | list | dict) and not _attributes(value)


def _name_of(value: Any) -> str:
    """Of a function or a class. `os.getenv` has to be refused, since its name says nothing of what it gives."""
    return getattr(value, "__name__", "") if callable(value) and value is not os.getenv else ""


def _literal(value: Any) -> str | None:
    if isinstance(value, np.generic | np.ndarray):
        value = value.item()
    if isinstance(value, enum.Enum):
        return None
    if value is None:
        return "None"
    if isinstance(value, bool | int | float):
        return literals.number(value)
    if isinstance(value, str):
        return literals.string(value)
    if isinstance(value, type | np.dtype) or type(value).__module__ == "torch":
        with contextlib.suppress(KernelError, TypeError):
            return DTYPES[as_dtype(value)]
    name = getattr(value, "__name__", "")
    if isinstance(value, np.ufunc) and vars(np).get(name) is value:
        return f"np.{name}"
    names = (name for name in sorted(vars(language)) if vars(old_language).get(name, name) is value)
    return next((f"nl.{name}" for name in names), None)


def _parts(path: str, value: Any) -> dict[str, Any] | None:
    if isinstance(value, enum.Enum):
        return {f"{path}.name": value.name}
    if isinstance(value, tuple | list):
        return {f"{path}[{at}]": item for at, item in enumerate(value)}
    if isinstance(value, dict):
        keys = [_literal(key) for key in value]
        return (
            None if None in keys else {f"{path}[{key}]": item for key, item in zip(keys, value.values(), strict=True)}
        )
    if (
        callable(value)
        or isinstance(value, ModuleType | Mapping)
        or not (dataclasses.is_dataclass(value) or hasattr(value, "__dict__"))
    ):
        return None
    return {f"{path}.{name}": item for name, item in _attributes(value).items()} or None


def _attributes(value: Any) -> dict[str, Any]:
    """The data of an object or a class, without its methods."""
    members = {name: getattr(value, name) for name in dir(value) if not name.startswith(("__", "_abc_"))}
    is_class = isinstance(value, type)
    return {
        name: item
        for name, item in members.items()
        if not (inspect.ismethod(item) or (is_class and hasattr(item, "__get__")))
    }
