"""Reductions over the last free axes, and the functions built from them."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.current import isa
from nki_roundtrip.frontends.current.dtype import float32
from nki_roundtrip.frontends.current.language.elementwise import (
    add,
    exp,
    logical_and,
    maximum,
    minimum,
    multiply,
    reciprocal,
    rsqrt,
    square,
    subtract,
)
from nki_roundtrip.frontends.current.language.results import dtype_for, result, step
from nki_roundtrip.frontends.current.operands import integers, tile
from nki_roundtrip.frontends.current.tensor import NkiTensor


def _reduce(role: str, op: Any, x: NkiTensor, axis: Any, dtype: Any, keepdims: bool) -> NkiTensor:
    sizes = tile(x, "x").shape
    axes = {a + x.ndim * (a < 0) for a in integers(axis if isinstance(axis, tuple | list) else [axis], "axis")}
    shape = tuple(1 if a in axes else size for a, size in enumerate(sizes) if keepdims or a not in axes)
    dst = result(f"{x.storage.name}_{role}", shape, dtype_for(dtype, x))
    isa.tensor_reduce(dst, op, x, axis, keepdims=keepdims)
    return dst


def sum(x: NkiTensor, axis: Any, dtype: Any = None, keepdims: bool = False) -> NkiTensor:
    return _reduce("sum", add, x, axis, dtype, keepdims)


def prod(x: NkiTensor, axis: Any, dtype: Any = None, keepdims: bool = False) -> NkiTensor:
    return _reduce("prod", multiply, x, axis, dtype, keepdims)


def max(x: NkiTensor, axis: Any, dtype: Any = None, keepdims: bool = False) -> NkiTensor:
    return _reduce("max", maximum, x, axis, dtype, keepdims)


def min(x: NkiTensor, axis: Any, dtype: Any = None, keepdims: bool = False) -> NkiTensor:
    return _reduce("min", minimum, x, axis, dtype, keepdims)


def all(x: NkiTensor, axis: Any, dtype: Any = None) -> NkiTensor:
    return _reduce("all", logical_and, x, axis, dtype, False)


def mean(x: NkiTensor, axis: Any, dtype: Any = None, keepdims: bool = False) -> NkiTensor:
    total = step(sum(x, axis, float32, keepdims), "sum")
    return multiply(total, total.size / x.size, dtype_for(dtype, x))


def var(x: NkiTensor, axis: Any, dtype: Any = None, keepdims: bool = False) -> NkiTensor:
    """As AWS documents it, the reduced axes are kept whatever `keepdims` says."""
    centred = step(subtract(x, step(mean(x, axis, float32, keepdims=True), "mean"), float32), "centred")
    return mean(step(square(centred), "squares"), axis, dtype_for(dtype, x), keepdims=True)


def softmax(x: NkiTensor, axis: Any = -1, dtype: Any = None) -> NkiTensor:
    shifted = step(subtract(x, step(max(x, axis, float32, keepdims=True), "max"), float32), "shifted")
    powers = step(exp(shifted), "exp")
    scale = step(reciprocal(step(sum(powers, axis, keepdims=True), "sum")), "scale")
    return multiply(powers, scale, dtype_for(dtype, x))


def rms_norm(
    x: NkiTensor, w: NkiTensor, axis: Any, n: int, epsilon: float = 1e-06, dtype: Any = None, compute_dtype: Any = None
) -> NkiTensor:
    inner = float32 if compute_dtype is None else compute_dtype
    power = step(sum(step(square(x, inner), "squares"), axis, float32, keepdims=True), "power")
    isa.tensor_scalar(power, power, multiply, 1 / n, op1=add, operand1=epsilon)
    normed = step(multiply(x, step(rsqrt(power), "scale"), inner), "normed")
    return multiply(normed, w, dtype_for(dtype, x))
