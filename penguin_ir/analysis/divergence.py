"""Where two functions of the `nki` dialect first do different things, however their loops were recovered."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Hashable, Iterator
from enum import Enum
from typing import Any, NamedTuple

from penguin_ir.access import Access
from penguin_ir.affine import Expr, Predicate, Var
from penguin_ir.analysis.compare import compared_fields
from penguin_ir.dtypes import DType
from penguin_ir.function import Alloc, Block, Function, If, Loop
from penguin_ir.instructions import Instruction
from penguin_ir.tensor import Lookup, Tensor, Text

Point = dict[Var, int]


class Run(NamedTuple):
    instruction: Instruction
    point: Point
    fields: dict[str, Hashable]  # With the loop indices filled in. A plain value is its text, and a tile is a tuple.

    def is_like(self, other: Run) -> bool:
        return type(self.instruction) is type(other.instruction) and self.fields == other.fields


def first_divergence(left: Function, right: Function) -> tuple[Run | None, Run | None] | None:
    """The first pair of instructions that differ once unrolled. A side that has ended by then is None."""
    for mine, theirs in itertools.zip_longest(_runs(left), _runs(right)):
        if mine is None or theirs is None or not mine.is_like(theirs):
            return mine, theirs
    return None


def _runs(function: Function) -> Iterator[Run]:
    (cores,) = function.grid
    for core in range(cores.size):
        yield from _Unroller(function).runs(function.body, {cores.var: core})


class _Unroller:
    """Numbers tiles in the order of their first use, since recovery may make one variable of several or the reverse."""

    def __init__(self, function: Function) -> None:
        self.count = itertools.count()
        self.numbers: dict[Tensor, dict[int, int]] = {tensor: {0: next(self.count)} for tensor in function.parameters}

    def runs(self, block: Block, point: Point) -> Iterator[Run]:
        for statement in block:
            if isinstance(statement, Instruction):
                yield Run(statement, point, self._fields(statement, point))
            elif isinstance(statement, Alloc):
                self.numbers.pop(statement.tensor, None)
            elif isinstance(statement, Loop):
                axis = statement.axis
                assert isinstance(axis.stop, Expr)
                for value in range(axis.start.evaluate(point), axis.stop.evaluate(point)):
                    yield from self.runs(statement.body, point | {axis.var: value})
            elif isinstance(statement, If):
                yield from self.runs(statement.blocks[not statement.condition.evaluate(point)], point)
            else:  # The body of a device loop is traced once.
                yield from self.runs(statement.blocks[0], point)

    def _fields(self, record: Any, point: Point) -> dict[str, Hashable]:
        kind: type = type(record)
        return {name: self._form(getattr(record, name), point) for name in compared_fields(kind)}

    def _form(self, value: Any, point: Point) -> Hashable:
        if isinstance(value, Access):
            return self._tile(value, point)
        if isinstance(value, Expr):
            expr = value.substitute(_filled_in(point))
            return expr if expr.terms else repr(expr.const)
        if isinstance(value, Predicate):
            at_point = value.substitute(_filled_in(point))
            return at_point if at_point.decided() is None else repr(at_point.decided())
        if isinstance(value, Lookup):
            return self._form(value.values[value.index.evaluate(point)], point)
        if isinstance(value, Text):
            return repr(
                "".join(part if isinstance(part, str) else str(self._form(part, point)) for part in value.parts)
            )
        if isinstance(value, tuple | list):
            return tuple(self._form(item, point) for item in value)
        if dataclasses.is_dataclass(value) and not isinstance(value, DType):
            return type(value).__name__, *self._fields(value, point).values()
        return value.name if isinstance(value, Enum) else repr(value)

    def _tile(self, access: Access, point: Point) -> Hashable:
        tensor = access.tensor
        slot = access.index[0].evaluate(point) if tensor.par_dim else 0
        numbers = self.numbers.setdefault(tensor, {})
        if slot not in numbers:
            numbers[slot] = next(self.count)
        index = access.index[-1].substitute(_filled_in(point))
        indices = tuple(self._tile(tile, point) for _, tile in access.indirect)
        return numbers[slot], tensor.memory, access.dtype, access.shape, index, indices, access.indirect_stride


def _filled_in(point: Point) -> Callable[[Var], Expr | None]:
    return lambda var: Expr(point[var]) if var in point else None
