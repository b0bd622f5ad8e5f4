"""Casts and operators, as the engines perform them."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from penguin_ir import dtypes
from penguin_ir.dtypes import Array, DType
from penguin_ir.enums import BITVEC_OPS, ActivationFunctionType, ALUOpcode

ONE, HALF = np.float32(1), np.float32(0.5)
# Integers have no NaN. This is what AWS's simulator leaves in them: wrong, yet a usable index.
_UNWRITTEN_INTEGER = 4
# Tables convert these several times faster than numpy and ml_dtypes do.
_FLOAT8 = {dtype.storage for dtype in (dtypes.float8_e4m3, dtypes.float8_e4m3fn, dtypes.float8_e5m2)}
_SLOW_TO_WIDEN = {*_FLOAT8, dtypes.float16.storage}


def f32(value: Any) -> Array:
    """Widens an operand: the engines do all their arithmetic in float32."""
    if type(value) is np.ndarray and value.dtype in _SLOW_TO_WIDEN and value.ndim:
        return _widened(value.dtype).take(as_bits(value))
    return np.asarray(value, np.float32)


def as_bits(array: Array) -> Array:
    """A view as unsigned integers. numpy fills those eight times faster than it does the types of ml_dtypes."""
    return array.view(f"u{array.itemsize}")


@functools.cache
def _widened(dtype: np.dtype[Any]) -> Array:
    """The value of every bit pattern of a narrow type."""
    return np.arange(1 << 8 * dtype.itemsize, dtype=f"u{dtype.itemsize}").view(dtype).astype(np.float32)


@functools.cache
def _narrowed(dtype: np.dtype[Any]) -> Array:
    """What every bit pattern of bfloat16 rounds to."""
    return _widened(dtypes.bfloat16.storage).astype(dtype)


def _round_to_float8(wide: Array, dtype: np.dtype[Any]) -> Array:
    """Looks up the upper half of the bits, made odd if the lower half has any. That still rounds only once."""
    bits = wide.view(np.uint32)
    return np.asarray(_narrowed(dtype).take((bits | (bits & 0xFFFF) + 0xFFFF) >> 16))


def cast(value: Any, dtype: DType) -> Array:
    """Keeps the bits if the type is the same. Otherwise goes through float32 and rounds to nearest even."""
    array = np.asarray(value)
    if dtype is dtypes.tfloat32:
        return _round_to_tfloat32(f32(array))
    if array.dtype == dtype.storage:
        return array
    wide = f32(array)
    if dtype.storage in _FLOAT8 and wide.size > 1000:
        return _round_to_float8(wide, dtype.storage)
    if dtype.is_float or dtype is dtypes.bool_:
        return wide.astype(dtype.storage, copy=False)
    limits = np.iinfo(dtype.storage)
    # float64, because float32 cannot hold the largest 32-bit integers.
    rounded = np.rint(wide).astype(np.float64)
    rounded = np.where(np.isnan(rounded), np.copysign(np.inf, wide), rounded)
    return np.asarray(np.clip(rounded, limits.min, limits.max).astype(dtype.storage))


def unwritten(shape: tuple[int, ...], dtype: DType) -> Array:
    return np.full(shape, np.nan if dtype.is_float else _UNWRITTEN_INTEGER, dtype.storage)


def filled(value: Any, dtype: DType) -> Array:
    """A constant in a tile's type. An integer that fits does not pass through float32."""
    if isinstance(value, int) and dtype.storage.kind in "iu":
        limits = np.iinfo(dtype.storage)
        return np.asarray(min(max(value, limits.min), limits.max), dtype.storage)
    return cast(np.asarray(value, np.float32), dtype)


def _round_to_tfloat32(wide: Array) -> Array:
    bits = wide.view(np.uint32)
    rounded = (bits + np.uint32(0xFFF) + (bits >> 13 & 1)) & np.uint32(0xFFFFE000)
    return np.where(np.isnan(wide), wide, rounded.view(np.float32))


def bits_of(value: Any, dtype: np.dtype[Any]) -> Array:
    """An integer operand's low bits, as the unsigned type of the same width as `dtype`."""
    return np.asarray(value).astype(np.int64).astype(f"u{dtype.itemsize}")


