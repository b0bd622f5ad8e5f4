"""Carries out a mask that no slice gives: on the whole tile, and then with a predicated copy."""

from __future__ import annotations

import math

import numpy as np

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.affine import ALWAYS, Expr, Predicate, TileAxis
from penguin_ir.analysis.bounds import check_bounds
from penguin_ir.diagnostics import OutOfBoundsError
from penguin_ir.dtypes import DType
from penguin_ir.enums import ALUOpcode, Memory, ReduceCmd
from penguin_ir.function import Alloc, Block, Number
from penguin_ir.instructions import Instruction
from penguin_ir.passes.port.building import Place, cannot_port, changed, is_dma, looped, scratch
from penguin_ir.tensor import Tensor

# Each element of the result comes from one point of the domain.
_POINTWISE = (
    ir.ActivationOp,
    ir.AffSelTensorScalarOp,
    ir.BroadcastPartition,
    ir.DMACopyOp,
    ir.DMATransposeCopy,
    ir.AtomicRMWOp,
    ir.DropoutMaskInst,
    ir.IndexValueInst,
    ir.MemsetOp,
    ir.RangeSelect,
    ir.ReciprocalOp,
    ir.SelectReduce,
    ir.TensorCopyDynamicDst,
    ir.TensorCopyDynamicSrc,
    ir.TensorCopyOp,
    ir.TensorCopyPredicated,
    ir.TensorScalarPtrOp,
    ir.TensorSelect,
    ir.TensorTensorOp,
    ir.TransposeOp,
    ir.PoolGather,
)
_WithReduction = ir.ActivationOp | ir.RangeSelect | ir.SelectReduce | ir.TensorScalarCacheReduce
_REDUCTIONS = ir.TensorReduceOp, ir.PartitionReduceOp


def identity(op: ALUOpcode, dtype: DType) -> Number:
    """The value that leaves a reduction unchanged."""
    if op in (ALUOpcode.multiply, ALUOpcode.logical_and):
        return 1
    if op not in (ALUOpcode.maximum, ALUOpcode.minimum, ALUOpcode.bitwise_and):
        return 0
    if dtype.is_float:
        largest = 448.0 if dtype is dtypes.float8_e4m3fn else math.inf  # That type has no infinity.
        return -largest if op is ALUOpcode.maximum else largest
    limits = (0, 1) if dtype is dtypes.bool_ else (np.iinfo(dtype.storage).min, np.iinfo(dtype.storage).max)
    return -1 if op is ALUOpcode.bitwise_and and limits[0] else int(limits[op is not ALUOpcode.maximum])


def _is_pointwise(op: Instruction) -> bool:
    return isinstance(op, _POINTWISE) and not op.uses_accumulators


def can_predicate(op: Instruction, place: Place) -> bool:
    """Whether the instruction can run on its whole tile. Run-time indices may be invalid where they are masked."""
    if is_dma(op) or any(access.indirect for access in op.accesses()):
        return False
    try:
        for access in op.accesses():
            check_bounds(access, (), [Predicate([place.known])])
    except OutOfBoundsError:
        return False
    is_reduction = isinstance(op, _REDUCTIONS) and op.op is not ALUOpcode.subtract
    has_own_sum = _reduces_afresh(op) and not place.carries_sums
    return (_is_pointwise(op) or is_reduction or has_own_sum) and _can_flag(op.mask)


def _reduces_afresh(op: Instruction) -> bool:
    return (
        isinstance(op, _WithReduction)
        and op.reduce_cmd is ReduceCmd.reset_reduce
        and op.reduce_res is not None
        and op.reduce_op is not ALUOpcode.subtract
    )


def predicated(op: Instruction, place: Place) -> Block:
    if not can_predicate(op, place):
        if not _is_pointwise(op):
            problem = f"the mask `{op.mask}` is no slice that today's instruction can take"
            raise cannot_port(op, problem, "select the operands first, with nisa.affine_select")
        axes = sorted(axis.position for axis in op.mask.tile_axes())
        return looped(op, axes[0] if isinstance(op, ir.DMACopyOp) else axes[-1])
    if isinstance(op, _WithReduction) and _reduces_afresh(op):
        return _result_then_reduction(op)
    dst = op.written()[0]
    block, flags = flag_tile(op.mask, dst, op.domain)
    if isinstance(op, _REDUCTIONS):
        return block + _reduction(op, flags)
    if isinstance(op, ir.TransposeOp):
        block, flags = flag_tile(op.mask_of(op.outputs[0], dst), dst, dst.shape)
    if isinstance(op, ir.TensorCopyOp) and op.src.dtype is dst.dtype:
        return [*block, ir.TensorCopyPredicated(dst=dst, src=op.src, predicate=flags)]
    alloc, whole = scratch(dst, "unmasked", memory=op.result_memory())
    kept: Block = [ir.TensorCopyOp(dst=whole, src=dst)] * isinstance(op, ir.TensorCopyPredicated)
    unmasked = changed(op, dst=whole, mask=ALWAYS)
    return [*block, alloc, *kept, unmasked, ir.TensorCopyPredicated(dst=dst, src=whole, predicate=flags)]


