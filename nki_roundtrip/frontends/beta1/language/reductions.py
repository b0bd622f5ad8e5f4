"""Reductions over free axes, the functions built from them, and the matrix product."""

from __future__ import annotations

import builtins
import math
from typing import Any

import numpy as np

from nki_roundtrip.frontends.beta1 import operands
from nki_roundtrip.frontends.beta1.indices import TileMask
from nki_roundtrip.frontends.beta1.isa.elementwise import tensor_scalar
from nki_roundtrip.frontends.beta1.isa.matmul import nc_matmul, nc_transpose
from nki_roundtrip.frontends.beta1.isa.reduction import free_axes, tensor_reduce
from nki_roundtrip.frontends.beta1.language.elementwise import (
    exp,
    multiply,
    reciprocal,
    rsqrt,
    square,
    subtract,
)
from nki_roundtrip.frontends.beta1.lowering import compute, scratch
from nki_roundtrip.frontends.beta1.masks import mask_over
from nki_roundtrip.frontends.beta1.origins import mask_of
from nki_roundtrip.frontends.beta1.tile import Tile
from penguin_ir import Access, KernelError
from penguin_ir import instructions as ir
from penguin_ir.access import identity_index
from penguin_ir.enums import ALUOpcode


def sum(x: Tile, axis: Any, *, dtype: Any = None, mask: Any = None, keepdims: bool = False, **kwargs: Any) -> Tile:
    return tensor_reduce(np.add, x, axis, dtype=dtype, mask=mask, keepdims=keepdims, **kwargs)


def prod(x: Tile, axis: Any, *, dtype: Any = None, mask: Any = None, keepdims: bool = False, **kwargs: Any) -> Tile:
    return tensor_reduce(np.multiply, x, axis, dtype=dtype, mask=mask, keepdims=keepdims, **kwargs)


def max(x: Tile, axis: Any, *, dtype: Any = None, mask: Any = None, keepdims: bool = False, **kwargs: Any) -> Tile:
    return tensor_reduce(np.maximum, x, axis, dtype=dtype, mask=mask, keepdims=keepdims, **kwargs)


def min(x: Tile, axis: Any, *, dtype: Any = None, mask: Any = None, keepdims: bool = False, **kwargs: Any) -> Tile:
    return tensor_reduce(np.minimum, x, axis, dtype=dtype, mask=mask, keepdims=keepdims, **kwargs)


def all(x: Tile, axis: Any, *, dtype: Any = bool, mask: Any = None, **kwargs: Any) -> Tile:
    return tensor_reduce(np.logical_and, x, axis, dtype=dtype, mask=mask, **kwargs)


def _float_dtype(x: Tile) -> Any:
    return x.dtype if x.access.dtype.is_float else np.float32


def _scaled(value: Tile, factor: float, dtype: Any, default_dtype: Any, mask: Any, kwargs: dict[str, Any]) -> Tile:
    instruction = ir.TensorScalarPtrOp(data=value.as_operand(), op0=ALUOpcode.multiply, operand0=factor)
    return compute(instruction, dtype, mask, kwargs, default_dtype=default_dtype)


def _kept_mask(mask: Any, data: Access, axis: Any, keepdims: bool = True) -> TileMask:
    """Which results of a reduction the mask leaves any element for."""
    axes = free_axes(data, axis)
    kept = [a for a in range(len(data.shape)) if a not in axes]
    shape = tuple(data.shape[a] if a in kept else 1 for a in range(len(data.shape)) if keepdims or a in kept)
    shape += (1,) * (len(shape) == 1)
    index = identity_index(shape)
    return TileMask(
        mask_over(mask, data.shape).project({a: index[a if keepdims else at] for at, a in enumerate(kept)}),
        shape,
    )


