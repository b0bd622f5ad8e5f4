"""Writes a flat access as a view of its tensor: with slices where they do, and else with `.ap()`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from penguin_ir import Access, Memory, Shape
from penguin_ir.access import identity_index, row_major_strides
from penguin_ir.affine import ZERO, Expr, Quotient, Remainder
from printer.literals import Call, list_of, tuple_of

if TYPE_CHECKING:
    from printer.codegen import NkiCodegen


def view_text(out: NkiCodegen, access: Access) -> str:
    tensor = access.tensor
    base = out.name_of[tensor] + (f"[{out.expr(access.index[0])}]" if tensor.par_dim else "")
    if tensor.memory is Memory.register:
        return base
    dims, row_bytes = tensor.shape[tensor.par_dim :], tensor.shape[-1] * tensor.dtype.itemsize
    can_view = row_bytes % access.dtype.itemsize == 0
    if access.dtype is not tensor.dtype and can_view:
        base, dims = f"{base}.view({out.dtype(access.dtype)})", (*dims[:-1], row_bytes // access.dtype.itemsize)
    offset, strides = _layout(access)
    if access.indirect and access.indirect[0][1].used_axes() and not access.chooses_rows:
        return _indirect(out, access)
    if can_view and not access.indirect:
        for shape in _ways_to_shape(access, dims, strides):
            if (parts := _slices(out, access, shape, offset, strides)) is not None:
                reshape = "" if shape == dims else f".reshape({tuple_of(shape)})"
                return base + reshape + (f"[{', '.join(parts)}]" if set(parts) != {":"} else "")
    return _pattern(out, access, base, dims, can_view)


def _layout(access: Access) -> tuple[Expr, list[int]]:
    split = access.index[-1].split_tile_axes()
    assert split is not None, "every view in this dialect is strided"
    steps = {axis.position: step for axis, step in split[1].items()}
    return split[0], [steps.get(axis, 0) for axis in range(len(access.shape))]


def _ways_to_shape(access: Access, dims: Shape, strides: list[int]) -> Iterator[Shape]:
    """The tensor's own dimensions, and then those that the view's strides suggest."""
    yield dims
    on_chip, total = access.tensor.memory.on_chip, math.prod(dims)
    outer = total // dims[0] if on_chip else total
    sizes = [dims[0]] if on_chip else []
    for size, stride in list(zip(access.shape, strides, strict=True))[on_chip:]:
        if size > 1 and (stride <= 0 or outer % stride):
            return
        sizes.append(outer // stride if size > 1 else 1)
        outer = stride if size > 1 else outer
    yield (*sizes, outer) if outer > 1 else tuple(sizes)


def _slices(out: NkiCodegen, access: Access, dims: Shape, offset: Expr, strides: list[int]) -> list[str] | None:
    """One slice or integer for each dimension, if those give the same view."""
    dim_strides = row_major_strides(dims)
    axis_dims = _place_axes(access, dims, strides)
    if axis_dims is None:
        return None
    parts = []
    for dim, (length, dim_stride) in enumerate(zip(dims, dim_strides, strict=True)):
        start = offset // dim_stride % length if dim else offset // dim_stride
        axis = axis_dims.index(dim) if dim in axis_dims else None
        size = 1 if axis is None else access.shape[axis]
        step = 1 if axis is None or size == 1 else strides[axis] // dim_stride
        reach = step * (size - 1) + 1
        if start.bounds()[0] < 0 or start.bounds()[1] + reach > length or (start.terms and step > 1):
            return None
        if axis is None and dim == len(dims) - 1 and length == 1 and len(axis_dims) < len(access.shape):
            parts.append(":")  # The axis that padding would supply.
        elif axis is None:
            parts.append(out.expr(start))
        elif start.terms:
            parts.append(f"nl.ds({out.expr(start)}, {size})")
        else:
            parts.append(":" if size == length else f"{start.const}:{start.const + reach}" + f":{step}" * (step > 1))
    return parts


def _place_axes(access: Access, dims: Shape, strides: list[int]) -> list[int] | None:
    """The dimension that each axis is a slice of, in order.

    Axes of one element take the last dimensions before the next longer axis. A view is padded to
    two axes on chip, and to one in HBM, so those that padding supplies need none.
    """
    shape, on_chip = access.shape, access.tensor.memory.on_chip
    dim_strides = row_major_strides(dims)
    found = [(0, 0)] if on_chip and shape[0] == 1 else []
    for axis, stride in ((axis, stride) for axis, stride in enumerate(strides) if shape[axis] > 1):
        fitting = [dim for dim, own in enumerate(dim_strides) if dims[dim] > 1 and stride > 0 and stride % own == 0]
        if not fitting:
            return None
        found.append((axis, fitting[0]))
    if len(shape) != 1 + on_chip:
        found.append((len(shape), len(dims)))
    placed: list[int] = []
    for axis, dim in found:
        missing = axis - len(placed)
        if dim - missing <= (placed[-1] if placed else -1):
            return None
        placed += range(dim - missing, dim + 1)
    return placed[: len(shape)] if not on_chip or placed[0] == 0 else None


def _pattern(out: NkiCodegen, access: Access, base: str, dims: Shape, is_viewed: bool) -> str:
    offset, strides = _layout(access)
    on_chip = access.tensor.memory.on_chip
    is_vector = bool(access.indirect and access.indirect[0][1].used_axes())
    strides = [stride if size > 1 else 1 for stride, size in zip(strides, access.shape, strict=True)]
    if is_vector:
        strides[0] = access.indirect_stride
    elif on_chip and access.shape[0] == 1:
        strides[0] = access.dims[-1] // dims[0]
    call = Call("ap", [list_of(list_of(pair) for pair in zip(strides, access.shape, strict=True))], {})
    if offset != ZERO:
        call.keywords["offset"] = out.expr(offset)
    if access.indirect:
        old, new = (1, 1) if is_viewed else (access.tensor.dtype.itemsize, access.dtype.itemsize)
        base, dim = _with_stride(base, dims, access.indirect_stride * new // old, on_chip)
        call.keywords["vector_offset" if is_vector else "scalar_offset"] = view_text(
            out, _offsets(access.indirect[0][1])
        )
        call.keywords["indirect_dim"] = str(dim)
    if not is_viewed:
        call.keywords["dtype"] = out.dtype(access.dtype)
    return f"{base}.{call}"


def _indirect(out: NkiCodegen, access: Access) -> str:
    """`.indirect()`, on the rest of the tile's columns, with the table that its offsets were read from."""
    (rows, count), offsets = access.shape, access.indirect[0][1]
    row, step = identity_index(access.shape)[0], access.indirect_stride
    start, (pitch, _) = _layout(access)
    width = max(1, (pitch - 1 - (start % pitch).bounds()[1]) // step + 1) if min(pitch, step) > 0 else 1
    columns = access.index[-1] + identity_index((rows, width))[1] * step
    data = access._replace(index=(*access.index[:-1], columns), shape=(rows, width), indirect=(), indirect_stride=0)
    origin, down, across, length = offsets.index[-1], 0, 0, 1
    for atom, factor in offsets.index[-1].terms:
        term = Expr(0, ((atom, factor),))
        if axes := [axis.position for axis in term.tile_axes()]:
            origin -= term
            if not isinstance(atom, Quotient):
                down = factor
            elif axes == [0]:
                down = factor // atom.divisor
            else:
                across, length = factor, -(-count // atom.divisor)
    place = origin + row * down + identity_index((rows, length))[1] * across
    table = offsets._replace(index=(*offsets.index[:-1], place), shape=(rows, length))
    return f"{view_text(out, data)}.indirect({view_text(out, table)}, num_elem={count})"


def _with_stride(base: str, dims: Shape, stride: int, on_chip: bool) -> tuple[str, int]:
    """A view of the whole tensor that has an axis with this stride, and which axis that is."""
    if stride in row_major_strides(dims):
        matches = [dim for dim, own in enumerate(row_major_strides(dims)) if own == stride]
        return base, max(matches, key=lambda dim: dims[dim] > 1)
    kept = dims[:1] if on_chip else ()
    count, spare = divmod(math.prod(dims[len(kept) :]), stride or 1)
    if spare or not stride:
        return f"{base}.ap([[{stride}, 1]])", 0
    return f"{base}.reshape({tuple_of((*kept, count, stride))})", len(kept)


def _offsets(access: Access) -> Access:
    """The tile of run-time offsets as the kernel gives it: one element, a column, or a table of columns."""
    count = access.shape[0] if access.used_axes() else 1
    index = access.index[-1]
    wrapped = {
        type(atom): (atom.divisor, step)
        for atom, step in index.terms
        if isinstance(atom, Quotient | Remainder) and atom.dividend.tile_axes()
    }
    if not wrapped:
        return access._replace(shape=(count, 1))
    rows = next(iter(wrapped.values()))[0]
    shape = rows, -(-count // rows)
    origin = index - index.tile_terms()
    steps = (wrapped.get(kind, (rows, 0))[1] for kind in (Remainder, Quotient))
    table = sum((position * step for position, step in zip(identity_index(shape), steps, strict=True)), origin)
    return access._replace(shape=shape, index=(*access.index[:-1], table))
