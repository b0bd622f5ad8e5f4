"""Mathematics on each element. Every function here also names its operator, as in `op=nl.add`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn, Protocol

from nki_roundtrip.frontends.current import isa
from nki_roundtrip.frontends.current.dtype import float32, uint8, uint16, uint32
from nki_roundtrip.frontends.current.language.memory import as_type, spread
from nki_roundtrip.frontends.current.language.results import dtype_for, result, scratch, step
from nki_roundtrip.frontends.current.operands import tile
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.values import named
from penguin_ir import Shape
from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.enums import BITVEC_OPS, ALUOpcode


class Unary(Protocol):
    def __call__(self, x: NkiTensor, dtype: Any = None) -> NkiTensor: ...


class Binary(Protocol):
    def __call__(self, x: Any, y: Any, dtype: Any = None) -> NkiTensor: ...


def _tiles(function: str, *values: Any) -> list[NkiTensor]:
    tiles = [value for value in values if isinstance(value, NkiTensor)]
    if not tiles:
        raise KernelTypeError("not-a-tile", f"nl.{function} is given no tile", "use Python's own arithmetic on numbers")
    return tiles


def _common_shape(tiles: list[NkiTensor]) -> Shape:
    """Partition axes pair up, and free axes pair up from the last."""
    rank = max(x.ndim for x in tiles)
    shapes = [(x.shape[0], *[1] * (rank - x.ndim), *x.shape[1:]) for x in tiles]
    return tuple(max(sizes) for sizes in zip(*shapes, strict=True))


def _is_column(x: NkiTensor) -> bool:
    return x.size == x.shape[0]


def _binary(name: str) -> Binary:
    def function(x: Any, y: Any, dtype: Any = None) -> NkiTensor:
        tiles = _tiles(name, x, y)
        data = max(tiles, key=lambda x: x.size // x.shape[0])
        other = y if data is x else x
        # Tiles that differ only in how their free elements are split need no broadcasting.
        is_alike = len({(x.shape[0], x.size) for x in tiles}) == 1
        shape = data.shape if is_alike else _common_shape(tiles)
        dst = result(f"{name}_result", shape, dtype_for(dtype, data))
        if len(tiles) == 2 and is_alike:
            isa.tensor_tensor(dst, x, y, function)
        elif len(tiles) == 2 and (ALUOpcode[name] in BITVEC_OPS or not _is_column(other)):
            isa.tensor_tensor(dst, spread(x, shape), spread(y, shape), function)
        else:
            if len(tiles) == 2:
                other = spread(as_type(other, float32), (shape[0], *other.shape[1:]))
            isa.tensor_scalar(dst, spread(data, shape), function, other, reverse0=data is not x)
        return dst

    return named(function, name)


def _unary(name: str, compute: Callable[[NkiTensor, NkiTensor], object]) -> Unary:
    def function(x: NkiTensor, dtype: Any = None) -> NkiTensor:
        dst = result(f"{name}_result", tile(x, "x").shape, dtype_for(dtype, x))
        compute(dst, x)
        return dst

    return named(function, name)


def _activation(name: str) -> Unary:
    function: Unary = _unary(name, lambda dst, x: isa.activation(dst, function, x))
    return function


def _operator_only(name: str) -> Callable[..., NoReturn]:
    def function(*args: Any, **kwargs: Any) -> NoReturn:
        raise KernelTypeError("unsupported-operator", f"nl.{name} cannot be called", "pass it as an instruction's op")

    return named(function, name)


add, subtract, multiply, divide, power = map(_binary, ("add", "subtract", "multiply", "divide", "power"))
maximum, minimum, abs_max, abs_min = map(_binary, ("maximum", "minimum", "abs_max", "abs_min"))
mod, fmod, left_shift, right_shift = map(_binary, ("mod", "fmod", "left_shift", "right_shift"))
equal, not_equal, less, less_equal = map(_binary, ("equal", "not_equal", "less", "less_equal"))
greater, greater_equal = map(_binary, ("greater", "greater_equal"))
logical_and, logical_or, logical_xor = map(_binary, ("logical_and", "logical_or", "logical_xor"))
bitwise_and, bitwise_or, bitwise_xor = map(_binary, ("bitwise_and", "bitwise_or", "bitwise_xor"))

abs, sign, square, sqrt, rsqrt, exp, log = map(_activation, ("abs", "sign", "square", "sqrt", "rsqrt", "exp", "log"))
arctan, tanh, erf, erf_dx, softplus, mish = map(_activation, ("arctan", "tanh", "erf", "erf_dx", "softplus", "mish"))
sigmoid, relu, silu, silu_dx = map(_activation, ("sigmoid", "relu", "silu", "silu_dx"))
gelu, gelu_dx, gelu_apprx_tanh = map(_activation, ("gelu", "gelu_dx", "gelu_apprx_tanh"))
gelu_apprx_sigmoid, gelu_apprx_sigmoid_dx = map(_activation, ("gelu_apprx_sigmoid", "gelu_apprx_sigmoid_dx"))
log1p = _activation("log1p")

reciprocal = _unary("reciprocal", lambda dst, x: isa.reciprocal(dst, x))
negative = _unary("negative", lambda dst, x: isa.tensor_scalar(dst, x, multiply, -1))
invert: Unary = _unary("invert", lambda dst, x: isa.tensor_scalar(dst, x, invert, 0))
logical_not = _unary("logical_not", lambda dst, x: isa.tensor_scalar(dst, x, logical_xor, 1))

average, bypass, prelu = map(_operator_only, ("average", "bypass", "prelu"))


def where(condition: NkiTensor, x: Any, y: Any, dtype: Any = None) -> NkiTensor:
    tile(condition, "condition")
    arms = [arm for arm in (x, y) if isinstance(arm, NkiTensor)]
    shape = _common_shape([condition, *arms])
    if dtype is None:
        dtype = arms[0].dtype if arms else float32
    if condition.dtype not in (uint8, uint16, uint32):
        condition = step(not_equal(condition, 0, uint8), "flags")
    if isinstance(x, NkiTensor):
        chosen = spread(as_type(x, dtype), shape)
    else:
        isa.memset(chosen := scratch("chosen", shape, dtype), x)
    dst = result("selected", shape, dtype)
    dst[...] = spread(y, shape) if isinstance(y, NkiTensor) else y
    isa.tensor_copy_predicated(dst, chosen, spread(condition, shape))
    return dst
