"""Mathematics on each element. Every function here also names its operator, as in `op=nl.add`."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np

from nki_roundtrip.frontends.beta1 import operands
from nki_roundtrip.frontends.beta1.indices import TileMask
from nki_roundtrip.frontends.beta1.isa import movement, selection
from nki_roundtrip.frontends.beta1.lowering import (
    binary_instruction,
    common_shape,
    compute,
    perform,
    scratch,
    spread,
)
from nki_roundtrip.frontends.beta1.masks import mask_over
from nki_roundtrip.frontends.beta1.symbolic import Mask
from nki_roundtrip.frontends.beta1.tile import Tile
from nki_roundtrip.frontends.values import named
from penguin_ir import Access, DType, dtypes
from penguin_ir import instructions as ir
from penguin_ir.dtypes import promote
from penguin_ir.enums import BITVEC_OPS, COMPARISON_OPS, LOGICAL_OPS, ActivationFunctionType, ALUOpcode

_GIVES_TRUTH = COMPARISON_OPS | LOGICAL_OPS | {ALUOpcode.logical_not}


class Unary(Protocol):
    def __call__(self, x: Any, *, dtype: Any = None, mask: Any = None, **kwargs: Any) -> Tile: ...


class Binary(Protocol):
    def __call__(self, x: Any, y: Any, dtype: Any = None, mask: Any = None, **kwargs: Any) -> Tile: ...


def _operand_dtype(given: Any, converted: Any) -> DType:
    """A number without a type of its own counts as the widest of its kind."""
    if isinstance(converted, Access):
        return converted.dtype
    if isinstance(given, np.generic) and given.itemsize <= 4:
        return dtypes.as_dtype(given.dtype)
    if isinstance(converted, bool):
        return dtypes.uint8
    return dtypes.float32 if isinstance(converted, float) else dtypes.int32


def _binary(name: str) -> Binary:
    op = ALUOpcode[name]

    def function(x: Any, y: Any, dtype: Any = None, mask: Any = None, **kwargs: Any) -> Tile:
        left, right = operands.tile_or_scalar(x, "x"), operands.tile_or_scalar(y, "y")
        instruction = binary_instruction(op, left, right)
        natural = promote(_operand_dtype(x, left), _operand_dtype(y, right))
        if op in _GIVES_TRUTH:
            natural = dtypes.bool_
        elif op in BITVEC_OPS and (natural.is_float or not isinstance(instruction, ir.TensorTensorOp)):
            natural = instruction.primary.dtype
        elif op is ALUOpcode.divide and not natural.is_float:
            natural = dtypes.float32
        return compute(instruction, dtype, mask, kwargs, default_dtype=natural)

    return named(function, name)


def _activation(name: str) -> Unary:
    op = ActivationFunctionType[name]

    def function(x: Any, *, dtype: Any = None, mask: Any = None, **kwargs: Any) -> Tile:
        return compute(ir.ActivationOp(op=op, data=operands.tile(x, "x")), dtype, mask, kwargs)

    return named(function, name)


def _against_constant(name: str, op: ALUOpcode, constant: int) -> Unary:
    def function(x: Any, *, dtype: Any = None, mask: Any = None, **kwargs: Any) -> Tile:
        instruction = ir.TensorScalarPtrOp(data=operands.tile(x, "x"), op0=op, operand0=constant)
        return compute(instruction, dtype, mask, kwargs, default_dtype=dtypes.bool_ if op in _GIVES_TRUTH else None)

    return named(function, name)


add, subtract, multiply, divide, power = map(_binary, ("add", "subtract", "multiply", "divide", "power"))
maximum, minimum, mod, fmod = map(_binary, ("maximum", "minimum", "mod", "fmod"))
equal, not_equal, less, less_equal = map(_binary, ("equal", "not_equal", "less", "less_equal"))
greater, greater_equal = map(_binary, ("greater", "greater_equal"))
logical_and, logical_or, logical_xor = map(_binary, ("logical_and", "logical_or", "logical_xor"))
bitwise_and, bitwise_or, bitwise_xor = map(_binary, ("bitwise_and", "bitwise_or", "bitwise_xor"))
left_shift, right_shift = map(_binary, ("left_shift", "right_shift"))

abs, sign, square, sqrt, rsqrt, exp, log = map(_activation, ("abs", "sign", "square", "sqrt", "rsqrt", "exp", "log"))
sin, cos, tan, arctan, tanh = map(_activation, ("sin", "cos", "tan", "arctan", "tanh"))
floor, ceil, trunc, erf, erf_dx = map(_activation, ("floor", "ceil", "trunc", "erf", "erf_dx"))
sigmoid, relu, silu, silu_dx, softplus, mish = map(
    _activation, ("sigmoid", "relu", "silu", "silu_dx", "softplus", "mish")
)
gelu, gelu_dx, gelu_apprx_tanh, gelu_apprx_sigmoid = map(
    _activation, ("gelu", "gelu_dx", "gelu_apprx_tanh", "gelu_apprx_sigmoid")
)

negative = _against_constant("negative", ALUOpcode.multiply, -1)
invert = _against_constant("invert", ALUOpcode.invert, 0)
logical_not = _against_constant("logical_not", ALUOpcode.logical_not, 0)


def reciprocal(x: Any, *, dtype: Any = None, mask: Any = None, **kwargs: Any) -> Tile:
    return compute(ir.ReciprocalOp(data=operands.tile(x, "x")), dtype, mask, kwargs)


def where(condition: Any, x: Any, y: Any, *, dtype: Any = None, mask: Any = None, **kwargs: Any) -> Tile:
    arms = operands.tile_or_scalar(x, "x"), operands.tile_or_scalar(y, "y")
    if isinstance(condition, Mask | bool):
        shape = (
            condition.shape
            if isinstance(condition, TileMask) and not any(isinstance(a, Access) for a in arms)
            else selection.widened(common_shape("where", *arms), condition)
        )
        is_one_comparison = len(list(mask_over(condition, shape).constraints())) == 1
        if is_one_comparison and isinstance(arms[0], Access) and not isinstance(arms[1], Access):
            return selection.affine_select(condition, Tile(arms[0]), y, mask=mask, dtype=dtype, **kwargs)
        flags = scratch(movement.memset(shape, 0, np.uint8), "flags")
        perform(ir.MemsetOp(dst=flags.access, value=1), condition)
        condition = flags
    test = operands.tile(condition, "condition")
    shape = common_shape("where", test, *arms)
    instruction = ir.TensorSelect(condition=spread(test, shape), x=spread(arms[0], shape), y=spread(arms[1], shape))
    return compute(instruction, dtype, mask, kwargs)


def dropout(x: Any, rate: Any, *, dtype: Any = None, mask: Any = None, **kwargs: Any) -> Tile:
    data = operands.tile(x, "x")
    return compute(ir.DropoutMaskInst(data=data, prob=operands.vector(rate, "rate", data)), dtype, mask, kwargs)
