"""Loads, stores, copies and what else moves a tile, and the matrix product."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.current import isa
from nki_roundtrip.frontends.current.dtype import bfloat16, float32, uint32
from nki_roundtrip.frontends.current.language.creation import psum
from nki_roundtrip.frontends.current.language.results import dtype_for, result, scratch, step
from nki_roundtrip.frontends.current.operands import emit, tile
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.current.view import as_shape
from penguin_ir import Shape
from penguin_ir import instructions as ir

_SHUFFLE_GROUP = 32


def load(src: NkiTensor, dtype: Any = None) -> NkiTensor:
    shape = tile(src, "src").shape
    dst = result(f"{src.storage.name}_tile", shape, dtype_for(dtype, src))
    isa.dma_copy(dst, src)
    return dst


def store(dst: NkiTensor, value: NkiTensor) -> None:
    tile(value, "value")
    isa.dma_copy(dst, value)


def copy(x: NkiTensor, dtype: Any = None) -> NkiTensor:
    shape = tile(x, "x").shape
    dst = result(f"{x.storage.name}_copy", shape, dtype_for(dtype, x))
    isa.tensor_copy(dst, x)
    return dst


def as_type(x: NkiTensor, dtype: Any) -> NkiTensor:
    """An operand itself, or a copy of it if it has another type."""
    return x if x.dtype == dtype else step(copy(x, dtype), "cast")


def _in_sbuf(x: NkiTensor) -> NkiTensor:
    return step(copy(x), "sbuf") if x.buffer == psum else x


def _cast_result(x: NkiTensor, dtype: Any) -> NkiTensor:
    return x if dtype is None or x.dtype == dtype else copy(step(x, "uncast"), dtype)


def _transposed_shape(x: NkiTensor, parameter: str) -> Shape:
    if len(tile(x, parameter).shape) != 2:
        raise x.refuse("shape-mismatch", "cannot be transposed", "reshape it to two dimensions")
    return x.shape[::-1]


def load_transpose2d(src: NkiTensor, dtype: Any = None) -> NkiTensor:
    shape = _transposed_shape(src, "src")
    dst = result(f"{src.storage.name}_transposed", shape, src.dtype)
    isa.dma_transpose(dst, src)
    return _cast_result(dst, dtype)


def transpose(x: NkiTensor, dtype: Any = None) -> NkiTensor:
    shape = _transposed_shape(x, "x")
    dst = result(f"{x.storage.name}_transposed", shape, x.dtype, psum)
    isa.nc_transpose(dst, _in_sbuf(x))
    return _cast_result(dst, dtype)


def matmul(x: NkiTensor, y: NkiTensor, transpose_x: bool = False) -> NkiTensor:
    stationary = x if transpose_x else step(copy(step(transpose(x), "transposed")), "stationary")
    shape = tile(stationary, "x").free_size, *tile(y, "y").shape[1:]
    # The result has the inputs' type where the Tensor engine can write that.
    is_narrow = x.dtype == bfloat16 and isa.get_nc_version() >= isa.nc_version.gen4
    dst = result("product", shape, bfloat16 if is_narrow else float32, psum)
    isa.nc_matmul(dst, stationary, y)
    return dst


def expand_dims(x: NkiTensor, axis: int) -> NkiTensor:
    tile(x, "x")
    return x.expand_dim(axis)


def spread(x: NkiTensor, shape: Shape) -> NkiTensor:
    """A tile repeated to fill a shape: a view along free axes, and a copy across partitions."""
    view = x
    while view.ndim < len(shape):
        view = view.expand_dim(1)
    if view.ndim > len(shape) or any(size not in (1, wanted) for size, wanted in zip(view.shape, shape, strict=True)):
        raise x.refuse("shape-mismatch", f"does not broadcast to {shape}", "let only axes of one element differ")
    if view.shape[0] != shape[0]:
        row, view = view, scratch("rows", (shape[0], *view.shape[1:]), x.dtype)
        for first in range(0, shape[0], _SHUFFLE_GROUP):
            isa.nc_stream_shuffle(view[first : min(first + _SHUFFLE_GROUP, shape[0])], row, [0] * _SHUFFLE_GROUP)
    for axis, size in enumerate(shape):
        if view.shape[axis] != size:
            view = view.broadcast(axis, size)
    return view


def broadcast_to(x: NkiTensor, shape: Any, dtype: Any = None) -> NkiTensor:
    sizes = as_shape(shape)
    is_view = tile(x, "x").shape[1:] != sizes[1:]
    repeated = spread(x, sizes)
    return copy(repeated, dtype) if is_view or x.dtype != dtype_for(dtype, x) else repeated


def gather_flattened(data: NkiTensor, indices: NkiTensor, axis: int = 0, dtype: Any = None) -> NkiTensor:
    """Each partition gathers from its own flattened free axes, whatever `axis` says."""
    tile(data, "data")
    dst = result("gathered", tile(indices, "indices").shape, data.dtype)
    isa.nc_n_gather(dst, _in_sbuf(data), as_type(indices, uint32))
    return _cast_result(dst, dtype)


def device_print(print_prefix: str, tensor: NkiTensor) -> None:
    emit(ir.DevicePrintOp(prefix=str(print_prefix), x=tile(tensor, "tensor")))
