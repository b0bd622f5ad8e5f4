"""Instructions that fold or scan."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.beta1 import operands
from nki_roundtrip.frontends.beta1.isa import constants
from nki_roundtrip.frontends.beta1.lowering import compute, perform
from nki_roundtrip.frontends.beta1.masks import mask_over
from nki_roundtrip.frontends.beta1.tile import Tile
from penguin_ir import Access, KernelError, Shape
from penguin_ir import instructions as ir
from penguin_ir.affine import tile_index
from penguin_ir.enums import ARITHMETIC_OPS, UNARY_OPS, ReduceCmd


def free_axes(data: Access, axis: Any) -> Shape:
    rank = len(data.shape)
    items = axis if isinstance(axis, tuple | list | range) else [] if axis is None else [axis]
    given = [operands.count(item, "axis") for item in items]
    axes = tuple(sorted({item % rank for item in given}))
    if not axes or axes[0] == 0 or any(not -rank <= item < rank for item in given):
        raise KernelError(
            "invalid-axis",
            f"axis={axis!r} does not name free axes of `{data.tensor.name}`, whose shape is {data.shape}",
            "reduce over axes from 1 on; across partitions, use nisa.tensor_partition_reduce",
        )
    return axes


def tensor_reduce(
    op: Any,
    data: Tile,
    axis: Any,
    *,
    mask: Any = None,
    dtype: Any = None,
    negate: bool = False,
    keepdims: bool = False,
    **kwargs: Any,
) -> Tile:
    tile = operands.tile(data, "data")
    axes = free_axes(tile, axis)
    # The engine reduces the last axes, so the access pattern is reordered to put these there.
    order = [a for a in range(len(tile.shape)) if a not in axes] + list(axes)
    is_reordered = order != sorted(order)
    moved = [tile_index(order.index(a), size) for a, size in enumerate(tile.shape)]
    instruction = ir.TensorReduceOp(
        op=operands.alu_op(op, "op"),
        data=tile.permute(order) if is_reordered else tile,
        axis=tuple(range(len(order) - len(axes), len(order))),
        negate=bool(negate),
        keepdims=bool(keepdims) and not is_reordered,
        mask=mask_over(mask, tile.shape).at(moved),
    )
    result = compute(instruction, dtype, None, kwargs)
    if keepdims and is_reordered:
        return Tile(result.access.reshape(tuple(1 if a in axes else size for a, size in enumerate(tile.shape))))
    return result


def tensor_partition_reduce(op: Any, data: Tile, *, mask: Any = None, dtype: Any = None, **kwargs: Any) -> Tile:
    return compute(
        ir.PartitionReduceOp(op=operands.alu_op(op, "op"), data=operands.tile(data, "data")),
        dtype,
        mask,
        kwargs,
    )


def tensor_tensor_scan(
    data0: Tile,
    data1: Tile,
    initial: Any,
    op0: Any,
    op1: Any,
    reverse0: bool = False,
    reverse1: bool = False,
    *,
    dtype: Any = None,
    mask: Any = None,
    **kwargs: Any,
) -> Tile:
    first = operands.tile(data0, "data0")
    instruction = ir.TensorTensorScanOp(
        data0=first,
        data1=operands.tile(data1, "data1"),
        initial=operands.vector(initial, "initial", first),
        op0=operands.alu_op(op0, "op0"),
        op1=operands.alu_op(op1, "op1"),
        reverse0=bool(reverse0),
        reverse1=bool(reverse1),
    )
    for name in ("op0", "op1"):
        instruction.require_op(name, ARITHMETIC_OPS - UNARY_OPS)
    return compute(instruction, dtype, mask, kwargs)


def tensor_scalar_cumulative(
    dst: Tile,
    src: Tile,
    op0: Any,
    op1: Any,
    imm0: Any,
    imm1: Any = None,
    reduce_cmd: constants.reduce_cmd = constants.reduce_cmd.reset_reduce,
    *,
    mask: Any = None,
    dtype: Any = None,
    **kwargs: Any,
) -> None:
    tile = operands.tile(src, "src")
    instruction = ir.TensorScalarCacheCumulative(
        dst=operands.destination(dst, "dst", dtype),
        src=tile,
        op0=operands.alu_op(op0, "op0"),
        op1=operands.alu_op(op1, "op1"),
        imm0=operands.vector(imm0, "imm0", tile),
        imm1=None if imm1 is None else operands.vector(imm1, "imm1", tile),
        reduce_cmd=operands.choice(ReduceCmd, reduce_cmd, "reduce_cmd"),
    )
    perform(instruction, mask, kwargs)


def bn_stats(data: Tile, *, mask: Any = None, dtype: Any = None, **kwargs: Any) -> Tile:
    return compute(ir.SundaBNStats(data=operands.tile(data, "data")), dtype, mask, kwargs)


def bn_aggr(data: Tile, *, mask: Any = None, dtype: Any = None, **kwargs: Any) -> Tile:
    return compute(ir.SundaBNAggr(data=operands.tile(data, "data")), dtype, mask, kwargs)
