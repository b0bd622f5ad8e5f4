"""Structural comparison: blind to names and source lines, and exact about everything else."""

from __future__ import annotations

import dataclasses
import functools
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np

from penguin_ir.access import Access
from penguin_ir.affine import Expr, Predicate, Var
from penguin_ir.dtypes import DType
from penguin_ir.function import Function, Statement
from penguin_ir.instructions import Instruction
from penguin_ir.tensor import Tensor


@dataclass
class Difference:
    """The first place where two functions differ, and the innermost statements around it."""

    path: str
    left: Any
    right: Any
    left_statement: Statement | None = None
    right_statement: Statement | None = None

    def __str__(self) -> str:
        lines = [f"{self.path.lstrip('.')}: {_show(self.left)} != {_show(self.right)}"]
        for side, statement in (("left ", self.left_statement), ("right", self.right_statement)):
            if statement is not None:
                lines.append(f"  {side} {statement.source or ''}: {_show(statement)}")
        return "\n".join(lines)


def _show(value: Any) -> str:
    is_nested = isinstance(value, Statement) and not isinstance(value, Instruction)
    return type(value).__name__ if is_nested else repr(value)


def first_difference(left: Function, right: Function) -> Difference | None:
    return _Comparison().compare(left, right)


@functools.cache
def compared_fields(cls: type) -> tuple[str, ...]:
    return tuple(f.name for f in dataclasses.fields(cls) if f.compare)


class _Comparison:
    """Pairs each tensor and variable of the right function with one of the left as it meets them."""

    def __init__(self) -> None:
        self.tensors: dict[Tensor, Tensor] = {}
        self.variables: dict[Var, Expr] = {}

    def compare(self, left: Any, right: Any) -> Difference | None:
        if type(left) is not type(right):
            return Difference("", left, right)
        if isinstance(left, Tensor):
            return self._tensors(left, right)
        if isinstance(left, Access):
            same = self.tensors.get(right.tensor) is left.tensor and not self._items(left[1:], right[1:])
        elif isinstance(left, Expr | Predicate):
            same = left == right.substitute(self.variables.get)
        elif isinstance(left, Var):
            self.variables[right] = Expr.of(left)
            same = True
        elif isinstance(left, float):
            same = struct.pack("d", left) == struct.pack("d", right)
        elif isinstance(left, np.ndarray):
            same = left.shape == right.shape and left.tobytes() == right.tobytes()
        elif isinstance(left, tuple | list):
            return self._items(left, right)
        elif dataclasses.is_dataclass(left) and not isinstance(left, DType):
            return self._fields(left, right)
        else:
            same = left == right
        return None if same else Difference("", left, right)

    def _tensors(self, left: Tensor, right: Tensor) -> Difference | None:
        self.tensors[right] = left
        return self._fields(left, right)

    def _items(self, left: Any, right: Any) -> Difference | None:
        for position, (mine, theirs) in enumerate(zip(left, right, strict=False)):
            if difference := self.compare(mine, theirs):
                return _within(f"[{position}]", difference, mine, theirs)
        if len(left) == len(right):
            return None
        shared = min(len(left), len(right))
        mine, theirs = (side[shared] if len(side) > shared else None for side in (left, right))
        return _within(f"[{shared}]", Difference("", mine, theirs), mine, theirs)

    def _fields(self, left: Any, right: Any) -> Difference | None:
        kind: type = type(left)
        for name in compared_fields(kind):
            if difference := self.compare(getattr(left, name), getattr(right, name)):
                difference.path = f".{name}{difference.path}"
                return difference
        return None


def _within(step: str, difference: Difference, left: Any, right: Any) -> Difference:
    difference.path = step + difference.path
    if difference.left_statement is None and difference.right_statement is None:
        difference.left_statement = left if isinstance(left, Statement) else None
        difference.right_statement = right if isinstance(right, Statement) else None
    return difference
