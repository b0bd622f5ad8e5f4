"""Functions of each element that take several instructions, because no engine computes them everywhere."""

from __future__ import annotations

import math
from typing import Any

from nki_roundtrip.frontends.current import isa
from nki_roundtrip.frontends.current.dtype import float32, int32, uint8
from nki_roundtrip.frontends.current.language.elementwise import (
    abs,
    add,
    greater,
    less,
    multiply,
    reciprocal,
    sign,
    subtract,
    where,
)
from nki_roundtrip.frontends.current.language.memory import copy
from nki_roundtrip.frontends.current.language.results import dtype_for, result, scratch, step
from nki_roundtrip.frontends.current.operands import tile
from nki_roundtrip.frontends.current.tensor import NkiTensor

# The first part has few bits, so that float32 multiplies it exactly.
_TAU_PARTS = 6.28125, math.tau - 6.28125
_WHOLE_FROM = 2.0**23  # A float32 this large has no fraction.


def _sine(x: NkiTensor, dtype: Any, turns_ahead: float) -> NkiTensor:
    """The Scalar engine's sine holds only from -π to π, so whole turns are taken off first."""
    turns, angle = scratch("turns", tile(x, "x").shape, int32), scratch("angle", x.shape, float32)
    isa.tensor_scalar(turns, x, multiply, 1 / math.tau, op1=add, operand1=turns_ahead)
    isa.scalar_tensor_tensor(angle, turns, multiply, -_TAU_PARTS[0], add, x)
    isa.scalar_tensor_tensor(angle, turns, multiply, -_TAU_PARTS[1], add, angle)
    if turns_ahead:
        isa.tensor_scalar(angle, angle, add, turns_ahead * math.tau)
    dst = result("sine", x.shape, dtype_for(dtype, x))
    isa.activation(dst, sin, angle)
    return dst


def sin(x: NkiTensor, dtype: Any = None) -> NkiTensor:
    return _sine(x, dtype, 0.0)


def cos(x: NkiTensor, dtype: Any = None) -> NkiTensor:
    return _sine(x, dtype, 0.25)


def tan(x: NkiTensor, dtype: Any = None) -> NkiTensor:
    secant = step(reciprocal(step(cos(x, float32), "cos")), "secant")
    return multiply(step(sin(x, float32), "sin"), secant, dtype_for(dtype, x))


def _rounded(x: NkiTensor, dtype: Any, overshoots: Any, correct: Any) -> NkiTensor:
    """Casts to an integer, and steps back where that went the wrong way. Large values and NaN stay as they are."""
    nearest = step(copy(x, int32), "nearest")
    whole = step(correct(nearest, step(overshoots(nearest, x, float32), "overshoot"), float32), "whole")
    is_small = step(less(step(abs(x, float32), "size"), _WHOLE_FROM, uint8), "is_small")
    return where(is_small, whole, x, dtype_for(dtype, x))


def floor(x: NkiTensor, dtype: Any = None) -> NkiTensor:
    return _rounded(x, dtype, greater, subtract)


def ceil(x: NkiTensor, dtype: Any = None) -> NkiTensor:
    return _rounded(x, dtype, less, add)


def trunc(x: NkiTensor, dtype: Any = None) -> NkiTensor:
    size = step(floor(step(abs(x, float32), "abs")), "floor")
    return multiply(size, step(sign(x, float32), "sign"), dtype_for(dtype, x))
