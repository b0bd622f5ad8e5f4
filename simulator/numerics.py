"""Casts and operators, as the engines perform them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from penguin_ir import dtypes
from penguin_ir.dtypes import Array, DType
from penguin_ir.enums import BITVEC_OPS, ActivationFunctionType, ALUOpcode

ONE, HALF = np.float32(1), np.float32(0.5)


def f32(value: Any) -> Array:
    """Widens an operand: the engines do all their arithmetic in float32."""
    return np.asarray(value, np.float32)


def cast(value: Any, dtype: DType) -> Array:
    """Keeps the bits if the type is the same. Otherwise goes through float32 and rounds to nearest even."""
    array = np.asarray(value)
    if dtype is dtypes.tfloat32:
        return _round_to_tfloat32(f32(array))
    if array.dtype == dtype.storage:
        return array
    wide = f32(array)
    if dtype.is_float or dtype is dtypes.bool_:
        return wide.astype(dtype.storage, copy=False)
    limits = np.iinfo(dtype.storage)
    # float64, because float32 cannot hold the largest 32-bit integers.
    rounded = np.rint(wide).astype(np.float64)
    rounded = np.where(np.isnan(rounded), np.copysign(np.inf, wide), rounded)
    return np.asarray(np.clip(rounded, limits.min, limits.max).astype(dtype.storage))


def _round_to_tfloat32(wide: Array) -> Array:
    bits = wide.view(np.uint32)
    rounded = (bits + np.uint32(0xFFF) + (bits >> 13 & 1)) & np.uint32(0xFFFFE000)
    return np.where(np.isnan(wide), wide, rounded.view(np.float32))


def bits_of(value: Any, dtype: np.dtype[Any]) -> Array:
    """An integer operand's low bits, as the unsigned type of the same width as `dtype`."""
    return np.asarray(value).astype(np.int64).astype(f"u{dtype.itemsize}")


def _truth(compare: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: f32(compare(*operands))


UFUNCS: dict[ALUOpcode, Any] = {op: getattr(np, op.name) for op in ALUOpcode if op is not ALUOpcode.rsqrt}

ALU: dict[ALUOpcode, Callable[[Any, Any], Any]] = {
    **UFUNCS,
    **{op: _truth(ufunc) for op, ufunc in UFUNCS.items() if "ff->?" in ufunc.types},
    ALUOpcode.logical_not: lambda x, _: f32(x == 0),
    ALUOpcode.abs: lambda x, _: np.abs(x),
    ALUOpcode.rsqrt: lambda x, _: ONE / np.sqrt(x),
    ALUOpcode.reciprocal: lambda x, _: ONE / x,
    ALUOpcode.invert: lambda x, _: ~x,
}


def apply(op: ALUOpcode, left: Any, right: Any, reverse: bool = False) -> Array:
    """`left op right`, or the reverse. On bit patterns, the result has the type of `left`."""
    if op in BITVEC_OPS:
        if left.dtype == np.bool_ and op is ALUOpcode.invert:
            return np.asarray(~left)
        operands = bits_of(left, left.dtype), bits_of(right, left.dtype)
        return np.asarray(ALU[op](*operands[:: -1 if reverse else 1])).astype(left.dtype)
    result: Array = ALU[op](f32(right), f32(left)) if reverse else ALU[op](f32(left), f32(right))
    return result


_IDENTITIES = {
    ALUOpcode.multiply: 1,
    ALUOpcode.maximum: -np.inf,
    ALUOpcode.minimum: np.inf,
    ALUOpcode.bitwise_and: -1,
    ALUOpcode.logical_and: 1,
}


def identity(op: ALUOpcode, dtype: np.dtype[Any]) -> Array:
    """The value that leaves a reduction unchanged."""
    return np.asarray(_IDENTITIES.get(op, 0)).astype(dtype if op in BITVEC_OPS else np.float32)


def fold(op: ALUOpcode, data: Array, axis: int, active: Array | None = None) -> Array:
    """Reduces one axis from left to right, over the active elements, and keeps it with length 1."""
    if op not in BITVEC_OPS:
        data = f32(data)
    if active is not None:
        if op is ALUOpcode.subtract:
            is_first = np.cumsum(active, axis) == 1
            return fold(ALUOpcode.add, np.where(is_first, data, -data), axis, active)
        data = np.where(active, data, identity(op, data.dtype))
    return np.asarray(UFUNCS[op].reduce(data, axis=axis, keepdims=True), data.dtype)


def _erf(x: Array) -> Array:
    from scipy.special import erf  # Slow to import, and most kernels never need it.

    return f32(erf(x))


def _sigmoid(x: Array) -> Array:
    return f32(ONE / (ONE + np.exp(-x)))


def _softplus(x: Array) -> Array:
    return f32(np.logaddexp(x, np.float32(0)))


def _normal_cdf(x: Array) -> Array:
    return f32(HALF * (ONE + _erf(x * math.sqrt(0.5))))


_CLOSED_FORMS: dict[str, Callable[[Array], Any]] = {
    "copy": lambda x: x,
    "sigmoid": _sigmoid,
    "relu": lambda x: np.maximum(x, np.float32(0)),
    "gelu": lambda x: x * _normal_cdf(x),
    "gelu_dx": lambda x: _normal_cdf(x) + x * np.exp(-HALF * x * x) / math.sqrt(2 * math.pi),
    "gelu_apprx_tanh": lambda x: HALF * x * (ONE + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x))),
    "gelu_apprx_sigmoid": lambda x: x * _sigmoid(1.702 * x),
    "silu": lambda x: x * _sigmoid(x),
    "silu_dx": lambda x: (s := _sigmoid(x)) * (ONE + x * (ONE - s)),
    "softplus": _softplus,
    "mish": lambda x: x * np.tanh(_softplus(x)),
    "erf": _erf,
    "erf_dx": lambda x: 2 / math.sqrt(math.pi) * np.exp(-x * x),
    "rsqrt": lambda x: ONE / np.sqrt(x),
}

ACTIVATIONS: dict[ActivationFunctionType, Callable[[Array], Any]] = {
    function: _CLOSED_FORMS.get(function.name) or getattr(np, function.name) for function in ActivationFunctionType
}
