"""Makes every operand a strided view whose first axis, on chip, runs over consecutive partitions."""

from __future__ import annotations

import math

from penguin_ir import instructions as ir
from penguin_ir.access import Access, row_major_strides
from penguin_ir.affine import ZERO, Expr, TileAxis, tile_index
from penguin_ir.affine.expr import Division
from penguin_ir.diagnostics import KernelError
from penguin_ir.enums import Memory
from penguin_ir.function import Block, Function
from penguin_ir.instructions import Instruction, Layout, Operand
from penguin_ir.passes.port.building import (
    Place,
    cannot_port,
    changed,
    is_dma,
    looped,
    mirrored,
    partition_group,
    scratch,
    staged,
)
from penguin_ir.passes.port.operators import is_composed
from penguin_ir.tensor import Shape

_READ_AXES = ir.TensorReduceOp, ir.DMATransposeCopy, ir.IndexValueInst, ir.AffSelTensorScalarOp
_COPIES = ir.DMACopyOp, ir.TensorCopyOp, ir.TensorCopyDynamicSrc, ir.TensorCopyDynamicDst


def offset_in_tile(access: Access) -> Expr:
    """The position in the row-major order of the tensor, or of its tile if it is a list."""
    listed = access.tensor.par_dim
    flat = sum(map(Expr.__mul__, access.index[listed:], row_major_strides(access.dims[listed:])), ZERO)
    return flat if flat.split_tile_axes() else flat.without_remainders()


def flattened(access: Access) -> Access:
    """The access as the `nki` dialect holds it."""
    listed = access.tensor.par_dim
    stride = access.indirect_stride or sum(math.prod(access.dims[dim + 1 :]) for dim, _ in access.indirect)
    return access._replace(
        dims=(*access.dims[:listed], math.prod(access.dims[listed:])),
        index=(*access.index[:listed], offset_in_tile(access)),
        indirect=tuple((listed, flattened(indices)) for _, indices in access.indirect),
        indirect_stride=stride,
    )


def sliced_axes(access: Access) -> list[tuple[Expr, TileAxis | None, bool]] | None:
    """For each dimension: its start, its tile axis, and whether it is a slice. None if plain slices will not do."""
    tensor, dims = access.tensor, []
    for dim, expr in enumerate(access.index):
        start, steps = expr.split_tile_axes() or (expr, None)
        if steps is None or list(steps.values()) not in ([], [1]):
            return None
        is_partition = tensor.memory.on_chip and dim == tensor.par_dim
        is_last = dim == len(access.dims) - 1 and access.dims[-1] == access.shape[-1] == 1
        dims.append((start, next(iter(steps), None), bool(steps) or is_partition or is_last))
    sliced = [axis for _, axis, is_slice in dims if is_slice]
    sliced += [None] * (tensor.memory.on_chip and len(sliced) == 1)  # A view on chip is padded to two axes.
    found = [(axis.position, axis.size) if axis else (at, 1) for at, axis in enumerate(sliced)]
    is_plain = access.dtype is tensor.dtype and not access.indirect and tensor.memory is not Memory.register
    return dims if is_plain and found == list(enumerate(access.shape)) else None


def _partition(access: Access) -> Expr:
    return access.index[access.tensor.par_dim]


def _divided_axes(access: Access) -> set[TileAxis]:
    divisions = (atom for atom, _ in offset_in_tile(access).terms if isinstance(atom, Division))
    return {axis for atom in divisions for axis in atom.dividend.tile_axes()}


def _crossing_axes(access: Access) -> set[int]:
    """The axes that move across partitions otherwise than one at a time along axis 0."""
    if not access.tensor.memory.on_chip:
        return set()
    listed = access.tensor.par_dim
    astray = (_partition(access) - tile_index(0, access.partitions)).tile_axes()
    astray |= {axis for expr in access.index[listed + 1 :] for axis in expr.tile_axes() if axis.position == 0}
    return {axis.position for axis in astray}


def _repeats_one_partition(access: Access) -> bool:
    return access.tensor.memory.on_chip and access.partitions > 1 and 0 not in access.used_axes()


def strided_operands(op: Instruction, place: Place) -> Block | None:
    for operand, access in op.tiles(op.operands):
        if _repeats_one_partition(access) and not operand.is_written:
            if isinstance(op, ir.BroadcastPartition) and _is_first_row(access):
                continue
            return _broadcast(op, operand, access)
        if divided := _divided_axes(access):
            if (split := _split(op, operand, access)) is not None:
                return [changed(op, **{operand.name: split})]
            return _piecewise(op, operand, access, max(axis.position for axis in divided))
        if crossing := _crossing_axes(access):
            return _piecewise(op, operand, access, min(crossing))
        if access.tensor.memory.on_chip and not is_dma(op) and not _is_aligned(access):
            return _piecewise(op, operand, access, None)
    if isinstance(op, ir.BroadcastPartition) and not _repeats_one_partition(op.src):
        return [ir.TensorCopyOp(dst=op.dst, src=op.src)]
    return None


