"""A form of folded code that is equal only where the flat traces are."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from penguin_ir.access import Access
from penguin_ir.affine import Expr, Predicate, Var
from penguin_ir.function import Alloc, Block, Loop
from penguin_ir.instructions import Instruction
from penguin_ir.passes.loops.templates import simplest, text_parts
from penguin_ir.tensor import Lookup, Tensor, Text

# Folding may leave so few iterations as they are, so a signature unrolls them.
_UNROLLED_TRIPS = 2

# The loop variables of the signatures that are to be compared, by depth and highest value.
Counters = dict[tuple[int, int], Var]


def signature(block: Block, values: Mapping[Var, Expr], counters: Counters) -> list[Any]:
    """An entry for each instruction and loop, with these values for some of the variables."""
    return list(_Signer(values, counters).block(block, 0))


class _Signer:
    def __init__(self, values: Mapping[Var, Expr], counters: Counters) -> None:
        self.values = dict(values)
        self.counters = counters
        self.depths: dict[Tensor, int] = {}  # For the tensors that the block allocates: how many loops are around.
        self.numbers: dict[Tensor, int] = {}
        self.count = 0

    def block(self, block: Block, depth: int) -> Iterator[Any]:
        for statement in block:
            if isinstance(statement, Alloc):
                self.depths[statement.tensor] = depth
                self.numbers.pop(statement.tensor, None)
            elif isinstance(statement, Instruction):
                fields = [self.value(vars(statement)[name]) for name in statement.defaults]
                yield type(statement), fields, [(name, self.text(text)) for name, text in statement.hints]
            elif isinstance(statement, Loop):
                yield from self.loop(statement, depth)
            else:
                yield statement

    def loop(self, loop: Loop, depth: int) -> Iterator[Any]:
        axis = loop.axis
        assert isinstance(axis.stop, Expr)
        start, trips = (expr.substitute(self.values.get) for expr in (axis.start, axis.stop - axis.start))
        if trips.terms or trips.const > _UNROLLED_TRIPS:
            high = max(0, trips.bounds()[1] - 1)
            self.values[axis.var] = start + Expr.of(self.counters.setdefault((depth, high), Var("", 0, high)))
            yield trips, list(self.block(loop.body, depth + 1))
            return
        for trip in range(trips.const):
            self.values[axis.var] = start + trip
            yield from self.block(loop.body, depth)

    def value(self, value: Any) -> Any:
        if isinstance(value, Access):
            return self.tensor(value.tensor), *map(self.value, value[1:])
        if isinstance(value, Expr):
            return simplest(value.substitute(self.values.get))
        if isinstance(value, Predicate):
            condition = value.substitute(self.values.get)
            return condition if condition.decided() is None else repr(condition.decided())
        if isinstance(value, Lookup):
            index = self.value(value.index)
            return value.values[index] if index in range(len(value.values)) else (value.values, index)
        if isinstance(value, bool | float):
            return value.hex() if isinstance(value, float) else repr(value)
        return tuple(map(self.value, value)) if type(value) is tuple else value

    def text(self, text: str | Text) -> Any:
        return self.value(text_parts(text))

    def tensor(self, tensor: Tensor) -> Any:
        """One from outside stands for itself. The others are numbered in the order of their first use."""
        if tensor not in self.depths:
            return tensor
        if tensor not in self.numbers:
            self.numbers[tensor] = self.count = self.count + 1
        place = tensor.placement and self.value(tuple(vars(tensor.placement).values()))
        kind = tensor.shape, tensor.dtype, tensor.memory, tensor.par_dim, place, self.text(tensor.label)
        return self.numbers[tensor], self.depths[tensor], kind
