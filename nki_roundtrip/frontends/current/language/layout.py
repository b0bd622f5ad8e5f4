"""Functions that lay a grid over a tensor, or allocate one with the layout of another."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, TypeVar

from nki_roundtrip.frontends.current import isa
from nki_roundtrip.frontends.current.language.creation import is_on_chip, ndarray, sbuf
from nki_roundtrip.frontends.current.language.grid import GridAxis, NkiBlockGrid, NkiGrid, NkiTileGrid, Run
from nki_roundtrip.frontends.current.operands import tile
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.current.view import as_shape
from penguin_ir import KernelError, Shape
from penguin_ir.access import row_major_strides

G = TypeVar("G", bound=NkiGrid)


def _sizes(given: Any, parameter: str, least: int, most: int) -> Shape:
    sizes = () if given is None else as_shape(given)
    if not least <= len(sizes) <= most or min(sizes) < 1:
        count = least if least == most else f"{least} to {most}"
        raise KernelError("invalid-shape", f"{parameter} is {given}", f"give {count} positive integers")
    return sizes


def _tiled_axes(shape: Shape, strides: Shape, tile_shape: Shape) -> tuple[GridAxis, ...]:
    sizes = (1,) * (len(shape) - len(tile_shape)) + tile_shape
    return tuple(
        GridAxis((Run(0, extent),), stride, extent).retiled(size)
        for extent, stride, size in zip(shape, strides, sizes, strict=True)
    )


def tiles(source: NkiTensor | NkiGrid, tile_shape: Any = None) -> NkiTileGrid:
    if not isinstance(source, NkiGrid):
        rank = len(tile(source, "source").shape)
        if source.is_indirect():
            raise source.refuse("invalid-view", "has a run-time index", "tile the tensor, and index the grid")
        sizes = _sizes(tile_shape, "tile_shape", rank if is_on_chip(source.buffer) else 2, rank)
        return NkiTileGrid(source, _tiled_axes(source.shape, source.strides, sizes), rank - len(sizes))
    if tile_shape is None and isinstance(source, NkiTileGrid):
        return source
    rank = len(source.tile_shape)
    sizes = source.tile_shape if tile_shape is None else _sizes(tile_shape, "tile_shape", rank, rank)
    axes = tuple(axis.retiled(size) for axis, size in zip(source.tiled_axes, sizes, strict=True))
    if any(run.size < axis.tile_size for axis in axes for run in axis.tiles[:-1]):
        raise source.refuse(f"has gaps that tiles of {sizes} would straddle", "use sizes that divide its own tiles")
    return NkiTileGrid(source.origin, source.axes[: source.untiled] + axes, source.untiled)


def blocks(source: NkiTensor | NkiGrid, tile_shape: Any = None, block_shape: Any = None) -> NkiBlockGrid:
    grid = tiles(source, tile_shape)
    sizes = _sizes(block_shape, "block_shape", len(grid.tile_shape), len(grid.tile_shape))
    axes = (replace(a, block_size=size, is_indexed=False) for a, size in zip(grid.tiled_axes, sizes, strict=True))
    return NkiBlockGrid(grid.origin, (*grid.axes[: grid.untiled], *axes), grid.untiled)


def _allocated(
    kind: type[G], axes: tuple[GridAxis, ...], untiled: int, dtype: Any, buffer: Any, name: str, address: Any
) -> G:
    """A grid of such tiles, packed into a new tensor. On chip, further tiles of rows lie side by side."""
    shape = [axis.extent for axis in axes]
    if is_on_chip(buffer):
        shape = [len(axis.tiles) * axis.tiles[0].size for axis in axes]
        shape[untiled] = len(axes[untiled].tiles)
    strides = list(row_major_strides(tuple(shape)))
    gaps = [axis.tile_size * stride for axis, stride in zip(axes, strides, strict=True)]
    if is_on_chip(buffer):
        gaps[untiled], strides[untiled] = strides[untiled], math.prod(shape)
        shape = [axes[untiled].tiles[0].size, math.prod(shape)]
    packed = (
        replace(axis, tiles=tuple(Run(at * gap, run.size) for at, run in enumerate(axis.tiles)), stride=stride, step=1)
        for axis, gap, stride in zip(axes, gaps, strides, strict=True)
    )
    return kind(ndarray(shape, dtype, buffer, name, address), tuple(packed), untiled)


def alloc_tiles(
    tile_shape: Any, element_shape: Any, buffer: Any, dtype: Any, address: Any = None, name: str = ""
) -> NkiTileGrid:
    rank = len(as_shape(element_shape))
    shape, sizes = _sizes(element_shape, "element_shape", 2, max(rank, 2)), _sizes(tile_shape, "tile_shape", 2, rank)
    axes = _tiled_axes(shape, row_major_strides(shape), sizes)
    return _allocated(NkiTileGrid, axes, rank - len(sizes), dtype, buffer, name, address)


def alloc_blocks(
    tile_shape: Any, block_shape: Any, element_shape: Any, buffer: Any, dtype: Any, address: Any = None, name: str = ""
) -> NkiBlockGrid:
    return blocks(alloc_tiles(tile_shape, element_shape, buffer, dtype, address, name), block_shape=block_shape)


def _permuted(items: tuple[Any, ...], order: Any) -> tuple[Any, ...]:
    """In the order that `nisa.dma_transpose` gives, if one is asked for."""
    exchanged = (len(items) - 1, *range(1, len(items) - 1), 0)
    if order is not None and tuple(order) != exchanged:
        raise KernelError("invalid-axis", f"transpose_axes is {order}", f"use {exchanged}")
    return items if order is None else tuple(items[axis] for axis in exchanged)


def empty_like(
    x: Any, dtype: Any = None, buffer: Any = None, name: str = "", transpose_axes: Any = None, address: Any = None
) -> Any:
    if not isinstance(x, NkiGrid):
        tile(x, "x")
    dtype, buffer = x.dtype if dtype is None else dtype, buffer or (x.buffer if transpose_axes is None else sbuf)
    if not isinstance(x, NkiGrid):
        return ndarray(_permuted(x.shape, transpose_axes), dtype, buffer, name, address)
    axes = x.axes[: x.untiled] + _permuted(x.tiled_axes, transpose_axes)
    return _allocated(type(x), axes, x.untiled, dtype, buffer, name, address)


def zeros_like(x: NkiTensor, dtype: Any = None, buffer: Any = None, name: str = "") -> NkiTensor:
    tensor: NkiTensor = empty_like(x, dtype, buffer or (x.buffer if is_on_chip(x.buffer) else sbuf), name)
    isa.memset(tensor, 0)
    return tensor
