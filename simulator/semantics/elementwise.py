"""Arithmetic, element by element."""

from __future__ import annotations

from typing import Any

import numpy as np

from penguin_ir import Access
from penguin_ir import instructions as ir
from penguin_ir.dtypes import Array
from penguin_ir.enums import BITVEC_OPS, ActivationFunctionType, ALUOpcode, Engine, ReduceCmd
from simulator.numerics import ACTIVATIONS, ONE, UFUNCS, apply, f32, prelu
from simulator.program import Program
from simulator.semantics.accumulators import accumulate
from simulator.semantics.registry import meaning


def keeping_bits(op: ALUOpcode, result: Array, dst: Access) -> Array:
    """A bit pattern goes into its destination as it is, without the usual cast through float32."""
    return result.astype(dst.dtype.storage) if op in BITVEC_OPS else result


def _with_reduction(op: ir.ActivationOp | ir.Activate2Op, program: Program, result: Array) -> Any:
    if op.reduce_cmd is ReduceCmd.idle and op.reduce_res is None:
        return result
    return result, accumulate(program, Engine.scalar, op.reduce_cmd, op.reduce_op or ALUOpcode.add, result)


@meaning(ir.ActivationOp, batches=True)
def activation(op: ir.ActivationOp, program: Program, data: Array, bias: Any, scale: Any) -> Any:
    value = f32(data)
    if isinstance(scale, np.ndarray) or scale != 1:
        value = value * f32(scale)
    if bias is not None:
        value = value + f32(bias)
    function: Any = ACTIVATIONS[op.op]
    in_place = type(function) is np.ufunc and value is not data and value.base is None  # It is a temporary of ours.
    return _with_reduction(op, program, function(value, out=value) if in_place else function(value))


@meaning(ir.Activate2Op, batches=True)
def activate2(op: ir.Activate2Op, program: Program, data: Array, imm0: Any, imm1: Any, relu_param: Any) -> Any:
    value = apply(op.op1, apply(op.op0, data, imm0, op.reverse0), imm1, op.reverse1)
    result = prelu(value, relu_param) if op.op is ActivationFunctionType.prelu else ACTIVATIONS[op.op](value)
    return _with_reduction(op, program, result)


@meaning(ir.ExponentialOp, batches=True)
def exponential(op: ir.ExponentialOp, program: Program, src: Array, max_value: Any, reduce_init: Any) -> Any:
    result = np.exp(f32(src) - f32(max_value))
    return result, accumulate(program, Engine.vector, op.reduce_cmd, ALUOpcode.add, result, reduce_init)


@meaning(ir.ReciprocalOp, batches=True)
def reciprocal(op: ir.ReciprocalOp, program: Program, data: Array) -> Array:
    return f32(ONE / f32(data))


@meaning(ir.TensorTensorOp, batches=True)
def tensor_tensor(op: ir.TensorTensorOp, program: Program, data1: Array, data2: Array) -> Array:
    if data1.dtype.kind in "iu" and op.is_integer_arithmetic:
        return np.asarray(UFUNCS[op.op](data1.astype(np.int64), data2)).astype(op.dst.dtype.storage)
    if op.op in BITVEC_OPS:
        data1 = data1.astype(max(data1.dtype, data2.dtype, key=lambda dtype: dtype.itemsize))
    return keeping_bits(op.op, apply(op.op, data1, data2, out=program.out), op.dst)


@meaning(ir.TensorScalarPtrOp, batches=True)
def tensor_scalar(op: ir.TensorScalarPtrOp, program: Program, data: Array, operand0: Any, operand1: Any) -> Any:
    if op.is_tensor_scalar_addr:
        words = UFUNCS[op.op0](data, np.asarray(operand0).astype(data.dtype))
        return words if op.op1 is None else UFUNCS[op.op1](words, np.asarray(operand1).astype(data.dtype))
    if op.op0 in BITVEC_OPS and op.dst.dtype.itemsize > data.itemsize:
        data = data.astype(op.dst.dtype.storage)
    result = apply(op.op0, data, operand0, op.reverse0, None if op.op1 else program.out)
    if op.op1 is not None:
        result = apply(op.op1, result, operand1, op.reverse1, program.out)
    if op.reduce_cmd is ReduceCmd.idle:
        return keeping_bits(op.op0, result, op.dst)
    return result, accumulate(program, Engine.vector, op.reduce_cmd, ALUOpcode.add, result)


@meaning(ir.TensorScalarCacheReduce, batches=True)
def tensor_scalar_reduce(
    op: ir.TensorScalarCacheReduce, program: Program, data: Array, operand0: Any, reduce_init: Any
) -> Any:
    result = apply(op.op0, data, operand0, op.reverse0)
    total = accumulate(program, Engine.vector, op.reduce_cmd, op.reduce_op, result, reduce_init)
    return result, -total if op.reduce_res_negate else total
