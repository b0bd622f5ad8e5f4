"""Functions that make indices and views."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.beta1 import operands
from nki_roundtrip.frontends.beta1.indices import MeshGrid, TileIndex
from nki_roundtrip.frontends.beta1.language.constants import tile_size
from nki_roundtrip.frontends.beta1.subscripts import DynamicSlice, basic_view
from nki_roundtrip.frontends.beta1.tile import Tile
from penguin_ir import KernelError


def _grid(slices: tuple[Any, ...]) -> MeshGrid:
    for item in slices:
        if not isinstance(item, DynamicSlice) and (not isinstance(item, slice) or item.stop is None):
            raise KernelError("invalid-index", f"nl.mgrid is given {item!r}", "give each axis as start:stop")
    # With sizes of 0, a negative bound stays the number that it is.
    position, shape, _ = basic_view(slices, (0,) * len(slices), "nl.mgrid or nl.arange")
    return MeshGrid(TileIndex(expr, shape) for expr in position)


def arange(*args: Any) -> TileIndex:
    return _grid((slice(*args),))[0]


class _MGrid:
    def __getitem__(self, key: Any) -> Any:
        return _grid(key) if type(key) is tuple else _grid((key,))[0]


mgrid = _MGrid()


def gemm_grid() -> MeshGrid:
    return _grid((slice(tile_size.pmax), slice(tile_size.gemm_moving_fmax)))


def gemm_stationary_grid() -> MeshGrid:
    return _grid((slice(tile_size.pmax), slice(tile_size.gemm_stationary_fmax)))


def ds(start: Any, size: int) -> DynamicSlice:
    return DynamicSlice(start, operands.count(size, "the size of nl.ds"))


def expand_dims(data: Tile, axis: Any) -> Tile:
    return Tile(operands.tile(data, "data")).expand_dims(axis)
