"""Instructions that compute element by element."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.current.isa import constants
from nki_roundtrip.frontends.current.operands import emit, optional_tile, optional_value, tile, tile_or_number
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.values import alu_op, choice, operator, optional_op
from penguin_ir import instructions as ir
from penguin_ir.enums import ActivationFunctionType, Engine, ReduceCmd


def activation(
    dst: NkiTensor,
    op: Any,
    data: NkiTensor,
    bias: Any = None,
    scale: Any = 1.0,
    reduce_op: Any = None,
    reduce_res: NkiTensor | None = None,
    reduce_cmd: constants.reduce_cmd = constants.reduce_cmd.idle,
    name: str | None = None,
) -> None:
    instruction = ir.ActivationOp(
        dst=tile(dst, "dst"),
        op=operator(ActivationFunctionType, op, "op"),
        data=tile(data, "data"),
        bias=optional_value(bias, "bias"),
        scale=tile_or_number(1.0 if scale is None else scale, "scale"),
        reduce_op=optional_op(reduce_op, "reduce_op"),
        reduce_res=optional_tile(reduce_res, "reduce_res"),
        reduce_cmd=choice(ReduceCmd, reduce_cmd, "reduce_cmd"),
    )
    emit(instruction, name)


def activation_reduce(
    dst: NkiTensor,
    op: Any,
    data: NkiTensor,
    reduce_op: Any,
    reduce_res: NkiTensor,
    bias: Any = None,
    scale: Any = 1.0,
    name: str | None = None,
) -> None:
    activation(dst, op, data, bias, scale, reduce_op, reduce_res, constants.reduce_cmd.reset_reduce, name)


def reciprocal(dst: NkiTensor, data: NkiTensor, name: str | None = None) -> None:
    emit(ir.ReciprocalOp(dst=tile(dst, "dst"), data=tile(data, "data")), name)


def tensor_tensor(
    dst: NkiTensor,
    data1: NkiTensor,
    data2: NkiTensor,
    op: Any,
    engine: constants.engine = constants.engine.unknown,
    name: str | None = None,
) -> None:
    instruction = ir.TensorTensorOp(
        dst=tile(dst, "dst"),
        data1=tile(data1, "data1"),
        data2=tile(data2, "data2"),
        op=alu_op(op, "op"),
        engine=choice(Engine, engine, "engine"),
    )
    emit(instruction, name)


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
) -> None:
    instruction = ir.TensorScalarPtrOp(
        dst=tile(dst, "dst"),
        data=tile(data, "data"),
        op0=alu_op(op0, "op0"),
        operand0=tile_or_number(operand0, "operand0"),
        reverse0=bool(reverse0),
        op1=optional_op(op1, "op1"),
        operand1=optional_value(operand1, "operand1"),
        reverse1=bool(reverse1) and op1 is not None,
        engine=choice(Engine, engine, "engine"),
    )
    emit(instruction, name)


def scalar_tensor_tensor(
    dst: NkiTensor,
    data: NkiTensor,
    op0: Any,
    operand0: Any,
    op1: Any,
    operand1: NkiTensor,
    reverse0: bool = False,
    reverse1: bool = False,
    name: str | None = None,
    *,
    dtype: Any = None,  # Some of AWS's own kernels pass it. The type is always that of `dst`.
) -> None:
    instruction = ir.TensorScalarPtrOp(
        dst=tile(dst, "dst"),
        data=tile(data, "data"),
        op0=alu_op(op0, "op0"),
        operand0=tile_or_number(operand0, "operand0"),
        reverse0=bool(reverse0),
        op1=alu_op(op1, "op1"),
        operand1=tile(operand1, "operand1"),
        reverse1=bool(reverse1),
        is_scalar_tensor_tensor=True,
    )
    emit(instruction, name)


def tensor_scalar_reduce(
    dst: NkiTensor,
    data: NkiTensor,
    op0: Any,
    operand0: Any,
    reduce_op: Any,
    reduce_res: NkiTensor | None = None,
    reverse0: bool = False,
    name: str | None = None,
) -> None:
    instruction = ir.TensorScalarCacheReduce(
        dst=tile(dst, "dst"),
        data=tile(data, "data"),
        op0=alu_op(op0, "op0"),
        operand0=tile_or_number(operand0, "operand0"),
        reduce_op=alu_op(reduce_op, "reduce_op"),
        reduce_res=optional_tile(reduce_res, "reduce_res"),
        reverse0=bool(reverse0),
    )
    emit(instruction, name)


def dropout(dst: NkiTensor, data: NkiTensor, prob: Any, name: str | None = None) -> None:
    emit(ir.DropoutMaskInst(dst=tile(dst, "dst"), data=tile(data, "data"), prob=tile_or_number(prob, "prob")), name)
