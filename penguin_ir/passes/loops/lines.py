"""The code that lies on a line through two stretches, which differ only in their integers."""

from __future__ import annotations

import dataclasses
from typing import Any

from penguin_ir.access import Access
from penguin_ir.affine import ZERO, Expr, Predicate, Var, as_expr
from penguin_ir.function import Alloc, Axis, Block, Loop, walk
from penguin_ir.instructions import Instruction
from penguin_ir.passes.loops.templates import join_text, simplest, text_parts
from penguin_ir.tensor import AddressPlacement, Lookup, Tensor, Text


class Unlike(Exception):
    """The stretches have no line through them."""


def line_through(first: Block, second: Block, step: Expr) -> Block:
    """A guess at the block that is `first` where `step` is 0 and `second` where it is 1.

    Whatever is no integer is taken from the first, so the caller has to check the guess.
    """
    return _Line(step).block(first, second)


def _pairs(first: Any, second: Any) -> zip[tuple[Any, Any]]:
    if len(first) != len(second):
        raise Unlike
    return zip(first, second, strict=True)


def _term_count(block: Block) -> int:
    return sum(len(index.terms) for op in walk(block) for access in op.accesses() for index in access.index)


class _Line:
    def __init__(self, step: Expr) -> None:
        self.step = step
        self.variables: dict[Var, Expr] = {}
        self.tensors: dict[Tensor, Tensor] = {}

    def block(self, first: Block, second: Block) -> Block:
        return [self.value(*pair) for pair in _pairs(first, second)]

    def value(self, first: Any, second: Any) -> Any:
        if type(first) is not type(second):
            raise Unlike
        if isinstance(first, Instruction):
            return self.instruction(first, second)
        if isinstance(first, Loop):
            return self.loop(first, second)
        if isinstance(first, Alloc):
            return dataclasses.replace(first, tensor=self.tensor(first.tensor, second.tensor))
        if isinstance(first, Access):
            return first._replace(
                tensor=self.tensors.get(first.tensor, first.tensor),
                index=self.value(first.index, second.index),
                indirect=self.value(first.indirect, second.indirect),
            )
        if isinstance(first, Expr):
            return first.substitute(self.variables.get) + self.step * (second.const - first.const)
        if isinstance(first, Predicate):
            others = {mine: theirs.expr for mine, theirs in _pairs([*first.constraints()], [*second.constraints()])}
            return first.map(lambda c: Predicate.of(self.value(c.expr, others[c]), c.is_equality))
        return tuple(self.value(*pair) for pair in _pairs(first, second)) if type(first) is tuple else first

    def integer(self, first: Any, second: Any) -> Any:
        """As `value`, where plain integers may differ too."""
        if type(first) in (int, Expr) and type(second) in (int, Expr):
            return simplest(self.value(as_expr(first), as_expr(second)))
        if type(first) is type(second) is Lookup:
            return Lookup(first.values, self.value(first.index, second.index))
        if type(first) is type(second) is tuple:
            return tuple(self.integer(*pair) for pair in _pairs(first, second))
        return self.value(first, second)

    def text(self, first: str | Text, second: str | Text) -> str | Text:
        words, numbers = text_parts(first)
        return join_text(words, self.integer(numbers, text_parts(second)[1]))

    def instruction(self, first: Instruction, second: Instruction) -> Instruction:
        fields = {
            name: (self.integer if name in first.affine_fields else self.value)(vars(first)[name], vars(second)[name])
            for name in first.defaults
        }
        hints = tuple(
            (name, self.text(mine, theirs)) for (name, mine), (_, theirs) in _pairs(first.hints, second.hints)
        )
        return dataclasses.replace(first, **fields, hints=hints)

    def tensor(self, first: Tensor, second: Tensor) -> Tensor:
        tensor = self.tensors[first] = dataclasses.replace(first, label=self.text(first.label, second.label))
        if isinstance(mine := first.placement, AddressPlacement) and isinstance(second.placement, AddressPlacement):
            theirs = second.placement
            tensor.placement = AddressPlacement(
                self.integer(mine.partition, theirs.partition), self.integer(mine.offset, theirs.offset)
            )
        return tensor

    def loop(self, first: Loop, second: Loop) -> Loop:
        """A loop that shrinks may lose its first iterations or its last: whichever makes its indices simpler."""
        mine, theirs = first.axis, second.axis
        start, stop = self.value(mine.start, theirs.start), self.value(mine.stop, theirs.stop)
        rate = sum((stop - start).coefficient(var) for var in self.step.variables())
        choices = []
        for shift in [ZERO] + [Expr(0, self.step.terms) * -rate] * (rate < 0):
            axis = Axis.over("", mine.type, start + shift, stop + shift)
            self.variables[mine.var] = Expr.of(axis.var) - shift
            choices.append(Loop(axis, self.block(first.body, second.body), source=first.source))
        return min(choices, key=lambda loop: _term_count(loop.body))