def _count(data: Access, axis: Any, mask: Any, function: str) -> int:
    """How many elements each result averages over."""
    axes = free_axes(data, axis)
    predicate = mask_over(mask, data.shape)
    reduced = sorted((a for a in predicate.tile_axes() if a.position in axes), key=lambda a: a.position)
    unmasked = math.prod(data.shape[a] for a in axes) // math.prod(a.size for a in reduced)
    limits = [c for c in predicate.constraints() if c.expr.tile_axes() & set(reduced)]
    if len(predicate.clauses) > 1 and limits or builtins.any(set(c.expr.variables()) - set(reduced) for c in limits):
        problem = f"{function} of `{data.tensor.name}` under a mask that changes how many elements are averaged"
        raise KernelError("unsupported-feature", problem, "use nl.sum with the mask, and divide by the count")
    grids = dict(zip(reduced, np.ix_(*(np.arange(a.size) for a in reduced)), strict=True))
    selected = np.ones([a.size for a in reduced], np.bool_)
    for limit in limits:
        selected &= limit.evaluate(grids)  # type: ignore[arg-type]
    return builtins.max(1, unmasked * int(selected.sum()))


def mean(x: Tile, axis: Any, *, dtype: Any = None, mask: Any = None, keepdims: bool = False, **kwargs: Any) -> Tile:
    data = operands.tile(x, "x")
    total = scratch(sum(x, axis, dtype=np.float32, mask=mask, keepdims=keepdims), "sum")
    kept = _kept_mask(mask, data, axis, keepdims)
    return _scaled(total, 1 / _count(data, axis, mask, "mean"), dtype, _float_dtype(Tile(data)), kept, kwargs)


def var(x: Tile, axis: Any, *, dtype: Any = None, mask: Any = None, **kwargs: Any) -> Tile:
    average = scratch(mean(x, axis, dtype=np.float32, mask=mask, keepdims=True), "mean")
    centred = scratch(subtract(x, average, dtype=np.float32, mask=mask), "centred")
    squares = scratch(square(centred, mask=mask), "squares")
    return mean(squares, axis, dtype=_float_dtype(x) if dtype is None else dtype, mask=mask, **kwargs)


def softmax(
    x: Tile, axis: Any, *, dtype: Any = None, compute_dtype: Any = None, mask: Any = None, **kwargs: Any
) -> Tile:
    kept = _kept_mask(mask, operands.tile(x, "x"), axis)
    largest = scratch(max(x, axis, dtype=np.float32, mask=mask, keepdims=True), "max")
    shifted = scratch(subtract(x, largest, dtype=np.float32, mask=mask), "shifted")
    powers = scratch(exp(shifted, mask=mask), "exp")
    total = scratch(sum(powers, axis, dtype=np.float32, mask=mask, keepdims=True), "sum")
    scale = scratch(reciprocal(total, mask=kept), "scale")
    return multiply(powers, scale, dtype=_first_given(dtype, compute_dtype, _float_dtype(x)), mask=mask, **kwargs)


def rms_norm(
    x: Tile,
    w: Tile,
    axis: Any,
    n: int,
    epsilon: float = 1e-06,
    *,
    dtype: Any = None,
    compute_dtype: Any = None,
    mask: Any = None,
    **kwargs: Any,
) -> Tile:
    kept = _kept_mask(mask, operands.tile(x, "x"), axis)
    squares = scratch(square(x, dtype=np.float32, mask=mask), "squares")
    total = scratch(sum(squares, axis, mask=mask, keepdims=True), "sum")
    variance = scratch(tensor_scalar(total, np.multiply, 1 / n, op1=np.add, operand1=epsilon, mask=kept), "mean")
    normed = scratch(multiply(x, scratch(rsqrt(variance, mask=kept), "scale"), mask=mask), "normed")
    return multiply(normed, w, dtype=_first_given(dtype, compute_dtype, _float_dtype(x)), mask=mask, **kwargs)


def _first_given(*values: Any) -> Any:
    return next(value for value in values if value is not None)


def matmul(x: Tile, y: Tile, *, transpose_x: bool = False, mask: Any = None, **kwargs: Any) -> Tile:
    if not transpose_x:
        ir.TransposeOp(data=operands.tile(x, "x", masked=True)).require_rank("data", 2)
        x = scratch(nc_transpose(Tile(x.access, x.blocks), mask=x.operand_mask), "transposed")
        x = x[valid] if (valid := mask_of(x)) is not None else x
    return nc_matmul(x, y, mask=mask, **kwargs)
