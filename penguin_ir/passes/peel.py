"""Splits a loop where its masks begin to bite, so that the whole tiles before a ragged edge need none."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator

from penguin_ir.affine import ALWAYS, Expr
from penguin_ir.analysis.layout import is_linear_in
from penguin_ir.enums import Memory
from penguin_ir.function import Alloc, Axis, Block, Loop, walk
from penguin_ir.instructions import Instruction
from penguin_ir.passes.rewrite import map_blocks, substituted

# Each split doubles the code inside it.
_MOST_NESTED_SPLITS = 3


def peel_ragged_edges(block: Block, splits: int = 0) -> Block:
    peeled: Block = []
    for statement in block:
        if isinstance(statement, Instruction) and statement.mask != ALWAYS and statement.mask.decided():
            statement = dataclasses.replace(statement, mask=ALWAYS)
        parts: Block = list(_parts(statement)) if isinstance(statement, Loop) and splits < _MOST_NESTED_SPLITS else []
        peel = functools.partial(peel_ragged_edges, splits=splits + bool(parts))
        peeled += [map_blocks(part, peel) for part in parts or [statement]]
    return peeled


def _parts(loop: Loop) -> Iterator[Loop]:
    """The loop as two, or nothing."""
    axis, var = loop.axis, loop.axis.var
    if not axis.trip_count or axis.start.terms or axis.step < 0:
        return
    inside = list(walk(loop.body))
    # A shared tensor is known to the other programs by its one allocation.
    if any(isinstance(s, Alloc) and s.tensor.memory is Memory.shared_hbm for s in inside):
        return
    tests = {c for s in inside if isinstance(s, Instruction) for c in s.mask.constraints() if not c.is_equality}
    slopes = {c.expr: c.expr.coefficient(var) for c in tests if c.expr.tile_axes() and is_linear_in(c.expr, var)}
    lasts = [(expr - Expr.of(var) * slope).bounds()[0] // -slope for expr, slope in slopes.items() if slope < 0]
    last = min((value for value in lasts if var.low <= value < var.high), default=None)
    if last is None:
        return
    middle = Expr(last + axis.step - (last - var.low) % axis.step)
    for start, stop in ((axis.start, middle), (middle, axis.stop)):
        part = Axis.over(var.name, axis.type, start, stop, axis.step)
        yield dataclasses.replace(loop, axis=part, body=substituted(loop.body, {var: Expr.of(part.var)}))
