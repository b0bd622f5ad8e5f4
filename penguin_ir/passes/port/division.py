"""Spells out quotients and remainders, for which today's compiler has no instruction."""

from __future__ import annotations

import numpy as np

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.affine import Expr
from penguin_ir.dtypes import DType
from penguin_ir.enums import ActivationFunctionType, ALUOpcode
from penguin_ir.function import Block
from penguin_ir.instructions import Instruction, Value
from penguin_ir.passes.port.building import Place, changed, scratch

_DIVIDE, _MULTIPLY = ALUOpcode.divide, ALUOpcode.multiply
_REMAINDERS = ALUOpcode.mod, ALUOpcode.fmod


def _binary(dst: Access, left: Value, op: ALUOpcode, right: Value) -> Instruction:
    """At least one side is a tile like `dst`. The other may be a column or a number."""
    tiles = [side if isinstance(side, Access) and side.size == dst.size else None for side in (left, right)]
    if tiles[0] and tiles[1]:
        return ir.TensorTensorOp(dst=dst, data1=tiles[0], data2=tiles[1], op=op)
    data = tiles[0] or tiles[1]
    assert data is not None
    return ir.TensorScalarPtrOp(dst=dst, data=data, op0=op, operand0=right if tiles[0] else left, reverse0=not tiles[0])


def one_step_at_a_time(op: Instruction, place: Place) -> Block | None:
    """Splits a `tensor_scalar` of two steps, unless a reciprocal can stand in where it is."""
    if not isinstance(op, ir.TensorScalarPtrOp) or op.op1 is None or op.operand1 is None:
        return None
    if op.op0 not in _REMAINDERS and op.op1 not in _REMAINDERS and not (op.op1 is _DIVIDE and op.reverse1):
        return None
    alloc, partial = scratch(op.dst, "partial", dtypes.float32, op.domain)
    first = changed(op, dst=partial, op1=None, operand1=None, reverse1=False, is_scalar_tensor_tensor=False)
    left, right = (op.operand1, partial) if op.reverse1 else (partial, op.operand1)
    return [alloc, first, _binary(op.dst, left, op.op1, right)]


def _reciprocal(value: Value, owner: Access) -> tuple[Block, Value]:
    if isinstance(value, int | float):
        with np.errstate(divide="ignore", over="ignore"):
            return [], float(1 / np.float64(value))
    block: Block = []
    if isinstance(value, Expr):
        alloc, column = scratch(owner, "divisor", dtypes.float32, (owner.partitions, 1))
        block, value = [alloc, ir.MemsetOp(dst=column, value=value)], column
    data = value.broadcast((value.partitions, *value.collapsed().shape[1:]))
    alloc, inverse = scratch(data, "reciprocal", dtypes.float32)
    return [*block, alloc, ir.ReciprocalOp(dst=inverse, data=data)], inverse.broadcast(value.shape)


def by_reciprocal(op: Instruction, place: Place) -> Block | None:
    match op:
        case ir.TensorTensorOp(op=ALUOpcode.divide):
            divisor, changes = "data2", {"op": _MULTIPLY}
        case ir.TensorScalarPtrOp(op0=ALUOpcode.divide) | ir.TensorScalarCacheReduce(op0=ALUOpcode.divide):
            divisor, changes = "data" if op.reverse0 else "operand0", {"op0": _MULTIPLY}
        case ir.TensorScalarPtrOp(op1=ALUOpcode.divide):
            divisor, changes = "operand1", {"op1": _MULTIPLY}
        case ir.TensorScalarCacheCumulative(op0=ALUOpcode.divide):
            divisor, changes = "imm0", {"op0": _MULTIPLY}
        case _:
            return None
    block, inverse = _reciprocal(getattr(op, divisor), op.primary)
    return [*block, changed(op, **changes, **{divisor: inverse})]


def remainder(op: Instruction, place: Place) -> Block | None:
    """Takes off the nearest multiple of the divisor, and steps back where that gave the wrong sign."""
    x: Value
    y: Value
    if isinstance(op, ir.TensorTensorOp) and op.op in _REMAINDERS:
        kind, x, y = op.op, op.data1, op.data2
    elif isinstance(op, ir.TensorScalarPtrOp) and op.op0 in _REMAINDERS:
        kind, (x, y) = op.op0, (op.operand0, op.data) if op.reverse0 else (op.data, op.operand0)
    else:
        return None
    dst, block = op.dst, Block()

    def step(role: str, left: Value, operator: ALUOpcode, right: Value, dtype: DType = dtypes.float32) -> Access:
        alloc, tile = scratch(dst, role, dtype, op.domain)
        block.extend([alloc, _binary(tile, left, operator, right)])
        return tile

    multiple = step("multiple", step("quotient", x, _DIVIDE, y, dtypes.int32), _MULTIPLY, y)
    rest = step("rest", x, ALUOpcode.subtract, multiple)
    is_wrong = step("overshot", step("signs", rest, _MULTIPLY, y if kind is ALUOpcode.mod else x), ALUOpcode.less, 0)
    back = step("back", is_wrong, _MULTIPLY, y)
    if kind is ALUOpcode.fmod:  # It has the sign of the dividend, so the step must too.
        sign = step("direction", back, _MULTIPLY, x)
        block.append(ir.ActivationOp(dst=sign, op=ActivationFunctionType.sign, data=sign))
        back = step("signed", back, _MULTIPLY, sign)
    return [*block, _binary(dst, rest, ALUOpcode.add, back)]


RULES = one_step_at_a_time, remainder, by_reciprocal