def check_results(function: Function) -> None:
    for access in function.results():
        if not access.shape or access.indirect or _divided_axes(access) or _crossing_axes(access):
            problem = f"`{function.name}` returns a part of `{access.tensor.name}` that is no view today"
            raise KernelError("cannot-port", problem, "return the whole tensor, and index it on the host")


def _is_first_row(access: Access) -> bool:
    row = access.collapsed()
    return _partition(access) == ZERO and row.shape[1:] == access.shape[1:] and not (_divided_axes(row) or row.indirect)


def _is_aligned(access: Access) -> bool:
    start = _partition(access) - tile_index(0, access.partitions)
    steps = (coefficient * getattr(atom, "step", 1) for atom, coefficient in start.terms if atom.high > atom.low)
    return math.gcd(start.bounds()[0], *steps) % partition_group(access.partitions) == 0


def suits_an_engine(access: Access) -> bool:
    return not _crossing_axes(access) and not _divided_axes(access) and _is_aligned(access)


def _broadcast(op: Instruction, operand: Operand, access: Access) -> Block:
    row, block = access.collapsed(), Block()
    if not _is_first_row(row):
        alloc, moved = scratch(row, "row")
        block, row = [alloc, ir.DMACopyOp(dst=moved, src=row)], moved
    alloc, rows = scratch(access, "rows", shape=(access.partitions, *row.shape[1:]))
    rest = changed(op, **{operand.name: rows.broadcast(access.shape)})
    return [*block, alloc, ir.BroadcastPartition(dst=rows, src=row.broadcast(rows.shape)), rest]


def _split(op: Instruction, operand: Operand, access: Access) -> Access | None:
    """The operand with its axes split where its index divides them, if the instruction only counts its elements."""
    reads_axes = isinstance(op, _READ_AXES) or is_composed(op)
    if reads_axes or access.indirect or (op.layout(operand) is Layout.OWN and not operand.is_written):
        return None
    cuts: dict[int, set[int]] = {axis: {1, size} for axis, size in enumerate(access.shape)}
    for atom, _ in offset_in_tile(access).terms:
        if isinstance(atom, Division):
            for axis in atom.dividend.tile_axes():
                cuts[axis.position].add(atom.divisor // math.gcd(atom.divisor, atom.dividend.coefficient(axis)))
    shape: Shape = ()
    for position, size in enumerate(access.shape):
        ends = sorted((cut for cut in cuts[position] if cut <= size), reverse=True)
        if any(outer % inner for outer, inner in zip(ends, ends[1:], strict=False)):
            return None
        shape += tuple(outer // inner for outer, inner in zip(ends, ends[1:], strict=False)) or (1,)
    split = access.reshape(shape)
    keeps_partitions = shape[0] == access.partitions or not access.tensor.memory.on_chip
    return split if keeps_partitions and not _divided_axes(split) else None


def _piecewise(op: Instruction, operand: Operand, access: Access, axis: int | None) -> Block:
    """Moves the operand through a plain tile, one position along an axis at a time. Only DMA crosses partitions."""
    if isinstance(op, ir.DMATransposeCopy) and access.indirect:
        raise cannot_port(op, f"no strides describe this view of `{access.tensor.name}`", "gather it, then transpose")
    if not isinstance(op, _COPIES):
        return staged(op, operand.name, "view", memory=op.result_memory() if operand.is_written else Memory.sbuf)
    if isinstance(op, ir.DMACopyOp) and axis is not None:
        # A DMA's operands need only have equally many elements, and its domain is the source's shape.
        return looped(changed(op, src=op.src.reshape(access.shape)), axis)
    if axis and not _crossing_axes(access):
        return looped(changed(op, src=op.src.reshape(access.shape)), axis)
    if op.src.dtype is not op.dst.dtype:
        return staged(op, operand.name, "view")
    return _by_dma(op, op.dst, op.src)


def _by_dma(op: Instruction, dst: Access, src: Access) -> Block:
    """DMA cannot reach PSUM, so all the partitions of such an operand go through SBUF."""
    for access in (dst, src):
        if access.tensor.memory is Memory.psum and not suits_an_engine(access):
            there, back, moved = mirrored(access)
            return [*there, changed(op, src=moved)] if access is src else [*there, changed(op, dst=moved), back]
    if dst.tensor.memory is Memory.psum:
        return staged(ir.DMACopyOp(dst=dst, src=src), "dst", "sbuf")
    return [ir.DMACopyOp(dst=dst, src=src)]


RULES = (strided_operands,)
