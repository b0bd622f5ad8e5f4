"""Instructions that choose between values, or search for them."""

from __future__ import annotations

from typing import Any

import numpy as np

from nki_roundtrip.frontends.beta1 import operands
from nki_roundtrip.frontends.beta1.indices import TileIndex, TileMask
from nki_roundtrip.frontends.beta1.isa import constants
from nki_roundtrip.frontends.beta1.isa.elementwise import along_free_axes
from nki_roundtrip.frontends.beta1.lowering import compute, perform, spread
from nki_roundtrip.frontends.beta1.masks import mask_over
from nki_roundtrip.frontends.beta1.shapes import broadcast_pair
from nki_roundtrip.frontends.beta1.tile import Tile
from penguin_ir import Access, Shape
from penguin_ir import instructions as ir
from penguin_ir.dtypes import FLOAT32_MIN
from penguin_ir.enums import ReduceCmd


def widened(shape: Shape, condition: Any) -> Shape:
    """A tile's shape, with its axes of one element repeated along those of a condition on indices."""
    if not isinstance(condition, TileMask):
        return shape
    if len(condition.shape) != len(shape):
        # Free axes of different ranks pair up by their lengths, which leaves only a column to repeat.
        shapes = broadcast_pair(shape, condition.shape) if max(shape[1:]) == 1 else None
        return shapes[2] if shapes else shape
    return tuple(theirs if mine == 1 else mine for mine, theirs in zip(shape, condition.shape, strict=True))


def affine_select(
    pred: Any, on_true_tile: Tile, on_false_value: Any, *, mask: Any = None, dtype: Any = None, **kwargs: Any
) -> Tile:
    tile = operands.tile(on_true_tile, "on_true_tile")
    pred = pred > 0 if isinstance(pred, TileIndex) else pred
    tile = spread(tile, widened(tile.shape, pred))
    instruction = ir.AffSelTensorScalarOp(
        pred=mask_over(pred, tile.shape),
        on_true_tile=tile,
        on_false_value=operands.scalar(on_false_value, "on_false_value"),
    )
    return compute(instruction, dtype, mask, kwargs)


def range_select(
    *,
    on_true_tile: Tile,
    comp_op0: Any,
    comp_op1: Any,
    bound0: Tile,
    bound1: Tile,
    reduce_cmd: constants.reduce_cmd = constants.reduce_cmd.idle,
    reduce_res: Tile | None = None,
    reduce_op: Any = np.amax,
    range_start: Any = 0,
    on_false_value: Any = FLOAT32_MIN,
    mask: Any = None,
    dtype: Any = None,
    **kwargs: Any,
) -> Tile:
    tile = operands.tile(on_true_tile, "on_true_tile")
    instruction = ir.RangeSelect(
        on_true_tile=tile,
        comp_op0=operands.alu_op(comp_op0, "comp_op0"),
        comp_op1=operands.alu_op(comp_op1, "comp_op1"),
        bound0=operands.per_partition(bound0, "bound0", tile),
        bound1=operands.per_partition(bound1, "bound1", tile),
        reduce_cmd=operands.choice(ReduceCmd, reduce_cmd, "reduce_cmd"),
        reduce_res=operands.optional_destination(reduce_res, "reduce_res"),
        reduce_op=operands.alu_op(reduce_op, "reduce_op"),
        range_start=operands.integer(range_start, "range_start"),
        on_false_value=operands.number(on_false_value, "on_false_value"),
    )
    return compute(instruction, dtype, mask, kwargs)


def select_reduce(
    *,
    dst: Tile,
    predicate: Tile,
    on_true: Tile,
    on_false: Any,
    reduce_res: Tile | None = None,
    reduce_cmd: constants.reduce_cmd = constants.reduce_cmd.idle,
    reduce_op: Any = np.amax,
    reverse_pred: bool = False,
    mask: Any = None,
    dtype: Any = None,
    **kwargs: Any,
) -> None:
    tile = operands.tile(on_true, "on_true")
    instruction = ir.SelectReduce(
        dst=operands.destination(dst, "dst", dtype),
        predicate=operands.tile(predicate, "predicate"),
        on_true=tile,
        on_false=operands.vector(on_false, "on_false", tile),
        reduce_res=operands.optional_destination(reduce_res, "reduce_res"),
        reduce_cmd=operands.choice(ReduceCmd, reduce_cmd, "reduce_cmd"),
        reduce_op=operands.alu_op(reduce_op, "reduce_op"),
        reverse_pred=bool(reverse_pred),
    )
    perform(instruction, mask, kwargs)


def tensor_copy_predicated(
    *,
    src: Any,
    dst: Tile,
    predicate: Tile,
    reverse_pred: bool = False,
    mask: Any = None,
    dtype: Any = None,
    **kwargs: Any,
) -> None:
    target, source = operands.destination(dst, "dst", dtype), operands.tile_or_scalar(src, "src")
    instruction = ir.TensorCopyPredicated(
        dst=target,
        src=along_free_axes(source, target) if isinstance(source, Access) else source,
        predicate=along_free_axes(operands.tile(predicate, "predicate"), target),
        reverse_pred=bool(reverse_pred),
    )
    perform(instruction, mask, kwargs)


def max8(*, src: Tile, mask: Any = None, dtype: Any = None, **kwargs: Any) -> Tile:
    return compute(ir.SundaMax8(src=operands.tile(src, "src")), dtype, mask, kwargs)


def nc_find_index8(*, data: Tile, vals: Tile, mask: Any = None, dtype: Any = None, **kwargs: Any) -> Tile:
    return compute(
        ir.SundaMaxIndex8(data=operands.tile(data, "data"), vals=operands.tile(vals, "vals")),
        dtype,
        mask,
        kwargs,
    )


def nc_match_replace8(
    *,
    data: Tile,
    vals: Tile,
    imm: Any,
    dst_idx: Tile | None = None,
    mask: Any = None,
    dtype: Any = None,
    **kwargs: Any,
) -> Tile:
    instruction = ir.SundaMatchReplace8(
        dst_idx=operands.optional_destination(dst_idx, "dst_idx"),
        data=operands.tile(data, "data"),
        vals=operands.tile(vals, "vals"),
        imm=operands.number(imm, "imm"),
    )
    return compute(instruction, dtype, mask, kwargs)


def sequence_bounds(*, segment_ids: Tile, dtype: Any = None) -> Tile:
    return compute(ir.GetSequenceBounds(segment_ids=operands.tile(segment_ids, "segment_ids")), dtype)
