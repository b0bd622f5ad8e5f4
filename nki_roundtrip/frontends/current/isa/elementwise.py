"""Instructions that compute element by element."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.isa import constants
from nki_roundtrip.frontends.current.isa.releases import inserted
from nki_roundtrip.frontends.current.operands import emit, optional_tile, optional_value, tile, tile_or_number
from nki_roundtrip.frontends.current.repeats import repeatable
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.values import alu_op, choice, operator, optional_op
from penguin_ir import Access, dtypes
from penguin_ir import instructions as ir
from penguin_ir.enums import UNARY_OPS, ActivationFunctionType, ALUOpcode, Engine, Memory, ReduceCmd
from penguin_ir.function import Number

# What `tensor_scalar` hands to GpSimd's address arithmetic: the types of data and dst, then the operators.
_ADDRESS_PATTERNS = (
    (dtypes.int32, dtypes.int32, ALUOpcode.multiply, ALUOpcode.add),
    (dtypes.int32, dtypes.int32, ALUOpcode.multiply, None),
    (dtypes.uint32, dtypes.uint8, ALUOpcode.subtract, ALUOpcode.less),
)


def _operand(value: Any, op: ALUOpcode, parameter: str) -> Access | Number:
    """An operator of one operand takes None for the other, or 0."""
    return 0.0 if value is None and op in UNARY_OPS else tile_or_number(value, parameter)


@repeatable
@inserted("engine", before=str)
def activation(
    dst: NkiTensor,
    op: Any,
    data: NkiTensor,
    bias: Any = None,
    scale: Any = 1.0,
    reduce_op: Any = None,
    reduce_res: NkiTensor | None = None,
    reduce_cmd: constants.reduce_cmd = constants.reduce_cmd.idle,
    engine: constants.engine = constants.engine.scalar,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.ActivationOp(
        dst=tile(dst, "dst"),
        op=operator(ActivationFunctionType, op, "op"),
        data=tile(data, "data"),
        bias=optional_value(bias, "bias"),
        scale=tile_or_number(1.0 if scale is None else scale, "scale"),
        reduce_op=optional_op(reduce_op, "reduce_op"),
        reduce_res=optional_tile(reduce_res, "reduce_res"),
        reduce_cmd=choice(ReduceCmd, reduce_cmd, "reduce_cmd"),
        engine=choice(Engine, engine, "engine"),
    )
    return emit(instruction, name)


def activation_reduce(
    dst: NkiTensor,
    op: Any,
    data: NkiTensor,
    reduce_op: Any,
    reduce_res: NkiTensor,
    bias: Any = None,
    scale: Any = 1.0,
    name: str | None = None,
) -> NkiInstruction:
    return activation(dst, op, data, bias, scale, reduce_op, reduce_res, constants.reduce_cmd.reset_reduce, name=name)


@inserted("engine", before=str)
def activate2(
    dst: NkiTensor,
    op: Any,
    data: NkiTensor,
    imm0: Any,
    imm1: Any,
    op0: Any,
    op1: Any,
    relu_param: Any = 0.0,
    reverse0: bool = False,
    reverse1: bool = False,
    reduce_op: Any = None,
    reduce_res: NkiTensor | None = None,
    reduce_cmd: constants.reduce_cmd = constants.reduce_cmd.idle,
    engine: constants.engine = constants.engine.scalar,
    name: str | None = None,
) -> NkiInstruction:
    first, second = optional_op(op0, "op0") or ALUOpcode.bypass, optional_op(op1, "op1") or ALUOpcode.bypass
    instruction = ir.Activate2Op(
        dst=tile(dst, "dst"),
        op=operator(ActivationFunctionType, op, "op"),
        data=tile(data, "data"),
        imm0=_operand(imm0, first, "imm0"),
        imm1=_operand(imm1, second, "imm1"),
        op0=first,
        op1=second,
        relu_param=tile_or_number(relu_param, "relu_param"),
        reverse0=bool(reverse0),
        reverse1=bool(reverse1),
        reduce_op=optional_op(reduce_op, "reduce_op"),
        reduce_res=optional_tile(reduce_res, "reduce_res"),
        reduce_cmd=choice(ReduceCmd, reduce_cmd, "reduce_cmd"),
        engine=choice(Engine, engine, "engine"),
    )
    return emit(instruction, name)


def exponential(
    dst: NkiTensor,
    src: NkiTensor,
    max_value: Any = 0.0,
    reduce_res: NkiTensor | None = None,
    reduce_cmd: constants.reduce_cmd = constants.reduce_cmd.idle,
    reduce_init: Any = 0.0,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.ExponentialOp(
        dst=tile(dst, "dst"),
        src=tile(src, "src"),
        max_value=tile_or_number(max_value, "max_value"),
        reduce_res=optional_tile(reduce_res, "reduce_res"),
        reduce_cmd=choice(ReduceCmd, reduce_cmd, "reduce_cmd"),
        reduce_init=tile_or_number(reduce_init, "reduce_init"),
    )
    return emit(instruction, name)


@repeatable
def reciprocal(dst: NkiTensor, data: NkiTensor, name: str | None = None) -> NkiInstruction:
    return emit(ir.ReciprocalOp(dst=tile(dst, "dst"), data=tile(data, "data")), name)


@repeatable
def tensor_tensor(
    dst: NkiTensor,
    data1: NkiTensor,
    data2: NkiTensor,
    op: Any,
    engine: constants.engine = constants.engine.unknown,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.TensorTensorOp(
        dst=tile(dst, "dst"),
        data1=tile(data1, "data1"),
        data2=tile(data2, "data2"),
        op=alu_op(op, "op"),
        engine=choice(Engine, engine, "engine"),
    )
    return emit(instruction, name)


@repeatable
def tensor_scalar(
    dst: NkiTensor,
    data: NkiTensor,
    op0: Any,
    operand0: Any,
    reverse0: bool = False,
    op1: Any = None,
    operand1: Any = None,
    reverse1: bool = False,
    engine: constants.engine = constants.engine.unknown,
    name: str | None = None,
) -> NkiInstruction:
    first, second = alu_op(op0, "op0"), optional_op(op1, "op1")
    instruction = ir.TensorScalarPtrOp(
        dst=tile(dst, "dst"),
        data=tile(data, "data"),
        op0=first,
        operand0=_operand(operand0, first, "operand0"),
        reverse0=bool(reverse0),
        op1=second,
        operand1=_operand(operand1, second, "operand1") if second else optional_value(operand1, "operand1"),
        reverse1=bool(reverse1) and op1 is not None,
        engine=choice(Engine, engine, "engine"),
    )
    instruction.is_tensor_scalar_addr = _is_address_arithmetic(instruction)
    return emit(instruction, name)


def _is_address_arithmetic(op: ir.TensorScalarPtrOp) -> bool:
    return (
        (op.data.dtype, op.dst.dtype, op.op0, op.op1) in _ADDRESS_PATTERNS
        and isinstance(op.operand0, int)
        and isinstance(op.operand1, int | None)
        and not (op.reverse0 or op.reverse1)
        and op.engine is Engine.unknown
        and Memory.psum not in (op.data.tensor.memory, op.dst.tensor.memory)
    )


@repeatable
@inserted("reduce_cmd", "reduce_op", "reduce_res", before=str)
def scalar_tensor_tensor(
    dst: NkiTensor,
    data: NkiTensor,
    op0: Any,
    operand0: Any,
    op1: Any,
    operand1: NkiTensor,
    reverse0: bool = False,
    reverse1: bool = False,
    reduce_cmd: constants.reduce_cmd | None = None,
    reduce_op: Any = None,
    reduce_res: NkiTensor | None = None,
    name: str | None = None,
    *,
    dtype: Any = None,  # Some of AWS's own kernels pass it. The type is always that of `dst`.
) -> NkiInstruction:
    # Before 0.7 it left the accumulators alone, so it does still unless the call mentions them.
    if reduce_cmd is None:
        sums = reduce_op is not None or reduce_res is not None
        reduce_cmd = constants.reduce_cmd.reset_reduce if sums else constants.reduce_cmd.idle
    instruction = ir.TensorScalarPtrOp(
        dst=tile(dst, "dst"),
        data=tile(data, "data"),
        op0=alu_op(op0, "op0"),
        operand0=tile_or_number(operand0, "operand0"),
        reverse0=bool(reverse0),
        op1=alu_op(op1, "op1"),
        operand1=tile(operand1, "operand1"),
        reverse1=bool(reverse1),
        reduce_cmd=choice(ReduceCmd, reduce_cmd, "reduce_cmd"),
        reduce_res=optional_tile(reduce_res, "reduce_res"),
        is_scalar_tensor_tensor=True,
    )
    if optional_op(reduce_op, "reduce_op") not in (None, ALUOpcode.add):
        raise instruction.refuse("unsupported-operator", f"reduce_op cannot be {reduce_op.__name__}", "use nl.add")
    if reduce_res is not None:
        instruction.require_op("reduce_cmd", [ReduceCmd.reset_reduce, ReduceCmd.reduce])
    return emit(instruction, name)


@repeatable
@inserted("reduce_cmd", "reduce_init", "reduce_res_negate", before=str)
def tensor_scalar_reduce(
    dst: NkiTensor,
    data: NkiTensor,
    op0: Any,
    operand0: Any,
    reduce_op: Any,
    reduce_res: NkiTensor | None = None,
    reverse0: bool = False,
    reduce_cmd: constants.reduce_cmd = constants.reduce_cmd.reset_reduce,
    reduce_init: Any = None,
    reduce_res_negate: bool = False,
    name: str | None = None,
) -> NkiInstruction:
    first = alu_op(op0, "op0")
    instruction = ir.TensorScalarCacheReduce(
        dst=tile(dst, "dst"),
        data=tile(data, "data"),
        op0=first,
        operand0=_operand(operand0, first, "operand0"),
        reduce_op=alu_op(reduce_op, "reduce_op"),
        reduce_res=optional_tile(reduce_res, "reduce_res"),
        reverse0=bool(reverse0),
        reduce_cmd=choice(ReduceCmd, reduce_cmd, "reduce_cmd"),
        reduce_init=optional_value(reduce_init, "reduce_init"),
        reduce_res_negate=bool(reduce_res_negate),
    )
    return emit(instruction, name)


def dropout(dst: NkiTensor, data: NkiTensor, prob: Any, name: str | None = None) -> NkiInstruction:
    return emit(
        ir.DropoutMaskInst(dst=tile(dst, "dst"), data=tile(data, "data"), prob=tile_or_number(prob, "prob")), name
    )
