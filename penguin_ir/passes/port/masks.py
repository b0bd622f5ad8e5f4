"""Removes masks. What selects a rectangle becomes a branch on the loop variables and a smaller slice."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.affine import ALWAYS, NEVER, Constraint, Expr, Predicate, TileAxis
from penguin_ir.function import Block, If
from penguin_ir.instructions import Instruction
from penguin_ir.passes.port.building import (
    Place,
    cannot_port,
    changed,
    is_dma,
    narrowed,
    partition_group,
    scratch,
    undecided,
)
from penguin_ir.passes.port.predication import can_predicate, predicated

_Box = dict[int, range]  # For some axes, the positions along each.

_MOST_POINTS = 1 << 22
_LONGEST_CHAIN = 4  # Of `elif`s. Python nests them, and so has a limit.
# These read their operands whole, whatever the mask.
_MASK_ONLY_THE_RESULT = ir.StreamShuffleInst, ir.IndirectCopy, ir.GetSequenceBounds, ir.RandomFillOp


def unmask(op: Instruction, place: Place) -> Block | None:
    if op.mask is ALWAYS or op.mask == ALWAYS:
        return None
    mask = undecided(op.mask, place.known)
    if mask in (ALWAYS, NEVER):
        return [changed(op, mask=ALWAYS)] * (mask == ALWAYS)
    if not mask.tile_axes():
        return [If(mask, [changed(op, mask=ALWAYS)], [])]
    if isinstance(op, _MASK_ONLY_THE_RESULT):
        return _masked_result(op)
    for constraint in sorted(mask.constraints(), key=lambda c: len(c.expr.tile_axes())):
        if (cases := _by_cases(changed(op, mask=mask), constraint, place)) is not None:
            return cases
    return predicated(changed(op, mask=mask), place)


def _masked_result(op: Instruction) -> Block:
    dst = op.written()[0].reshape(op.domain)
    alloc, whole = scratch(dst, "unmasked")
    kept: Block = [ir.TensorCopyOp(dst=whole, src=dst, mask=op.mask)] * isinstance(op, ir.StreamShuffleInst)
    return [alloc, *kept, changed(op, dst=whole, mask=ALWAYS), ir.TensorCopyOp(dst=dst, src=whole, mask=op.mask)]


def _by_cases(op: Instruction, constraint: Constraint, place: Place) -> Block | None:
    """Branches on where the constraint selects all, nothing or a box; None if that is no help."""

    def assuming(truth: Predicate) -> Instruction:
        return changed(op, mask=op.mask.map(lambda c: truth if c == constraint else Predicate([(c,)])))

    expr = constraint.expr
    if not expr.tile_axes():
        return [If(Predicate([(constraint,)]), [assuming(ALWAYS)], [assuming(NEVER)])]
    within = expr.tile_terms()
    if not all(isinstance(var, TileAxis) for var in within.variables()):
        return None
    origin, axes = expr - within, sorted(within.tile_axes(), key=lambda axis: axis.position)
    offsets = within.evaluate(dict(zip(axes, np.indices([axis.size for axis in axes], sparse=True), strict=True)))
    can_slice = all(constraint in clause for clause in op.mask.clauses)

    def selected(value: int) -> _Box | bool | None:
        holds = offsets == -value if constraint.is_equality else offsets >= -value
        if holds.all() or not holds.any():
            return bool(holds.any())
        hits = zip(axes, np.nonzero(holds), strict=True)
        box = {axis.position: range(int(at.min()), int(at.max()) + 1) for axis, at in hits}
        is_slice = can_slice and math.prod(map(len, box.values())) == holds.sum()
        return box if is_slice and (0 not in box or _may_start(op, box[0], place)) else None

    runs = [(kind, list(values)) for kind, values in itertools.groupby(_values(op, origin, place), selected)]
    if [kind for kind, _ in runs] == [None]:
        return None

    def case(kind: _Box | bool | None) -> Instruction:
        if not isinstance(kind, dict):
            return op if kind is None else assuming(ALWAYS if kind else NEVER)
        sliced = assuming(ALWAYS)
        for axis, stretch in kind.items():
            if len(stretch) < op.domain[axis]:
                sliced = narrowed(sliced, axis, Expr(stretch.start), len(stretch))
        return sliced

    return _branches(origin, [(values[0], values[-1], case(kind)) for kind, values in runs])


def _may_start(op: Instruction, partitions: range, place: Place) -> bool:
    if partitions.start and place.carries_sums and op.uses_accumulators:
        return False  # A slice would use the accumulators of other partitions.
    return is_dma(op) or partitions.start % partition_group(len(partitions)) == 0 or not can_predicate(op, place)


def _values(op: Instruction, expr: Expr, place: Place) -> list[int]:
    """Every value that the expression may take here, in rising order."""
    variables = list(dict.fromkeys(expr.variables()))
    ranges = [var.values for var in variables]
    if math.prod(map(len, ranges)) > _MOST_POINTS:
        names = " and ".join(f"`{var.name}`" for var in variables)
        raise cannot_port(op, f"the mask depends on {names}, with too many values to go through", "slice the tile")
    point = dict(zip(variables, np.ix_(*ranges), strict=True))
    known = Predicate([tuple(c for c in place.known if point.keys() >= set(c.expr.variables()))])
    values, possible = np.broadcast_arrays(expr.evaluate(point), known.evaluate(point))
    return list(map(int, np.unique(values[possible])))


def _branches(origin: Expr, runs: Sequence[tuple[int, int, Instruction]]) -> Block:
    """Each run gives the instruction for the values of `origin` from a low one to a high one."""
    if len(runs) > _LONGEST_CHAIN:
        return [
            If(Predicate.of(origin - low) & Predicate.of(high - origin), [op], []) for low, high, op in reversed(runs)
        ]
    block: Block = []
    for low, _, op in runs:
        block = [If(Predicate.of(origin - low), [op], block)] if block else [op]
    return block


RULES = (unmask,)
