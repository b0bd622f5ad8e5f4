"""Brings run-time indices to what today's views take: one offset for a whole tile, or one for each row of a DMA."""

from __future__ import annotations

import math

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access, row_major_strides
from penguin_ir.affine import ZERO, Expr, tile_index
from penguin_ir.enums import ALUOpcode, Engine, Memory
from penguin_ir.function import Block
from penguin_ir.instructions import Instruction
from penguin_ir.passes.port.building import Place, cannot_port, changed, copy, is_dma, looped, scratch, staged

_INDEX_DTYPES = dtypes.int32, dtypes.uint32


def one_offset(op: Instruction, place: Place) -> Block | None:
    for operand, access in op.tiles(op.operands):
        if not access.indirect:
            continue
        varying = set[int]().union(*(indices.used_axes() for _, indices in access.indirect))
        (dim, indices), *others = access.indirect
        if op.skips and (others or math.prod(access.dims[:dim]) > 1):
            problem = (
                f"today's DMA skips only an index that leaves `{access.tensor.name}`, not one that leaves an inner axis"
            )
            raise cannot_port(op, problem, "index the first axis, and no other, at run time")
        comes_back = op.skips and may_come_back(access)
        varying |= {axis.position for axis in access.index[dim].tile_axes() if comes_back}
        # Each row may have an offset of its own only in HBM, and a scatter that adds may not repeat one.
        by_rows = is_dma(op) and not access.tensor.memory.on_chip and not (operand.is_written and op.combiner)
        if surplus := varying - ({0} if by_rows else set()):
            return looped(op, max(surplus))
        steps_along_rows = varying and any(axis.position == 0 for expr in access.index for axis in expr.tile_axes())
        is_plain = indices.dtype in _INDEX_DTYPES and indices.tensor.memory is Memory.sbuf and not indices.indirect
        if others or comes_back or steps_along_rows or not is_plain or not _is_column(indices):
            block, combined = _combined(op, access, bool(varying))
            return [*block, changed(op, **{operand.name: combined})]
    return None


def may_come_back(access: Access) -> bool:
    """Whether a static offset can bring a negative run-time index into bounds. It can in Beta 1, and cannot today."""
    return any(indices.dtype.storage.kind != "u" and access.index[dim] != ZERO for dim, indices in access.indirect)


def _is_column(indices: Access) -> bool:
    """Whether the offsets are one element, or run down the partitions of their tile."""
    flat = indices.flat_index().split_tile_axes()
    row = math.prod(indices.dims[indices.tensor.par_dim + 1 :])
    return flat is not None and list(flat[1].values()) in ([], [row])


def _combined(op: Instruction, access: Access, is_vector: bool) -> tuple[Block, Access]:
    """Adds all the run-time indices, and the step from row to row, into one column of offsets."""
    rows = access.partitions if is_vector else 1
    strides = row_major_strides(access.dims)
    row = tile_index(0, rows)
    first_row = [Expr(), *(tile_index(axis, size) for axis, size in enumerate(access.shape) if axis)]
    origin = access._replace(indirect=()).view(first_row, access.shape) if is_vector else access._replace(indirect=())
    step = (access.flat_index() - origin.flat_index()).without_remainders()
    if any(Expr.of(atom) != row for atom, _ in step.terms):
        raise cannot_port(op, f"the rows of `{access.tensor.name}` are not evenly spaced", "gather them in two steps")
    dim = max(at for at, _ in access.indirect)
    while any(coefficient % strides[dim] for _, coefficient in step.terms):
        dim += 1
    if op.skips and dim != access.indirect[0][0]:
        raise cannot_port(op, "the rows to skip are shifted along another axis too", "gather them, then shift them")
    static = step // strides[dim]
    if op.skips and may_come_back(access):
        static += origin.index[dim]
        origin = origin._replace(index=(*origin.index[:dim], ZERO, *origin.index[dim + 1 :]))
    alloc, total = scratch(access, "offsets", dtypes.int32, (rows, 1))
    block: Block = [alloc, ir.IndexValueInst(dst=total, expr=static)]
    for at, indices in access.indirect:
        own, column = scratch(indices, "column", dtypes.int32, (rows, 1))
        # Read as int32, a uint32 is copied bit for bit, and not through float32.
        source = indices.broadcast((rows, 1))._replace(
            dtype=dtypes.int32 if indices.dtype in _INDEX_DTYPES else indices.dtype
        )
        block += [own, (ir.DMACopyOp if source.indirect else copy)(dst=column, src=source)]
        if strides[at] != strides[dim]:
            factor, scale = scratch(indices, "stride", dtypes.int32, (rows, 1))
            block += [changed(factor, fill=strides[at] // strides[dim]), _exactly(column, ALUOpcode.multiply, scale)]
        block.append(_exactly(total, ALUOpcode.add, column))
    return block, origin._replace(indirect=((dim, total.broadcast(access.shape)),))


def _exactly(dst: Access, op: ALUOpcode, other: Access) -> Instruction:
    return ir.TensorTensorOp(dst=dst, data1=dst, data2=other, op=op, engine=Engine.gpsimd)


def sum_by_dma(op: Instruction, place: Place) -> Block | None:
    """`dma_compute` takes the place of `dst_rmw_op`. It has no scalar offset, so such a row is loaded and stored."""
    if not isinstance(op, ir.DMACopyOp) or op.dst_rmw_op is None:
        return None
    if op.src.tensor.memory is Memory.psum or (op.src.indirect and not op.skips):
        return staged(op, "src", "sbuf")
    if not op.dst.indirect:
        return [ir.DMAComputeOp(dst=op.dst, srcs=(op.dst, op.src), reduce_op=op.dst_rmw_op, oob_mode=op.oob_mode)]
    (first, held), (second, added) = scratch(op.dst, "row", shape=op.domain), scratch(op.src, "row")
    load = ir.DMACopyOp(dst=added, src=op.src)
    if op.src.indirect:  # It may be skipped too, and must then add nothing.
        second, load = changed(second, fill=0), changed(load, oob_mode=op.oob_mode)
    return [
        *(changed(first, fill=0) if op.skips else first, second),
        changed(op, dst=held, src=op.dst, dst_rmw_op=None),
        load,
        ir.TensorTensorOp(dst=held, data1=held, data2=added, op=op.dst_rmw_op, engine=Engine.vector),
        changed(op, src=held, dst_rmw_op=None),
    ]


RULES = (one_offset,)