def _truth(compare: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: f32(compare(*operands))


def _relu(x: Array) -> Array:
    return f32(np.maximum(x, np.float32(0)))


def prelu(x: Array, slope: Any = 0) -> Array:
    return np.where(x < 0, x * f32(slope), x)


UFUNCS: dict[ALUOpcode, Any] = {op: f for op in ALUOpcode if isinstance(f := vars(np).get(op.name), np.ufunc)}

ALU: dict[ALUOpcode, Callable[[Any, Any], Any]] = {
    **UFUNCS,
    **{op: _truth(ufunc) for op, ufunc in UFUNCS.items() if "ff->?" in ufunc.types},
    ALUOpcode.logical_not: lambda x, _: f32(x == 0),
    ALUOpcode.abs: lambda x, _: np.abs(x),
    ALUOpcode.rsqrt: lambda x, _: ONE / np.sqrt(x),
    ALUOpcode.reciprocal: lambda x, _: ONE / x,
    ALUOpcode.invert: lambda x, _: ~x,
    ALUOpcode.square: lambda x, _: x * x,
    ALUOpcode.relu: lambda x, _: _relu(x),
    ALUOpcode.bypass: lambda x, _: x,
    ALUOpcode.average: lambda x, y: (x + y) * HALF,
    ALUOpcode.abs_max: lambda x, y: np.where(np.abs(x) > np.abs(y), x, y),
    ALUOpcode.abs_min: lambda x, y: np.where(np.abs(x) < np.abs(y), x, y),
}


def apply(op: ALUOpcode, left: Any, right: Any, reverse: bool = False, out: Array | None = None) -> Array:
    """`left op right`, or the reverse. On bit patterns, the result has the type of `left`. It may be put in `out`."""
    if op in BITVEC_OPS:
        if left.dtype == np.bool_ and op is ALUOpcode.invert:
            return np.asarray(~left)
        operands = bits_of(left, left.dtype), bits_of(right, left.dtype)
        return np.asarray(ALU[op](*operands[:: -1 if reverse else 1])).astype(left.dtype)
    function: Any = ALU[op]
    first, second = (f32(right), f32(left)) if reverse else (f32(left), f32(right))
    result: Array = function(first, second, out=out) if type(function) is np.ufunc else function(first, second)
    return result


_IDENTITIES = {
    ALUOpcode.multiply: 1,
    ALUOpcode.maximum: -np.inf,
    ALUOpcode.minimum: np.inf,
    ALUOpcode.abs_min: np.inf,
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
    if op is ALUOpcode.average:
        return f32(data.mean(axis, keepdims=True))
    if op not in UFUNCS:
        return np.expand_dims(functools.reduce(ALU[op], np.moveaxis(data, axis, 0)), axis)
    return np.asarray(UFUNCS[op].reduce(data, axis=axis, keepdims=True), data.dtype)


def _erf(x: Array) -> Array:
    from scipy.special import erf  # Slow to import, and most kernels never need it.

    return f32(erf(x))


def _sigmoid(x: Array) -> Array:
    return f32(ONE / (ONE + np.exp(-x)))


def _silu_dx(x: Array) -> Array:
    sigmoid = _sigmoid(x)
    return f32(sigmoid * (ONE + x * (ONE - sigmoid)))


def _softplus(x: Array) -> Array:
    return f32(np.logaddexp(x, np.float32(0)))


def _normal_cdf(x: Array) -> Array:
    return f32(HALF * (ONE + _erf(x * math.sqrt(0.5))))


_CLOSED_FORMS: dict[str, Callable[[Array], Any]] = {
    "copy": lambda x: x,
    "sigmoid": _sigmoid,
    "relu": _relu,
    "prelu": prelu,
    "gelu": lambda x: x * _normal_cdf(x),
    "gelu_dx": lambda x: _normal_cdf(x) + x * np.exp(-HALF * x * x) / math.sqrt(2 * math.pi),
    "gelu_apprx_tanh": lambda x: HALF * x * (ONE + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x))),
    "gelu_apprx_sigmoid": lambda x: x * _sigmoid(1.702 * x),
    "gelu_apprx_sigmoid_dx": lambda x: _silu_dx(1.702 * x),
    "silu": lambda x: x * _sigmoid(x),
    "silu_dx": _silu_dx,
    "softplus": _softplus,
    "mish": lambda x: x * np.tanh(_softplus(x)),
    "erf": _erf,
    "erf_dx": lambda x: 2 / math.sqrt(math.pi) * np.exp(-x * x),
    "rsqrt": lambda x: ONE / np.sqrt(x),
}

ACTIVATIONS: dict[ActivationFunctionType, Callable[[Array], Any]] = {
    function: _CLOSED_FORMS.get(function.name) or getattr(np, function.name) for function in ActivationFunctionType
}
