"""Instructions that copy, fill and rearrange."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.beta1 import operands, views
from nki_roundtrip.frontends.beta1.indices import TileIndex
from nki_roundtrip.frontends.beta1.isa import constants
from nki_roundtrip.frontends.beta1.lowering import compute, perform
from nki_roundtrip.frontends.beta1.masks import restated
from nki_roundtrip.frontends.beta1.tile import Tile, as_tile_shape
from penguin_ir import Access, KernelError
from penguin_ir import instructions as ir
from penguin_ir.access import squeezed
from penguin_ir.affine import as_expr
from penguin_ir.enums import DgeMode, Engine, OobMode


def with_legal_indices(access: Access) -> Access:
    for _, indices in access.indirect:
        if indices.used_axes() - {0}:
            raise KernelError(
                "indirect-indices-free-dim",
                f"the run-time indices `{indices.tensor.name}` into `{access.tensor.name}` vary along a free axis",
                "give DMA one index for each partition, or gather on chip with nl.gather_flattened",
            )
    return access


def matched(dst: Access, src: Access, mask: Any) -> tuple[Access, Access, Any]:
    """Both ends of a DMA with one shape, and over that a mask that was written for either."""
    target, source = _with_one_shape(dst, src)
    return target, source, restated(restated(mask, dst.shape, target.shape), src.shape, target.shape)


def _with_one_shape(dst: Access, src: Access) -> tuple[Access, Access]:
    if dst.shape == src.shape:
        return dst, src
    if squeezed(dst.shape) == squeezed(src.shape):
        src_leads = src.tensor.memory.on_chip and not dst.tensor.memory.on_chip
    elif (dst.partitions, dst.size) == (src.partitions, src.size):
        src_leads = len(src.shape) > len(dst.shape)  # Splitting an axis keeps indices affine.
    elif spread := views.broadcast(src, dst.shape):
        return dst, spread
    else:
        raise KernelError(
            "store-dst-shape-smaller-than-other-shape" if src.size > dst.size else "shape-mismatch",
            f"`{src.tensor.name}` of shape {src.shape} cannot be copied to `{dst.tensor.name}` of shape {dst.shape}",
            "index them so that the shapes agree",
        )
    return (dst.reshape(src.shape), src) if src_leads else (dst, src.reshape(dst.shape))


def dma_copy(
    *,
    dst: Tile,
    src: Tile,
    mask: Any = None,
    dst_rmw_op: Any = None,
    oob_mode: constants.oob_mode = constants.oob_mode.error,
    dge_mode: constants.dge_mode = constants.dge_mode.unknown,
    **kwargs: Any,
) -> None:
    target, source, mask = matched(operands.destination(dst, "dst"), operands.tile(src, "src"), mask)
    instruction = ir.DMACopyOp(
        dst=with_legal_indices(target),
        src=with_legal_indices(source),
        dst_rmw_op=operands.optional_op(dst_rmw_op, "dst_rmw_op"),
        oob_mode=operands.choice(OobMode, oob_mode, "oob_mode"),
        dge_mode=operands.choice(DgeMode, dge_mode, "dge_mode"),
    )
    perform(instruction, mask, kwargs)


def dma_transpose(src: Tile, *, axes: Any = None, mask: Any = None, dtype: Any = None, **kwargs: Any) -> Tile:
    dge_mode = operands.choice(DgeMode, kwargs.pop("dge_mode", constants.dge_mode.unknown), "dge_mode")
    instruction = ir.DMATransposeCopy(src=operands.tile(src, "src"), dge_mode=dge_mode)
    if axes is not None and tuple(axes) != instruction.axes:
        raise instruction.refuse(
            "invalid-axis", f"axes={tuple(axes)} for {instruction.describe('src')}", f"use {instruction.axes}"
        )
    return compute(instruction, dtype, mask, kwargs)


def _engine(engine: constants.engine) -> Engine:
    return operands.choice(Engine, engine, "engine")


def tensor_copy(
    src: Tile,
    *,
    mask: Any = None,
    dtype: Any = None,
    engine: constants.engine = constants.engine.unknown,
    **kwargs: Any,
) -> Tile:
    return compute(ir.TensorCopyOp(src=operands.tile(src, "src"), engine=_engine(engine)), dtype, mask, kwargs)


def tensor_copy_dynamic_src(
    src: Tile,
    *,
    mask: Any = None,
    dtype: Any = None,
    engine: constants.engine = constants.engine.unknown,
    **kwargs: Any,
) -> Tile:
    return compute(ir.TensorCopyDynamicSrc(src=operands.tile(src, "src"), engine=_engine(engine)), dtype, mask, kwargs)


def tensor_copy_dynamic_dst(
    *,
    dst: Tile,
    src: Tile,
    mask: Any = None,
    dtype: Any = None,
    engine: constants.engine = constants.engine.unknown,
    **kwargs: Any,
) -> None:
    target = operands.destination(dst, "dst", dtype)
    perform(
        ir.TensorCopyDynamicDst(dst=target, src=operands.tile(src, "src"), engine=_engine(engine)),
        mask,
        kwargs,
    )


def memset(
    shape: Any,
    value: Any,
    dtype: Any,
    *,
    mask: Any = None,
    engine: constants.engine = constants.engine.unknown,
    **kwargs: Any,
) -> Tile:
    instruction = ir.MemsetOp(value=operands.scalar(value, "value"), engine=_engine(engine))
    return compute(instruction, dtype, mask, kwargs, shape=as_tile_shape(shape))


def iota(expr: Any, dtype: Any, *, mask: Any = None, **kwargs: Any) -> Tile:
    if not isinstance(expr, TileIndex):
        expr = TileIndex(as_expr(operands.integer(expr, "expr")), (1, 1))
    elif expr.ndim == 1:
        expr = expr[None, :]
    return compute(ir.IndexValueInst(expr=expr.expr), dtype, mask, kwargs, shape=expr.shape)


def nc_stream_shuffle(
    src: Tile, dst: Tile, shuffle_mask: Any, *, dtype: Any = None, mask: Any = None, **kwargs: Any
) -> None:
    entries = tuple(operands.integer(entry, "shuffle_mask") for entry in shuffle_mask)
    instruction = ir.StreamShuffleInst(
        dst=operands.destination(dst, "dst", dtype), src=operands.tile(src, "src"), shuffle_mask=entries
    )
    perform(instruction, mask, kwargs)


def local_gather(
    src_buffer: Tile,
    index: Tile,
    num_elem_per_idx: int = 1,
    num_valid_indices: int | None = None,
    *,
    mask: Any = None,
) -> Tile:
    instruction = ir.IndirectCopy(
        src_buffer=operands.tile(src_buffer, "src_buffer"),
        index=operands.tile(index, "index"),
        num_elem_per_idx=operands.count(num_elem_per_idx, "num_elem_per_idx"),
        num_valid_indices=None if num_valid_indices is None else operands.count(num_valid_indices, "num_valid_indices"),
    )
    return compute(instruction, None, mask)
