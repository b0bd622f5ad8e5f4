"""What one run of an instruction costs, by AWS's published formulas: cycles, or for DMA bytes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.cost.engines import engine_of, operators_of
from penguin_ir.enums import LANGUAGE_ONLY_OPS, ALUOpcode, Engine, Memory

# The fewest cycles between two instructions, also with a run-time address; and GpSimd's time to start one.
MIN_II, MIN_II_DYNAMIC, GPSIMD_START = 64, 600, 150

# An operand's partitions, and its elements in each. Under a mask these are arrays over the iterations.
Sizes = Callable[[Access], tuple[Any, Any]]


def work_of(op: ir.Instruction, sizes: Sizes) -> Any:
    """None if AWS has published no formula for the instruction on its engine."""
    if expanded_operators(op):
        return None
    formulas = _FORMULAS.get(engine_of(op))
    return formulas(op, sizes) if formulas else None


def expanded_operators(op: ir.Instruction) -> list[str]:
    """Those that no engine has, which the compiler turns into several instructions."""
    return [operator.name for operator in operators_of(op) if operator in LANGUAGE_ONLY_OPS]


def _dma(op: ir.Instruction, sizes: Sizes) -> Any:
    if not isinstance(op, ir.DMACopyOp | ir.DMATransposeCopy | ir.DMAComputeOp | ir.AtomicRMWOp):
        return None  # What passes between cores or ranks has no published rate.
    read, written = (
        sum(np.multiply(*sizes(tile)) * tile.dtype.itemsize for _, tile in op.tiles(operands))
        for operands in (op.inputs, op.outputs)
    )
    return np.maximum(read, written)


def _tensor(op: ir.Instruction, sizes: Sizes) -> Any:
    if isinstance(op, ir.TransposeOp):
        partitions, free = sizes(op.data)
        return np.maximum(partitions, np.minimum(64, free))
    if isinstance(op, ir.MatMulOp):
        # With double_row, half of the contraction lies along the free axes and takes no extra time.
        stationary, moving = (sizes(tile)[1] // op.contracted_rank for tile in (op.stationary, op.moving))
        is_float32 = dtypes.float32 in (op.stationary.dtype, op.moving.dtype)
        return np.maximum(np.minimum(64, stationary), moving) * (4 if is_float32 else 1)
    return None


def _copy(op: ir.Instruction, sizes: Sizes) -> Any:
    if isinstance(op, ir.TensorCopyDynamicSrc | ir.TensorCopyDynamicDst):
        return np.maximum(MIN_II_DYNAMIC, sizes(op.src)[1])
    return np.maximum(MIN_II, sizes(op.src)[1]) if isinstance(op, ir.TensorCopyOp) else None


def _scalar(op: ir.Instruction, sizes: Sizes) -> Any:
    if isinstance(op, ir.ActivationOp | ir.TensorScalarPtrOp):
        return np.maximum(MIN_II, sizes(op.data)[1]) + (MIN_II if op.reduce_res else 0)
    return _copy(op, sizes)


def _vector(op: ir.Instruction, sizes: Sizes) -> Any:
    if not any(op.accesses()):
        return None
    n = sizes(op.primary)[1]
    match op:
        case ir.TensorScalarPtrOp(is_scalar_tensor_tensor=True, operand1=Access() as other):
            is_packed = _all_bfloat16(op.data, other) and (op.op0, op.op1) == (ALUOpcode.subtract, ALUOpcode.multiply)
            return np.where(is_packed & (n % 2 == 0), n, 2 * n)
        case ir.TensorScalarPtrOp() | ir.TransposeOp() | ir.SundaBNStats() | ir.DropoutMaskInst():
            return np.maximum(MIN_II, n)
        case ir.StreamShuffleInst() | ir.RangeSelect() | ir.SundaMatchReplace8():  # For the last AWS misprints "min".
            return np.maximum(MIN_II, n)
        case ir.TensorScalarCacheReduce():
            return np.maximum(MIN_II, n) + MIN_II
        case ir.TensorTensorOp():
            return np.maximum(MIN_II, n if _one_in_psum(op.data1, op.data2) or _is_packed(op) else 2 * n)
        case ir.TensorCopyPredicated():
            return np.maximum(MIN_II, sizes(op.dst)[1] * (1 if _one_in_psum(op.src, op.predicate) else 2))
        case ir.TensorTensorScanOp():
            return np.maximum(MIN_II, 2 * n)
        case ir.TensorReduceOp():
            return n / 2 if _all_bfloat16(op.data, op.dst) and op.op in (ALUOpcode.add, ALUOpcode.maximum) else n
        case ir.SundaMax8() | ir.SundaMaxIndex8():
            return n
        case ir.ReciprocalOp():
            return np.maximum(MIN_II, 8 * n)
        case ir.SundaBNAggr():
            return np.maximum(MIN_II, 13 * n / 3)
        case ir.MemsetOp():
            is_halved = op.value == 0 and op.dst.dtype in (dtypes.bfloat16, dtypes.float16)
            return np.maximum(MIN_II, sizes(op.dst)[1] / (2 if is_halved else 1))
    return _copy(op, sizes)


def _gpsimd(op: ir.Instruction, sizes: Sizes) -> Any:
    match op:
        case ir.IndexValueInst() | ir.AffSelTensorScalarOp():
            return GPSIMD_START + sizes(op.dst)[1]
        case ir.RegisterAffineSelect():
            return GPSIMD_START + sizes(op.on_true_tile)[1]
        case ir.IndirectCopy():
            each = op.num_elem_per_idx
            divisor = (28 + 4 * each) / (4 * each) / min(4 / op.src_buffer.dtype.itemsize, each)
            return GPSIMD_START + sizes(op.dst)[1] / divisor  # `dst` holds `each` elements for every valid index.
        case ir.TopKOp():
            return 4 * op.n + op.k
    return _copy(op, sizes)


_FORMULAS = {
    Engine.dma: _dma,
    Engine.tensor: _tensor,
    Engine.vector: _vector,
    Engine.scalar: _scalar,
    Engine.gpsimd: _gpsimd,
}


def _all_bfloat16(*tiles: Access) -> bool:
    return all(tile.dtype is dtypes.bfloat16 for tile in tiles)


def _one_in_psum(*values: object) -> bool:
    return any(isinstance(value, Access) and value.tensor.memory is Memory.psum for value in values)


def _is_packed(op: ir.TensorTensorOp) -> bool:
    """Whether the engine reads two elements of each input in a cycle."""
    is_simple = op.op in (ALUOpcode.add, ALUOpcode.multiply, ALUOpcode.subtract)
    return is_simple and _all_bfloat16(op.dst, op.data1, op.data2) and all(map(_is_contiguous, (op.data1, op.data2)))


def _is_contiguous(tile: Access) -> bool:
    """Whether neighbours along the last free axis are neighbours in memory."""
    last = max((axis for axis, size in enumerate(tile.shape) if axis and size > 1), default=None)
    split = tile.flat_index().without_remainders().split_tile_axes()
    return last is None or (split is not None and any(a.position == last and n == 1 for a, n in split[1].items()))