def _reduction(op: ir.TensorReduceOp | ir.PartitionReduceOp, flags: Access) -> Block:
    """Masked elements count as the identity, and a result that has none left is not written."""
    fill, data = scratch(op.data, "kept")
    fill.fill = identity(op.op, data.dtype)
    (result, whole), (any_kept, is_written) = scratch(op.dst, "unmasked"), scratch(op.dst, "mask", flags.dtype)
    negation = {"negate": False} if isinstance(op, ir.TensorReduceOp) else {}
    return [
        *(fill, result, any_kept),
        ir.TensorCopyPredicated(dst=data, src=op.data, predicate=flags),
        changed(op, dst=whole, data=data, mask=ALWAYS),
        changed(op, dst=is_written, data=flags, op=ALUOpcode.maximum, mask=ALWAYS, **negation),
        ir.TensorCopyPredicated(dst=op.dst, src=whole, predicate=is_written),
    ]


def _result_then_reduction(op: _WithReduction) -> Block:
    assert op.reduce_res is not None
    alloc, wide = scratch(op.dst, "unmasked", dtypes.float32, op.domain)
    result: Instruction = (
        changed(
            op, dst=wide, mask=ALWAYS, reduce_cmd=ReduceCmd.idle, reduce_op=op.defaults["reduce_op"], reduce_res=None
        )
        if not isinstance(op, ir.TensorScalarCacheReduce)
        else ir.TensorScalarPtrOp(dst=wide, data=op.data, op0=op.op0, operand0=op.operand0, reverse0=op.reverse0)
    )
    axis = tuple(range(1, len(wide.shape)))
    total = ir.TensorReduceOp(dst=op.reduce_res, op=op.reduce_op or ALUOpcode.add, data=wide, axis=axis, mask=op.mask)
    return [alloc, result, ir.TensorCopyOp(dst=op.dst, src=wide, mask=op.mask), total]


def is_linear(predicate: Predicate) -> bool:
    return all(constraint.expr.split_tile_axes() for constraint in predicate.constraints())


def _can_flag(predicate: Predicate) -> bool:
    return is_linear(predicate) or all(isinstance(var, TileAxis) for var in predicate.variables())


def flag_tile(predicate: Predicate, owner: Access, shape: tuple[int, ...]) -> tuple[Block, Access]:
    """A tile that is 1 where the predicate holds and 0 elsewhere, and the statements that make it."""
    alloc, flags = scratch(owner, "mask", dtypes.uint8, shape)
    if not is_linear(predicate):
        table, values = constant_tile(predicate, flags)
        return [table, alloc, ir.DMACopyOp(dst=flags, src=values)], flags
    block: Block = []
    for clause in predicate.clauses:
        own, tile = scratch(flags, "part") if block else (alloc, flags)
        block.append(changed(own, fill=1))
        block += [
            ir.AffSelTensorScalarOp(dst=tile, pred=Predicate([(constraint,)]), on_true_tile=tile, on_false_value=0.0)
            for constraint in clause
        ]
        block += [ir.TensorTensorOp(dst=flags, data1=flags, data2=tile, op=ALUOpcode.maximum)] * (tile is not flags)
    return block or [changed(alloc, fill=0)], flags


def constant_tile(value: Expr | Predicate, like: Access) -> tuple[Alloc, Access]:
    """A constant in HBM with the values of an expression of tile axes alone."""
    positions = np.indices(like.shape, sparse=True)
    values = np.asarray(value.evaluate({axis: positions[axis.position] for axis in value.tile_axes()}))
    values = values.astype(like.dtype.storage)
    tensor = Tensor(values.shape, like.dtype, Memory.shared_hbm, constant=values, name=f"{like.tensor.name}_table")
    return Alloc(tensor), Access.whole(tensor).broadcast(like.shape)
