"""Selects and searches."""

from __future__ import annotations

from typing import Any

import numpy as np

from penguin_ir import Access
from penguin_ir import instructions as ir
from penguin_ir.dtypes import Array, DType, float32
from penguin_ir.enums import Engine
from simulator.numerics import UFUNCS, cast, f32, filled, unwritten
from simulator.program import Program
from simulator.semantics.accumulators import accumulate
from simulator.semantics.registry import Masking, Partial, meaning


def _as_destination(value: Any, dst: Access) -> Array:
    """Brings both arms of a select to one type, without costing an integer its low bits."""
    if dst.dtype.is_float:
        return f32(value)
    return cast(value, dst.dtype) if isinstance(value, np.ndarray) else filled(value, dst.dtype)


@meaning(ir.TensorSelect, batches=True)
def where(op: ir.TensorSelect, program: Program, condition: Array, x: Any, y: Any) -> Array:
    return np.where(f32(condition) != 0, _as_destination(x, op.dst), _as_destination(y, op.dst))


@meaning(ir.TensorCopyPredicated)
def tensor_copy_predicated(op: ir.TensorCopyPredicated, program: Program, src: Any, predicate: Array) -> Partial:
    value = src if isinstance(src, np.ndarray) else _as_destination(src, op.dst)
    return Partial(value, (predicate != 0) ^ op.reverse_pred)


@meaning(ir.AffSelTensorScalarOp, batches=True)
def affine_select(op: ir.AffSelTensorScalarOp, program: Program, pred: Array, on_true: Array, on_false: Any) -> Array:
    return np.where(pred, _as_destination(on_true, op.dst), _as_destination(on_false, op.dst))


@meaning(ir.RegisterAffineSelect)
def register_affine_select(
    op: ir.RegisterAffineSelect, program: Program, on_true: Array, on_false: Any, expr: Array, offset: Array
) -> Array:
    holds = UFUNCS[op.cmp_op]((expr + offset).astype(np.int32), 0)
    return np.where(holds, _as_destination(on_true, op.dst), _as_destination(on_false, op.dst))


@meaning(ir.RangeSelect, batches=True)
def range_select(op: ir.RangeSelect, program: Program, on_true: Array, bound0: Array, bound1: Array, start: int) -> Any:
    free = op.domain[1:]
    box = program.box[1:] if program.box else map(range, free)
    position = f32(start + np.ravel_multi_index(np.ix_(*box), free).ravel())
    keep = UFUNCS[op.comp_op0](position, f32(bound0)) & UFUNCS[op.comp_op1](position, f32(bound1))
    result = np.where(keep, f32(on_true), f32(op.on_false_value))
    return result, accumulate(program, Engine.vector, op.reduce_cmd, op.reduce_op, result)


@meaning(ir.SelectReduce, batches=True)
def select_reduce(op: ir.SelectReduce, program: Program, predicate: Array, on_true: Array, on_false: Any) -> Any:
    result = np.where((predicate != 0) ^ op.reverse_pred, f32(on_true), f32(on_false))
    return result, accumulate(program, Engine.vector, op.reduce_cmd, op.reduce_op, result)


@meaning(ir.SundaMax8, masking=Masking.RECTANGLE, batches=True)
def max8(op: ir.SundaMax8, program: Program, src: Array) -> Array:
    if src.shape[-1] < 8:
        raise op.refuse("shape-mismatch", f"the mask leaves {src.shape[-1]} elements", "leave at least 8")
    return np.sort(np.partition(f32(src), -8, axis=-1)[..., -8:], axis=-1)[..., ::-1]


def _claim(data: Array, vals: Array, slots: range) -> tuple[Array, Array]:
    """Gives each value in turn the first position that holds it and is still free, or else -1."""
    data, vals = f32(data), f32(vals)
    taken = np.zeros(data.shape, np.bool_)
    positions = np.empty(vals.shape, np.int64)
    for slot in slots:
        matches = (data == vals[..., slot, None]) & ~taken
        first = matches.argmax(axis=-1, keepdims=True)
        found = np.take_along_axis(matches, first, axis=-1)
        np.put_along_axis(taken, first, found | np.take_along_axis(taken, first, axis=-1), axis=-1)
        positions[..., slot] = np.where(found, first, -1)[..., 0]
    return positions, taken


@meaning(ir.SundaMaxIndex8, masking=Masking.RECTANGLE)
def find_index8(op: ir.SundaMaxIndex8, program: Program, data: Array, vals: Array) -> Array:
    return _claim(data, vals, range(8))[0].astype(op.dst.dtype.storage)


@meaning(ir.SundaMatchReplace8, masking=Masking.RECTANGLE)
def match_replace8(op: ir.SundaMatchReplace8, program: Program, data: Array, vals: Array) -> Any:
    positions, taken = _claim(data, vals, range(7, -1, -1))
    replaced = np.where(taken, f32(op.imm), f32(data))
    return replaced if op.dst_idx is None else (replaced, positions.astype(op.dst_idx.dtype.storage))


def _down_partitions(results: Array, dtype: DType) -> Partial:
    """Lays out each group's results. Whole columns are written, so the last one may end in garbage."""
    *batch, _, k = results.shape
    slots = unwritten((*results.shape[:-1], 16 * k), dtype)
    slots[..., :k] = results
    tile = slots.reshape(*results.shape[:-1], k, 16).swapaxes(-1, -2).reshape(*batch, -1, k)
    return Partial(tile, np.broadcast_to(16 * np.arange(k) < k, tile.shape))


@meaning(ir.TopKOp, masking=Masking.RESULT)
def topk(op: ir.TopKOp, program: Program, src: Array) -> tuple[Partial, Partial]:
    *batch, partitions, _ = src.shape
    groups = f32(src).reshape(*batch, partitions // 16, 16, -1).swapaxes(-1, -2)
    values = groups.reshape(*batch, partitions // 16, -1)[..., : op.n]
    descending = np.argsort(-values, axis=-1, kind="stable")[..., : op.k]
    # Unsorted, 0.6 promises ascending order, and 0.7 none.
    order = descending if op.sorted else descending[..., ::-1]
    return _down_partitions(np.take_along_axis(values, order, -1), float32), _down_partitions(order, op.idx_dst.dtype)


@meaning(ir.GetSequenceBounds, masking=Masking.RESULT)
def sequence_bounds(op: ir.GetSequenceBounds, program: Program, ids: Array) -> Array:
    count = ids.shape[-1]
    position = np.arange(count)
    edge = np.ones((*ids.shape[:-1], 1), np.bool_)
    changes = ids[..., 1:] != ids[..., :-1]
    starts = np.maximum.accumulate(np.where(np.concatenate([edge, changes], -1), position, 0), axis=-1)
    marks = np.where(np.concatenate([changes, edge], -1), position + 1, count)
    ends = np.minimum.accumulate(marks[..., ::-1], axis=-1)[..., ::-1]
    return np.concatenate([np.where(ids == 0, count, starts), np.where(ids == 0, -1, ends)], -1).astype(np.int32)
