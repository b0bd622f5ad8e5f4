"""Adds the copies and casts that Beta 1's compiler made unasked, and that today's instructions want made for them."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.analysis.uses import Uses
from penguin_ir.dtypes import DType
from penguin_ir.enums import BITVEC_OPS, ActivationFunctionType, ALUOpcode, DgeMode, Engine, Memory
from penguin_ir.function import Block, Function, Statement
from penguin_ir.instructions import Instruction
from penguin_ir.passes.port.blocks import replace_tensors
from penguin_ir.passes.port.building import Place, changed, scratch, staged
from penguin_ir.targets import TRN1, Target

_SBUF_ONLY = (
    ir.DMACopyOp,
    ir.AffSelTensorScalarOp,
    ir.GetSequenceBounds,
    ir.IndexValueInst,
    ir.PartitionReduceOp,
    ir.PoolGather,
)


def narrow_transposes(function: Function) -> Function:
    """A transpose must now keep its type. A float32 tile that only transposes write can take that type as it is."""
    uses, returned, new = Uses(function.body), function.returned_tensors(), {}
    for tensor, (alloc, _) in uses.allocations.items():
        if tensor in returned:
            continue
        types = {_transposed_type(use.statement, function.target) for use in uses.of[tensor] if use.is_write}
        is_widened = all(use.is_write or _widens(use.statement, use.access) for use in uses.of[tensor])
        is_plain = alloc.fill is None and all(use.access.dtype is dtypes.float32 for use in uses.of[tensor])
        if is_plain and is_widened and len(types) == 1 and (dtype := types.pop()) and dtype.is_float:
            new[tensor] = dataclasses.replace(tensor, dtype=dtype)
    return replace_tensors(function, new, lambda access, tensor: access._replace(tensor=tensor, dtype=tensor.dtype))


def _transposed_type(op: Statement, target: Target) -> DType | None:
    if isinstance(op, ir.MatMulOp) and op.is_transpose and op.accumulate is False and target.generation > 2:
        return op.stationary.dtype
    return op.data.dtype if isinstance(op, ir.TransposeOp) else None


def _widens(op: Statement, access: Access) -> bool:
    """Whether the instruction reads the tile through float32 whatever its type."""
    is_arithmetic = isinstance(op, ir.TensorCopyOp | ir.TensorTensorOp | ir.TensorScalarPtrOp | ir.ActivationOp)
    return is_arithmetic and access != getattr(op, "scale", None)


def out_of_psum(op: Instruction, place: Place) -> Block | None:
    """DMA and GpSimd cannot reach PSUM. The Vector engine reads one tile from it, and the Tensor engine none."""
    tiles = op.tiles(op.inputs + op.outputs)
    in_psum = [operand for operand, access in tiles if access.tensor.memory is Memory.psum]
    on_gpsimd = getattr(op, "engine", None) is Engine.gpsimd or ALUOpcode.power in vars(op).values()
    if in_psum and (on_gpsimd or isinstance(op, _SBUF_ONLY)):
        return staged(op, in_psum[0].name, "sbuf")
    read = [operand for operand in in_psum if not operand.is_written and op.layout(operand) is ir.Layout.TILE]
    most = 0 if isinstance(op, ir.TransposeOp) and op.needs_tensor_engine else 1
    return staged(op, read[-1].name, "sbuf") if len(read) > most else None


def matching_types(op: Instruction, place: Place) -> Block | None:
    for name, wanted in _wanted_types(op, place.target):
        if isinstance(access := getattr(op, name), Access) and access.dtype is not wanted:
            is_result = name == "dst" and isinstance(op, ir.MatMulOp | ir.TransposeOp)
            return staged(op, name, wanted.name, wanted, access.tensor.memory if is_result else Memory.sbuf)
    if isinstance(op, ir.DMACopyOp) and op.dge_mode is DgeMode.hwdge and op.src.dtype is not op.dst.dtype:
        return [changed(op, dge_mode=DgeMode.unknown)]
    if isinstance(op, ir.TensorCopyPredicated | ir.SelectReduce):
        allowed = (dtypes.uint8, dtypes.uint16, dtypes.int8 if isinstance(op, ir.SelectReduce) else dtypes.uint32)
        if op.predicate.dtype not in allowed:
            alloc, flags = scratch(op.predicate, "flags", dtypes.uint8)
            test = ir.TensorScalarPtrOp(dst=flags, data=op.predicate, op0=ALUOpcode.not_equal, operand0=0)
            return [alloc, test, changed(op, predicate=flags)]
    return None


def _wanted_types(op: Instruction, target: Target) -> Iterator[tuple[str, DType]]:
    """Operands with the type that each must have. Casting to it never changes what the instruction gives."""
    float32 = dtypes.float32
    match op:
        case ir.TransposeOp() | ir.PoolGather() | ir.DropoutMaskInst():
            yield "dst", op.data.dtype
        case ir.DMATransposeCopy():
            yield "dst", op.src.dtype
        case ir.TensorCopyPredicated():
            yield "src", op.dst.dtype
        case ir.MatMulOp():
            yield "dst", _transposed_type(op, target) or float32
            types = {"stationary": op.stationary.dtype, "moving": op.moving.dtype}
            narrow = {name for name, dtype in types.items() if dtype not in (float32, dtypes.tfloat32)}
            if not op.is_transpose and (len(narrow) == 1 or not all(dtype.is_float for dtype in types.values())):
                yield from ((name, float32) for name in sorted(narrow))
        case ir.TensorScalarPtrOp() | ir.TensorScalarCacheReduce() if op.op0 not in BITVEC_OPS:
            yield from ((each.name, float32) for each in op.inputs if op.layout(each) is ir.Layout.VECTOR)
        case ir.RangeSelect():
            yield from ((name, float32) for name in ("bound0", "bound1"))
            yield from [("on_true_tile", float32)] * (not op.on_true_tile.dtype.is_float)
        case ir.SelectReduce():
            yield from [("on_true", float32)] * (op.on_true.dtype.itemsize == 4)
            yield from [("reduce_res", float32)] * bool(op.reduce_res and not op.reduce_res.dtype.is_float)


def for_trn1(op: Instruction, place: Place) -> Block | None:
    """Its Scalar engine takes no number as a bias, and copies only as an activation."""
    if place.target is not TRN1:
        return None
    if isinstance(op, ir.ActivationOp) and not isinstance(op.bias, Access | None):
        alloc, bias = scratch(op.dst, "bias", dtypes.float32, (op.data.partitions, 1))
        return [alloc, ir.MemsetOp(dst=bias, value=op.bias), changed(op, bias=bias)]
    if isinstance(op, ir.TensorCopyOp) and op.engine is Engine.scalar:
        return [ir.ActivationOp(dst=op.dst, op=ActivationFunctionType.copy, data=op.src)]
    return None


RULES = out_of_psum, matching_types, for_trn1
