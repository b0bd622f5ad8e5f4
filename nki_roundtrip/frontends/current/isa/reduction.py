"""Instructions that fold or scan."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.isa import constants
from nki_roundtrip.frontends.current.operands import emit, integers, optional_value, tile, tile_or_number
from nki_roundtrip.frontends.current.repeats import repeatable
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.values import alu_op, choice
from penguin_ir import instructions as ir
from penguin_ir.enums import ReduceCmd


@repeatable
def tensor_reduce(
    dst: NkiTensor,
    op: Any,
    data: NkiTensor,
    axis: Any,
    negate: bool = False,
    keepdims: bool = False,
    name: str | None = None,
) -> NkiInstruction:
    source = tile(data, "data")
    given = integers(axis if isinstance(axis, tuple | list) else [axis], "axis")
    instruction = ir.TensorReduceOp(
        dst=tile(dst, "dst"),
        op=alu_op(op, "op"),
        data=source,
        axis=tuple(sorted({item + len(source.shape) * (item < 0) for item in given})) or (0,),
        negate=bool(negate),
        keepdims=bool(keepdims),
    )
    return emit(instruction, name)


def tensor_partition_reduce(dst: NkiTensor, op: Any, data: NkiTensor, name: str | None = None) -> NkiInstruction:
    return emit(ir.PartitionReduceOp(dst=tile(dst, "dst"), op=alu_op(op, "op"), data=tile(data, "data")), name)


def tensor_tensor_scan(
    dst: NkiTensor,
    data0: NkiTensor,
    data1: NkiTensor,
    initial: Any,
    op0: Any,
    op1: Any,
    reverse0: bool = False,
    reverse1: bool = False,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.TensorTensorScanOp(
        dst=tile(dst, "dst"),
        data0=tile(data0, "data0"),
        data1=tile(data1, "data1"),
        initial=tile_or_number(initial, "initial"),
        op0=alu_op(op0, "op0"),
        op1=alu_op(op1, "op1"),
        reverse0=bool(reverse0),
        reverse1=bool(reverse1),
    )
    return emit(instruction, name)


def tensor_scalar_cumulative(
    dst: NkiTensor,
    src: NkiTensor,
    op0: Any,
    op1: Any,
    imm0: Any,
    imm1: Any = None,
    reduce_cmd: constants.reduce_cmd = constants.reduce_cmd.reset_reduce,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.TensorScalarCacheCumulative(
        dst=tile(dst, "dst"),
        src=tile(src, "src"),
        op0=alu_op(op0, "op0"),
        op1=alu_op(op1, "op1"),
        imm0=tile_or_number(imm0, "imm0"),
        imm1=optional_value(imm1, "imm1"),
        reduce_cmd=choice(ReduceCmd, reduce_cmd, "reduce_cmd"),
    )
    return emit(instruction, name)


def bn_stats(dst: NkiTensor, data: NkiTensor, name: str | None = None) -> NkiInstruction:
    return emit(ir.SundaBNStats(dst=tile(dst, "dst"), data=tile(data, "data")), name)


def bn_aggr(dst: NkiTensor, data: NkiTensor, name: str | None = None) -> NkiInstruction:
    return emit(ir.SundaBNAggr(dst=tile(dst, "dst"), data=tile(data, "data")), name)
