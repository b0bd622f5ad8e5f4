"""The conditions under which a ported kernel is right: that its arguments are like the ones it was traced with."""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import inspect
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from nki_roundtrip.frontends.current import language
from nki_roundtrip.launch import Launch
from nki_roundtrip.tracing.arguments import map_tensors
from penguin_ir import KernelError, Tensor
from penguin_ir.dtypes import as_dtype
from printer import literals
from printer.current.spelling import DTYPES

_DEEPEST = 8  # Objects may refer to one another.


class Guards:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.paths: dict[Tensor, str] = {}  # How the kernel reaches each tensor from its parameters.
        bound = inspect.BoundArguments(launch.kernel.__signature__, dict(launch.arguments))
        bound.apply_defaults()
        tensors = iter(launch.function.parameters)
        self.tests = {
            name: " and ".join(self._tests(name, map_tensors(value, name, lambda *_: next(tensors)), 0))
            for name, value in bound.arguments.items()
        }

    def _tests(self, path: str, value: Any, depth: int) -> Iterator[str]:
        if isinstance(value, Tensor):
            self.paths[value] = path
            yield f"{path}.shape == {literals.tuple_of(value.shape)}"
            yield f"{path}.dtype == {DTYPES[value.dtype]}"
        elif isinstance(value, float | np.floating) and math.isnan(value):
            yield f"{path} != {path}"
        elif (literal := _literal(value)) is not None:
            yield f"{path} == {literal}"
        elif depth < _DEEPEST and (parts := _parts(path, value)) is not None:
            if isinstance(value, tuple | list | dict):
                yield f"len({path}) == {len(value)}"
            for inner, item in parts.items():
                yield from self._tests(inner, item, depth + 1)
        else:
            raise KernelError(
                "cannot-port",
                f"`{path}` is a {type(value).__name__}, which the ported kernel could not check on entry",
                "pass numbers, strings, dtypes and operators, or tuples and dataclasses of those",
                self.launch.site or self.launch.kernel.definition,
            )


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
    is_ours = str(getattr(value, "__module__", "")).startswith("nki_roundtrip.frontends")
    return f"nl.{name}" if is_ours and name in vars(language) else None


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
    if callable(value) or not (dataclasses.is_dataclass(value) or hasattr(value, "__dict__")):
        return None
    attributes = ((name, getattr(value, name)) for name in dir(value) if not name.startswith("__"))
    return {f"{path}.{name}": item for name, item in attributes if not inspect.ismethod(item)} or None
