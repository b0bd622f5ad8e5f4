"""Instructions that compute element by element."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.beta1 import operands
from nki_roundtrip.frontends.beta1.isa import constants
from nki_roundtrip.frontends.beta1.lowering import compute, spread
from nki_roundtrip.frontends.beta1.tile import Tile
from penguin_ir import Access, dtypes
from penguin_ir import instructions as ir
from penguin_ir.enums import LANGUAGE_ONLY_OPS, ActivationFunctionType, Engine, ReduceCmd


def activation(
    op: Any,
    data: Tile,
    *,
    bias: Any = None,
    scale: Any = 1.0,
    reduce_op: Any = None,
    reduce_res: Tile | None = None,
    reduce_cmd: constants.reduce_cmd = constants.reduce_cmd.idle,
    mask: Any = None,
    dtype: Any = None,
    **kwargs: Any,
) -> Tile:
    tile = operands.tile(data, "data")
    instruction = ir.ActivationOp(
        op=operands.operator(ActivationFunctionType, op, "op"),
        data=tile,
        bias=None if bias is None else operands.vector(bias, "bias", tile),
        scale=operands.vector(1.0 if scale is None else scale, "scale", tile),
        reduce_op=operands.optional_op(reduce_op, "reduce_op"),
        reduce_res=operands.optional_destination(reduce_res, "reduce_res"),
        reduce_cmd=operands.choice(ReduceCmd, reduce_cmd, "reduce_cmd"),
    )
    instruction.require_op("op", set(ActivationFunctionType) - LANGUAGE_ONLY_OPS)
    instruction.require_dtype("bias", [dtypes.float32, dtypes.float16, dtypes.bfloat16], "activation-bias-invalid-type")
    return compute(instruction, dtype, mask, kwargs)


def activation_reduce(
    op: Any,
    data: Tile,
    *,
    reduce_op: Any,
    reduce_res: Tile,
    bias: Any = None,
    scale: Any = 1.0,
    mask: Any = None,
    dtype: Any = None,
    **kwargs: Any,
) -> Tile:
    reduction = {
        "reduce_op": reduce_op,
        "reduce_res": reduce_res,
        "reduce_cmd": constants.reduce_cmd.reset_reduce,
    }
    return activation(op, data, bias=bias, scale=scale, mask=mask, dtype=dtype, **(reduction | kwargs))


def reciprocal(data: Tile, *, dtype: Any = None, mask: Any = None, **kwargs: Any) -> Tile:
    return compute(ir.ReciprocalOp(data=operands.tile(data, "data")), dtype, mask, kwargs)


def along_free_axes(narrow: Access, wide: Access) -> Access:
    """An operand with fewer free elements is repeated. Partitions never are."""
    is_narrower = narrow.partitions == wide.partitions and narrow.free_size < wide.free_size
    return spread(narrow, wide.shape) if is_narrower else narrow


def tensor_tensor(
    data1: Tile,
    data2: Tile,
    op: Any,
    *,
    dtype: Any = None,
    mask: Any = None,
    engine: constants.engine = constants.engine.unknown,
    **kwargs: Any,
) -> Tile:
    left, right = operands.tile(data1, "data1"), operands.tile(data2, "data2")
    instruction = ir.TensorTensorOp(
        data1=along_free_axes(left, right),
        data2=along_free_axes(right, left),
        op=operands.alu_op(op, "op"),
        engine=operands.choice(Engine, engine, "engine"),
    )
    return compute(instruction, dtype, mask, kwargs)


def tensor_scalar(
    data: Tile,
    op0: Any,
    operand0: Any,
    reverse0: bool = False,
    op1: Any = None,
    operand1: Any = None,
    reverse1: bool = False,
    *,
    dtype: Any = None,
    mask: Any = None,
    engine: constants.engine = constants.engine.unknown,
    **kwargs: Any,
) -> Tile:
    tile = operands.tile(data, "data")
    instruction = ir.TensorScalarPtrOp(
        data=tile,
        op0=operands.alu_op(op0, "op0"),
        operand0=operands.vector(operand0, "operand0", tile),
        reverse0=bool(reverse0),
        op1=operands.optional_op(op1, "op1"),
        operand1=None if operand1 is None else operands.vector(operand1, "operand1", tile),
        reverse1=bool(reverse1) and op1 is not None,
        engine=operands.choice(Engine, engine, "engine"),
    )
    return compute(instruction, dtype, mask, kwargs)


def scalar_tensor_tensor(
    *,
    data: Tile,
    op0: Any,
    operand0: Any,
    op1: Any,
    operand1: Tile,
    reverse0: bool = False,
    reverse1: bool = False,
    dtype: Any = None,
    mask: Any = None,
    **kwargs: Any,
) -> Tile:
    tile = operands.tile(data, "data")
    instruction = ir.TensorScalarPtrOp(
        data=tile,
        op0=operands.alu_op(op0, "op0"),
        operand0=operands.vector(operand0, "operand0", tile),
        reverse0=bool(reverse0),
        op1=operands.alu_op(op1, "op1"),
        operand1=along_free_axes(operands.tile(operand1, "operand1"), tile),
        reverse1=bool(reverse1),
        is_scalar_tensor_tensor=True,
    )
    return compute(instruction, dtype, mask, kwargs)


def tensor_scalar_reduce(
    *,
    data: Tile,
    op0: Any,
    operand0: Any,
    reduce_op: Any,
    reduce_res: Tile,
    reverse0: bool = False,
    dtype: Any = None,
    mask: Any = None,
    **kwargs: Any,
) -> Tile:
    tile = operands.tile(data, "data")
    instruction = ir.TensorScalarCacheReduce(
        data=tile,
        op0=operands.alu_op(op0, "op0"),
        operand0=operands.vector(operand0, "operand0", tile),
        reduce_op=operands.alu_op(reduce_op, "reduce_op"),
        reduce_res=operands.destination(reduce_res, "reduce_res"),
        reverse0=bool(reverse0),
    )
    return compute(instruction, dtype, mask, kwargs)


def dropout(data: Tile, prob: Any, *, mask: Any = None, dtype: Any = None, **kwargs: Any) -> Tile:
    tile = operands.tile(data, "data")
    return compute(ir.DropoutMaskInst(data=tile, prob=operands.vector(prob, "prob", tile)), dtype, mask, kwargs)
