"""Converts what a kernel passes to an instruction, and emits the instruction."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends import values
from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.view import View
from nki_roundtrip.tracing.cores import current_core
from penguin_ir import Access, Instruction
from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.function import Number


def tile(value: Any, parameter: str) -> Access:
    if not isinstance(value, View):
        shown = f"a {type(value).__name__}" if hasattr(value, "shape") else repr(value)
        raise KernelTypeError(
            "not-a-tile", f"{parameter} must be a tensor, and is {shown}", "pass a tensor or a view of one"
        )
    return value.access()


def tiles(items: Any, parameter: str) -> tuple[Access, ...]:
    if not isinstance(items, list | tuple) or not items:
        problem = f"{parameter} must be a list of tensors, and is {items!r}"
        raise KernelTypeError("invalid-argument", problem, "pass a list of one or more")
    return tuple(tile(item, f"each of {parameter}") for item in items)


def optional_tile(value: Any, parameter: str) -> Access | None:
    return None if value is None else tile(value, parameter)


def tile_or_number(value: Any, parameter: str) -> Access | Number:
    return value.access() if isinstance(value, View) else values.number(value, parameter)


def optional_value(value: Any, parameter: str) -> Access | Number | None:
    return None if value is None else tile_or_number(value, parameter)


def optional_integer(value: Any, parameter: str) -> int | None:
    return None if value is None else values.integer(value, parameter)


def integers(items: Any, parameter: str) -> tuple[int, ...]:
    return tuple(values.integer(item, parameter) for item in (() if items is None else items))


def emit(instruction: Instruction, name: str | None = None) -> NkiInstruction:
    if name:
        instruction.hints = (("name", str(name)),)
    core = current_core()
    core.emit(instruction)
    return NkiInstruction(core)
