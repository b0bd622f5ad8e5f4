"""Numbers, operators and enums as kernels of either generation give them."""

from __future__ import annotations

from collections.abc import Container
from enum import Enum
from typing import Any, TypeVar

import numpy as np

from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.enums import ALUOpcode, PerfMode
from penguin_ir.function import Number
from printer.literals import shortest_float

E = TypeVar("E", bound=Enum)
F = TypeVar("F")

_OPERATOR_SPELLINGS = {
    "max": "maximum",
    "amax": "maximum",
    "min": "minimum",
    "amin": "minimum",
    "sum": "add",
    "mean": "average",
    "prod": "multiply",
    "all": "logical_and",
    "any": "logical_or",
    "absolute": "abs",
    "remainder": "mod",
    "true_divide": "divide",
    "expit": "sigmoid",
    "act_identity": "copy",
}
_operators: dict[tuple[type, Any], Any] = {}


def number(value: Any, parameter: str) -> Number:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.generic):
        is_narrow_float = value.dtype.kind not in "iub" and value.itemsize <= 4
        value = shortest_float(value) if is_narrow_float else value.item()
    if isinstance(value, float):
        return float("nan") if value != value else float(value)  # One NaN, because text has only one.
    if not isinstance(value, int):
        raise KernelTypeError("not-a-number", f"{parameter} must be a number, and is {value!r}", "pass a Python number")
    return value if isinstance(value, bool) else int(value)


def integer(value: Any, parameter: str) -> int:
    found = number(value, parameter)
    if isinstance(found, float):
        raise KernelTypeError("not-a-number", f"{parameter} must be an integer, and is {found}", "use `//` to divide")
    return int(found)


def named(function: F, name: str) -> F:
    """Names a generated function, which is how `operator` knows it."""
    function.__name__ = function.__qualname__ = name  # type: ignore[attr-defined]
    return function


def operator(kind: type[E], op: Any, parameter: str, lacking: Container[Enum] = ()) -> E:
    """An operator given as a function of `nki.language`, numpy or scipy."""
    if callable(op) and (known := _operators.get((kind, op))) and known not in lacking:
        return known  # type: ignore[no-any-return]
    module = getattr(op, "__module__", None) or type(op).__module__
    name = getattr(op, "__name__", "")
    if isinstance(op, np.ufunc) or module.partition(".")[0] in ("numpy", "scipy", "builtins", "nki_roundtrip"):
        member = kind.__members__.get(_OPERATOR_SPELLINGS.get(name, name))
        if member is not None and member not in lacking:
            _operators[kind, op] = member
            return member
    raise KernelTypeError(
        "unsupported-operator",
        f"{parameter} cannot be {name or repr(op)}",
        f"use one of nl.{', nl.'.join(member.name for member in kind if member not in lacking)}",
    )


def alu_op(op: Any, parameter: str) -> ALUOpcode:
    return operator(ALUOpcode, op, parameter)


def optional_op(op: Any, parameter: str) -> ALUOpcode | None:
    return None if op is None else operator(ALUOpcode, op, parameter)


def choice(kind: type[E], value: Any, parameter: str, may_be_number: bool = True) -> E:
    """A member of one of a front end's enums, by name. AWS's own kernels also pass the numbers of 0.3."""
    if may_be_number and type(value) is int and kind is not PerfMode:
        value = kind._value2member_map_.get(value, value)
    member = kind._member_map_.get(value._name_) if isinstance(value, Enum) else None
    if member is None:
        fix = f"use the enum in nki.isa, with one of {', '.join(kind.__members__)}"
        raise KernelTypeError("invalid-argument", f"{parameter} is {value!r}", fix)
    return member  # type: ignore[return-value]
