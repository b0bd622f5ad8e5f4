"""Turns the subscript of a tensor into an access."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from nki_roundtrip.frontends.beta1.indices import TileIndex, meet
from nki_roundtrip.frontends.beta1.scalars import UNROLL, DynamicScalar, as_affine
from nki_roundtrip.frontends.beta1.shapes import paddings
from nki_roundtrip.tracing.codegen import current
from penguin_ir import Access, KernelError, Shape
from penguin_ir.affine import ZERO, Expr, tile_index
from penguin_ir.diagnostics import KernelTypeError, OutOfBoundsError


class DynamicSlice(NamedTuple):
    """What `nl.ds` gives. Unlike a slice, a negative start does not count from the end."""

    start: Any
    size: int

    @property
    def stop(self) -> Any:
        return self.start + self.size


class RunTimeIndex(NamedTuple):
    """An index that is read from a tile, plus an affine part."""

    tile: Access
    affine: Any = 0


def _items(key: Any, shape: Shape, name: str) -> list[Any]:
    """One item for each axis given, with `...` written out."""
    items = list(key) if isinstance(key, tuple) and not isinstance(key, DynamicSlice | RunTimeIndex) else [key]
    given = sum(item is not None and item is not Ellipsis for item in items)
    for at, item in enumerate(items):
        if item is Ellipsis:
            items[at : at + 1] = [slice(None)] * (len(shape) - given)
            return items
    # A tile always has two axes, so a vector may be indexed as the column that it is.
    if given > max(len(shape), 2):
        problem = f"{name} has shape {shape}, and is given {given} indices"
        raise KernelError("too-many-indices", problem, f"give it at most {len(shape)}")
    return items


def _scalar(item: Any, size: int, name: str) -> Expr:
    index = as_affine(item)
    if index is None:
        raise KernelTypeError(
            "invalid-index",
            f"{name} is indexed by {item!r}",
            "use integers, slices, nl.ds, nl.arange or nl.mgrid; `//` keeps a division whole",
        )
    return index + size if not index.terms and -size <= index.const < 0 else index


def _run(item: slice | DynamicSlice, size: int, name: str) -> tuple[Expr, int, int]:
    """The start, length and step of a slice. It is not clipped, because a mask may make it legal."""
    if isinstance(item, DynamicSlice):
        start, length, step = _scalar(item.start, 0, name), item.size, 1
    else:
        step = 1 if item.step is None else int(DynamicScalar(_scalar(item.step, 0, name)))
        first, last = (ZERO, Expr(size)) if step > 0 else (Expr(size - 1), Expr(-1))
        start = first if item.start is None else _scalar(item.start, size, name)
        stop = last if item.stop is None else _scalar(item.stop, size, name)
        if step > 0 and not (stop - start).terms and stop.const <= start.const and item.start is not None:
            start = _scalar(item.start, 0, name)  # As in `x[-1:127]`, for a mask to trim.
        span = stop - start
        if span.terms and span.bounds()[0] != span.bounds()[1]:
            fix = f"use nl.ds(start, size) with a mask, or {UNROLL}"
            current().demand_value(span.variables(), f"the length of this slice of {name}", fix)
        length = len(range(0, span.bounds()[0], step)) if step else 0
    if length < 1:
        raise KernelError("empty-slice", f"this slice of {name} has no elements", "make it stop after it starts")
    return start, length, step


def basic_view(key: Any, shape: Shape, name: str, partition_axis: int | None = None) -> tuple[list[Expr], Shape, int]:
    """For integers and slices: the position in `shape`, the new shape, and where its partition axis is."""
    items = _items(key, shape, name)
    items += [slice(None)] * (len(shape) - sum(item is not None for item in items))
    position: list[Expr] = []
    new: list[int] = []
    blocks = 0
    for item in items:
        axis = len(position)
        size = shape[axis] if axis < len(shape) else 1
        if item is None:
            new.append(1)
            continue
        if axis == partition_axis:
            blocks = len(new)
        if isinstance(item, slice | DynamicSlice):
            start, length, step = _run(item, size, name)
            position.append(start + tile_index(len(new), length) * step)
            new.append(length)
        else:
            position.append(_scalar(item, size, name))
            new += [1] * (axis == partition_axis)
    if partition_axis is not None and len(new) == blocks + 1:
        new.append(1)
    return position, tuple(new), blocks


def subscript(access: Access, blocks: int, key: Any) -> tuple[Access, int]:
    """The access that a key selects, and how many block axes it still has."""
    name = f"`{access.tensor.name}`"
    items = [_split_run_time(item) for item in _items(key, access.shape, name)]
    keys = [key for key, _ in items]
    tiles = [tile for _, tile in items if tile is not None]
    if any(isinstance(key, TileIndex) for key in keys) or any(tile.size > 1 for tile in tiles):
        position, shape = _advanced_view(keys, tiles, access.shape, name)
        blocks = 0
    else:
        partition_axis = blocks if access.tensor.memory.on_chip else None
        position, shape, blocks = basic_view(tuple(keys), access.shape, name, partition_axis)
    _check_constants(position, access, name)
    view = access.view(position[: len(access.shape)], shape)
    for axis, tile in enumerate(tile for key, tile in items if key is not None):
        if tile is not None:
            spread = tile.reshape(next(paddings(tile.shape, len(shape))) if tile.size > 1 else (1,) * len(shape))
            view = view._replace(indirect=(*view.indirect, (_dim_along(access, axis), spread.broadcast(shape))))
    return view._replace(indirect=tuple(sorted(view.indirect, key=lambda entry: entry[0]))) if tiles else view, blocks


def _split_run_time(item: Any) -> tuple[Any, Access | None]:
    if isinstance(item, RunTimeIndex):
        return item.affine, item.tile
    if isinstance(item, DynamicSlice) and isinstance(item.start, RunTimeIndex):
        return item._replace(start=item.start.affine), item.start.tile
    return item, None


def _dim_along(access: Access, axis: int) -> int:
    if access.is_identity:
        return axis
    dims = [dim for dim, expr in enumerate(access.index) for a in expr.tile_axes() if a.position == axis]
    var = next(tile_index(axis, access.shape[axis]).variables(), None)
    if var is None or len(dims) != 1 or access.index[dims[0]].coefficient(var) != 1 or dims[0] in dict(access.indirect):
        raise KernelError(
            "unsupported-feature",
            f"a run-time index into axis {axis} of this view of `{access.tensor.name}`, which is strided or reshaped",
            f"index `{access.tensor.name}` itself",
        )
    return dims[0]


def _check_constants(position: list[Expr], access: Access, name: str) -> None:
    """A number outside a view would land on the elements next to it, which the bounds check allows."""
    for axis, index in enumerate(position):
        size = access.shape[axis] if axis < len(access.shape) else 1
        if not index.terms and not 0 <= index.const < size and (axis >= len(access.shape) or not access.is_identity):
            raise OutOfBoundsError(
                "tensor-access-out-of-bound",
                f"index {index.const} is out of bounds for axis {axis} of this view of {name}, "
                f"whose shape is {access.shape}",
                f"keep the index from 0 to {size - 1}",
            )


def _advanced_view(keys: list[Any], tiles: list[Access], dims: Shape, name: str) -> tuple[list[Expr], Shape]:
    indices = [key for key in keys if isinstance(key, TileIndex)]
    if indices and any(isinstance(key, slice | DynamicSlice) or key is None for key in keys):
        raise KernelError(
            "unsupported-mixing-basic-advanced-tensor-indexing",
            f"{name} is indexed by both slices and nl.arange or nl.mgrid",
            "use one kind for every axis",
        )
    whole = TileIndex(ZERO, ())
    for index in [*indices, *(TileIndex(tile_index(0, t.partitions), t.shape) for t in tiles)]:
        mine, theirs, shape = meet(whole.expr, whole.shape, index.expr, index.shape)
        # Every axis in use is kept in the sum, so that none is mistaken for one that only repeats.
        whole = TileIndex(Expr.sum(0, [(axis, 1) for axis in mine.tile_axes() | theirs.tile_axes()]), shape)
    if whole.ndim < 2:
        raise KernelError(
            "1d-arange-not-supported",
            f"{name} is indexed by an nl.arange of one axis",
            "write nl.arange(n)[:, None] for partitions, or nl.arange(n)[None, :] for the free axis",
        )
    keys += [slice(None)] * (len(dims) - len(keys))
    shape = whole.shape
    if any(isinstance(key, slice | DynamicSlice) for key in keys) and math.prod(shape[1:]) == 1:
        shape = shape[:1]
    position = []
    for axis, key in enumerate(keys):
        size = dims[axis] if axis < len(dims) else 1
        if isinstance(key, TileIndex):
            position.append(meet(key.expr, key.shape, whole.expr, whole.shape)[0])
        elif isinstance(key, slice | DynamicSlice):
            start, length, step = _run(key, size, name)
            position.append(start + tile_index(len(shape), length) * step)
            shape += (length,)
        else:
            position.append(key.expr if isinstance(key, DynamicScalar) else _scalar(key, size, name))
    return position, shape
