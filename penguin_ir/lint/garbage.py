"""Follows one undefined element from instruction to instruction, to learn whether it matters.

Kernels often compute on the padding of a tile and then store only the rest, which is harmless.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.access import identity_index
from penguin_ir.affine import Predicate, Var
from penguin_ir.dtypes import Array
from penguin_ir.enums import ALUOpcode, ReduceCmd
from penguin_ir.instructions import Instruction, Layout
from penguin_ir.lint.history import History, Unrolled, element_name
from penguin_ir.lint.touches import Touch, touches_of

_MOST_STEPS = 100

_POSITION_KEEPING = (
    *(ir.DMACopyOp, ir.AtomicRMWOp, ir.DMAComputeOp, ir.TensorCopyOp, ir.BroadcastPartition, ir.NeuronReduceMacro),
    *(ir.ActivationOp, ir.Activate2Op, ir.ExponentialOp, ir.ReciprocalOp, ir.DropoutMaskInst, ir.AllReduceOp),
    *(ir.TensorTensorOp, ir.TensorScalarPtrOp, ir.TensorScalarCacheReduce, ir.AffSelTensorScalarOp),
    *(ir.RegisterMoveOp, ir.RegisterLoadOp, ir.RegisterStoreOp, ir.ScalarLoadOp, ir.ScalarStoreOp, ir.ScalarArithOp),
)
_SCANS = (ir.TensorTensorScanOp, ir.TensorScalarCacheCumulative)
_ROW_SUMMARIES = (ir.SundaBNStats, ir.SundaBNAggr, ir.SundaMax8)


class Fate(NamedTuple):
    output: str = ""  # An element that the caller gets and that the value reaches.
    is_discarded: bool = False  # With neither, it is not known.


def fate(kernel: Unrolled, history: History, event: int, byte: int) -> Fate:
    """What becomes of a byte that an event reads."""
    pending, is_discarded = [(history, event, byte)], True
    for _ in range(_MOST_STEPS):
        if not pending:
            return Fate(is_discarded=is_discarded)
        history, event, byte = pending.pop()
        touch, time = history.touch_of(event), int(history.time[event])
        if touch.role == "result":
            return Fate(element_name(history.tensor, byte))
        steps, is_all = _step(touch, time, byte)
        is_discarded &= is_all
        for written, byte in steps:
            reached = kernel.histories.get(written.access.tensor)
            events = reached.events_at(byte, time) if reached else None
            if reached is None or events is None:
                is_discarded = False
                continue
            later = [at for at in events if reached.time[at] > time][:_MOST_STEPS]
            is_discarded &= len(later) < _MOST_STEPS
            for at in _until_overwritten(reached, later):
                if reached.touch_of(at).is_certain:
                    pending.append((reached, at, byte))
                else:
                    is_discarded = False
    return Fate()


def _until_overwritten(history: History, events: list[int]) -> Iterator[int]:
    """The reads that see a value, and last the write that may or may not replace it."""
    for event in events:
        touch = history.touch_of(event)
        if not touch.is_write:
            yield event
        elif not touch.is_certain:
            yield event
            return
        elif not adds_to_destination(touch, history.time[event]):
            return


def adds_to_destination(touch: Touch, time: int) -> bool:
    op = touch.site.statement
    assert isinstance(op, Instruction)
    accumulate = getattr(op, "accumulate", None)
    return bool(accumulate.evaluate(touch.site.point(time)) if isinstance(accumulate, Predicate) else op.combiner)


def _step(touch: Touch, time: int, byte: int) -> tuple[list[tuple[Touch, int]], bool]:
    """Some bytes that the instruction computes from this one, and whether they stand for all that it does."""
    op, point = touch.site.statement, touch.site.point(time)
    positions = _positions(touch, point, byte)
    if not isinstance(op, Instruction) or touch.role == "index" or not positions.size:
        return [], False
    if _clears(op):
        return [], True
    found = []
    is_all = len(positions) == 1 and op.accumulator_command is ReduceCmd.idle
    for written in touches_of(touch.site):
        if written.is_write:
            position, is_only = _result_position(op, touch, written, int(positions[0]))
            is_all &= is_only
            if position is not None and written.is_certain and not written.access.indirect:
                values = point | _tile_point(written, np.unravel_index(position, written.access.shape))
                element = int(written.access.joined_index().evaluate(values))
                if written.mask.evaluate(values) and 0 <= element < math.prod(written.access.dims):
                    found.append((written, element * written.access.dtype.itemsize))
                    continue
            is_all = False
    return found, is_all and bool(found)


def _clears(op: Instruction) -> bool:
    """Whether it makes zero of any input. A float might be a NaN, which no product clears."""
    if not isinstance(op, ir.TensorScalarPtrOp) or op.op1 or op.data.dtype.is_float:
        return False
    return op.op0 in (ALUOpcode.multiply, ALUOpcode.bitwise_and) and op.operand0 == 0


def _tile_point(touch: Touch, position: Iterable[Any]) -> dict[Var, Any]:
    axes = identity_index(touch.access.shape)
    return {axis: at for index, at in zip(axes, position, strict=True) for axis in index.tile_axes()}


def _positions(touch: Touch, point: dict[Var, int], byte: int) -> Array:
    """Where in the operand, counted in row-major order, a byte of its tensor is."""
    access = touch.access
    values = point | _tile_point(touch, np.indices(access.shape, sparse=True))
    is_here = (access.joined_index().evaluate(values) == byte // access.dtype.itemsize) & touch.mask.evaluate(values)
    return np.flatnonzero(np.broadcast_to(is_here, access.shape))


def _result_position(op: Instruction, read: Touch, written: Touch, position: int) -> tuple[int | None, bool]:
    """An element of a result that depends on one of an input, and whether the others that do share its fate.

    Those of one partition are taken to, as padding is whole rows or whole columns.
    """
    source, result = read.access, written.access
    partition, column = divmod(position, source.free_size)
    if isinstance(op, _POSITION_KEEPING + _SCANS):
        layouts = {op.layout(operand) for operand in op.operands if operand.name in (read.role, written.role)}
        if Layout.VECTOR in layouts:
            return partition * result.free_size, True
        return (position if source.size == result.size else None), not isinstance(op, _SCANS)
    if isinstance(op, ir.TensorReduceOp):
        return position // (source.size // result.size), True
    if isinstance(op, _ROW_SUMMARIES):
        return partition * result.free_size + isinstance(op, ir.SundaBNStats), True
    if isinstance(op, ir.PartitionReduceOp):
        return column, True
    if isinstance(op, ir.TransposeOp):
        return column * source.partitions + partition, True
    if isinstance(op, ir.DMATransposeCopy):
        at = np.unravel_index(position, source.shape)
        return int(np.ravel_multi_index([at[axis] for axis in op.axes], op.result_shape())), True
    if isinstance(op, ir.MatMulOp):
        # Of a whole row or column, the one element that is also right for a product with the identity.
        rows, columns = result.partitions, result.free_size
        row, column = (column, partition) if read.role == "stationary" else (partition, column)
        return row % rows * columns + column % columns, True
    return None, False
