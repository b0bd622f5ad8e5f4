"""Copies, fills and gathers."""

from __future__ import annotations

from typing import Any

import numpy as np

from penguin_ir import KernelError
from penguin_ir import instructions as ir
from penguin_ir.analysis.bounds import describe_iteration
from penguin_ir.diagnostics import OutOfBoundsError
from penguin_ir.dtypes import Array
from penguin_ir.enums import Engine
from penguin_ir.targets import TRN1
from simulator.numerics import f32, filled
from simulator.program import Program
from simulator.semantics.registry import Masking, Partial, meaning


@meaning(ir.DMACopyOp, ir.AtomicRMWOp, ir.BroadcastPartition, keeps_axes=True, batches=True)
def copy(op: ir.Instruction, program: Program, src: Array | Partial) -> Array | Partial:
    return src


@meaning(ir.TensorCopyOp, ir.TensorCopyDynamicSrc, ir.TensorCopyDynamicDst, keeps_axes=True, batches=True)
def tensor_copy(op: ir.TensorCopyOp, program: Program, src: Array) -> Array:
    # The first Scalar engine has only its float32 path.
    return f32(src) if op.engine is Engine.scalar and program.target is TRN1 else src


@meaning(ir.DMATransposeCopy, keeps_axes=True, batches=True)
def dma_transpose(op: ir.DMATransposeCopy, program: Program, src: Array | Partial) -> Array | Partial:
    if isinstance(src, Partial):
        return Partial(*(array.swapaxes(-len(op.axes), -1) for array in src))
    return src.swapaxes(-len(op.axes), -1)


@meaning(ir.MemsetOp, batches=True)
def memset(op: ir.MemsetOp, program: Program, value: Any) -> Array:
    return (
        filled(value, op.dst.dtype)
        if program.options.precise_fp or not op.dst.dtype.is_float
        else np.asarray(value, np.float32)
    )


@meaning(ir.IndexValueInst, batches=True)
def iota(op: ir.IndexValueInst, program: Program, expr: Array, offset: Array | None) -> Array:
    values, storage = (expr if offset is None else expr + offset).astype(np.int32), op.dst.dtype.storage
    # The usual cast goes through float32, which would cost a large index its low bits.
    return np.maximum(values, 0).astype(storage) if storage == np.uint32 else values


@meaning(ir.StreamShuffleInst, masking=Masking.RESULT)
def stream_shuffle(op: ir.StreamShuffleInst, program: Program, src: Array, shuffle_mask: list[int]) -> Partial:
    partition = np.arange(op.dst.partitions)
    entry = np.array(shuffle_mask)[partition % 32]
    source = partition // 32 * 32 + entry
    is_copied = entry != 255
    if (is_copied & ((source >= src.shape[-2]) | (entry < 0) | (entry > 31))).any():
        raise KernelError(
            "invalid-argument",
            f"shuffle_mask names a partition that `{op.src.tensor.name}`, with {src.shape[-2]}, does not have",
            "use 255 for partitions that should stay as they are",
        )
    moved = src[..., np.where(is_copied, source, 0), :]
    return Partial(moved, np.broadcast_to(is_copied[:, None], moved.shape))


def _take(data: Array, offsets: Array, name: str, program: Program) -> Array:
    outside = offsets >= data.shape[-1]
    if program.active is not None and program.active.shape == outside.shape:
        outside &= program.active
    if outside.any():
        raise OutOfBoundsError(
            "tensor-access-out-of-bound",
            f"index {offsets[outside][0]} is out of bounds for the {data.shape[-1]} elements "
            f"in each partition of `{name}`{describe_iteration(program.values)}",
            "correct the indices",
        )
    return np.take_along_axis(data, np.minimum(offsets, data.shape[-1] - 1), axis=-1)


@meaning(ir.IndirectCopy, masking=Masking.RESULT)
def local_gather(op: ir.IndirectCopy, program: Program, src_buffer: Array, index: Array) -> Array:
    *batch, partitions, _ = index.shape
    groups = index.reshape(*batch, partitions // 16, 16, -1).swapaxes(-1, -2)
    starts = groups.reshape(*batch, partitions // 16, -1)[..., : op.index_count].astype(np.int64)
    offsets = (starts[..., None] + np.arange(op.num_elem_per_idx)).reshape(*starts.shape[:-1], -1)
    return _take(src_buffer, offsets.repeat(16, axis=-2), op.src_buffer.tensor.name, program)


@meaning(ir.PoolGather)
def gather_flattened(op: ir.PoolGather, program: Program, data: Array, indices: Array) -> Array:
    # An index out of range is no error: a kernel may go on to discard what it gives.
    last = data.shape[-1] - 1
    taken = np.take_along_axis(data, np.minimum(indices, last).astype(np.int64), axis=-1)
    return np.where(indices > last, np.zeros((), data.dtype), taken)
