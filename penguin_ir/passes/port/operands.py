"""Adds the copies and casts that Beta 1's compiler made unasked, and that today's instructions want made for them."""

from __future__ import annotations

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.enums import BITVEC_OPS, ALUOpcode, DgeMode, Engine, Memory
from penguin_ir.function import Block
from penguin_ir.instructions import Instruction
from penguin_ir.passes.port.building import Place, changed, scratch, staged

_SBUF_ONLY = (
    ir.DMACopyOp,
    ir.AffSelTensorScalarOp,
    ir.GetSequenceBounds,
    ir.IndexValueInst,
    ir.PartitionReduceOp,
    ir.PoolGather,
)
_PREDICATE_DTYPES = dtypes.uint8, dtypes.uint16, dtypes.uint32


def out_of_psum(op: Instruction, place: Place) -> Block | None:
    """DMA and GpSimd cannot reach PSUM, and the Vector engine reads one tile at a time from it."""
    tiles = op.tiles(op.inputs + op.outputs)
    in_psum = [operand for operand, access in tiles if access.tensor.memory is Memory.psum]
    on_gpsimd = getattr(op, "engine", None) is Engine.gpsimd or ALUOpcode.power in vars(op).values()
    if in_psum and (on_gpsimd or isinstance(op, _SBUF_ONLY)):
        return staged(op, in_psum[0].name, "sbuf")
    read = [operand for operand in in_psum if not operand.is_written and op.layout(operand) is ir.Layout.TILE]
    return staged(op, read[-1].name, "sbuf") if len(read) > 1 else None


def matching_types(op: Instruction, place: Place) -> Block | None:
    if isinstance(op, ir.TransposeOp | ir.DMATransposeCopy | ir.PoolGather):
        source = op.src if isinstance(op, ir.DMATransposeCopy) else op.data
        if op.dst.dtype is not source.dtype:
            return staged(op, "dst", "uncast", source.dtype, op.dst.tensor.memory)
    if isinstance(op, ir.MatMulOp):
        wanted = op.stationary.dtype if op.is_transpose and place.target.generation > 2 else dtypes.float32
        if op.dst.dtype is not wanted and op.accumulate is False:
            return staged(op, "dst", "uncast", wanted, Memory.psum)
    if isinstance(op, ir.DMACopyOp) and op.dge_mode is DgeMode.hwdge and op.src.dtype is not op.dst.dtype:
        return [changed(op, dge_mode=DgeMode.unknown)]
    if isinstance(op, ir.TensorCopyPredicated):
        if isinstance(op.src, Access) and op.src.dtype is not op.dst.dtype:
            return staged(op, "src", "cast", op.dst.dtype)
        if op.predicate.dtype not in _PREDICATE_DTYPES:
            alloc, flags = scratch(op.predicate, "flags", dtypes.uint8)
            test = ir.TensorScalarPtrOp(dst=flags, data=op.predicate, op0=ALUOpcode.not_equal, operand0=0)
            return [alloc, test, changed(op, predicate=flags)]
    return None


def float32_columns(op: Instruction, place: Place) -> Block | None:
    if isinstance(op, ir.TensorScalarPtrOp | ir.TensorScalarCacheReduce) and op.op0 not in BITVEC_OPS:
        for operand, access in op.tiles(op.inputs):
            if op.layout(operand) is ir.Layout.VECTOR and access.dtype is not dtypes.float32:
                return staged(op, operand.name, "float32", dtypes.float32)
    if isinstance(op, ir.ActivationOp) and place.target.generation < 3 and not isinstance(op.bias, Access | None):
        alloc, bias = scratch(op.dst, "bias", dtypes.float32, (op.data.partitions, 1))
        return [alloc, ir.MemsetOp(dst=bias, value=op.bias), changed(op, bias=bias)]
    return None


RULES = out_of_psum, matching_types, float32_columns
