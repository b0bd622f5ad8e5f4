"""Views of a tensor that are indexed by tile or by block."""

from __future__ import annotations

import operator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

from nki_roundtrip.frontends.current.dtype import dtype
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.current.view import View
from penguin_ir import KernelError, Shape
from penguin_ir.diagnostics import OutOfBoundsError


class Run(NamedTuple):
    """Consecutive elements along one axis, from an offset into the tensor."""

    offset: int
    size: int


def _spacing(runs: tuple[Run, ...]) -> int | None:
    """The distance from each run to the next, if all are alike and evenly spaced."""
    gaps = {after.offset - before.offset for before, after in pairwise(runs)}
    return max(gaps, default=0) if len(gaps) < 2 and len({run.size for run in runs}) == 1 else None


@dataclass(frozen=True)
class GridAxis:
    """The tiles selected along one axis. An axis that is not tiled has tiles of one element."""

    tiles: tuple[Run, ...]
    stride: int
    tile_size: int
    block_size: int = 1
    step: int = 1  # How many blocks of the source lie between one coordinate and the next.
    is_indexed: bool = False

    @property
    def count(self) -> int:
        return -(-len(self.tiles) // self.block_size)

    @property
    def extent(self) -> int:
        return sum(tile.size for tile in self.tiles)

    def block(self, position: int) -> tuple[Run, ...]:
        return self.tiles[position * self.block_size : (position + 1) * self.block_size]

    def runs(self) -> tuple[Run, ...]:
        """The tiles, with neighbours joined."""
        runs = [self.tiles[0]]
        for tile in self.tiles[1:]:
            if tile.offset == runs[-1].offset + runs[-1].size * self.stride:
                runs[-1] = Run(runs[-1].offset, runs[-1].size + tile.size)
            else:
                runs.append(tile)
        return tuple(runs)

    def retiled(self, size: int) -> GridAxis:
        tiles = tuple(
            Run(run.offset + start * self.stride, min(size, run.size - start))
            for run in self.runs()
            for start in range(0, run.size, size)
        )
        return GridAxis(tiles, self.stride, size)


@dataclass(frozen=True, eq=False, repr=False)
class NkiGrid:
    """`origin` gives the tensor, the type, and the offset that the tiles' own offsets are added to."""

    origin: NkiTensor
    axes: tuple[GridAxis, ...]
    untiled: int  # How many leading axes are not tiled.

    @property
    def tiled_axes(self) -> tuple[GridAxis, ...]:
        return self.axes[self.untiled :]

    @property
    def shape(self) -> Shape:
        return tuple(axis.count for axis in self.axes if not axis.is_indexed)

    @property
    def tile_shape(self) -> Shape:
        return tuple(axis.tile_size for axis in self.tiled_axes)

    @property
    def element_shape(self) -> Shape:
        return tuple(axis.extent for axis in self.axes)

    @property
    def index_step_elements(self) -> Shape:
        return tuple(axis.tile_size * axis.block_size * axis.step for axis in self.axes if not axis.is_indexed)

    @property
    def dtype(self) -> dtype:
        return self.origin.dtype

    @property
    def buffer(self) -> Any:
        return self.origin.buffer

    @property
    def is_remainder(self) -> bool:
        return any(axis.tiles[-1].size < axis.tile_size for axis in self.axes)

    @property
    def is_data_representable(self) -> bool:
        return self._pattern() is not None

    @property
    def data(self) -> NkiTensor:
        """Axis 0 runs over the rows of one tile. Further tiles of rows follow on axis 1, as they lie on chip."""
        pattern = self._pattern()
        if pattern is None:
            raise self.refuse("cannot be one operand", "select tiles of one size, or one row of tiles, at a time")
        shape, strides = zip(*pattern, strict=True)
        start, origin = sum(axis.tiles[0].offset for axis in self.axes), self.origin
        return NkiTensor(origin.storage, origin.element, shape, strides, origin.offset + start, origin.run_time)

    def _pattern(self) -> list[tuple[int, int]] | None:
        rows, *columns = self.tiled_axes
        gap = _spacing(rows.tiles)
        crosses_partitions = self.origin.storage.memory.on_chip and (gap or 0) >= rows.stride
        if gap is None or crosses_partitions or any(axis.extent > 1 for axis in self.axes[: self.untiled]):
            return None
        pattern = [(rows.tiles[0].size, rows.stride)] + [(len(rows.tiles), gap)] * (len(rows.tiles) > 1)
        for axis in columns:
            runs = axis.runs()
            if (gap := _spacing(runs)) is None:
                return None
            pattern += [(len(runs), gap)] * (len(runs) > 1) + [(runs[0].size, axis.stride)]
        return pattern

    def __getitem__(self, key: Any) -> Self:
        items = list(key) if type(key) is tuple else [key]
        places = [at for at, axis in enumerate(self.axes) if not axis.is_indexed]
        if ... in items:
            at = items.index(...)
            items[at : at + 1] = [slice(None)] * (len(places) - len(items) + 1)
        if len(items) > len(places):
            raise self.refuse(f"is given {len(items)} indices", f"give it at most {len(places)}")
        axes, origin = list(self.axes), self.origin
        for at, item in zip(places, items, strict=False):
            if isinstance(item, View):
                origin, item = self._moved(origin, axes[at], item), 0
            axes[at] = self._selected(axes[at], item)
        gone = [at for at in range(self.untiled) if axes[at].is_indexed]
        start = origin.offset + sum(axes[at].tiles[0].offset for at in gone)
        origin = NkiTensor(origin.storage, origin.element, origin.shape, origin.strides, start, origin.run_time)
        kept = tuple(axis for at, axis in enumerate(axes) if at not in gone)
        return type(self)(origin, kept, self.untiled - len(gone))

    def _selected(self, axis: GridAxis, item: Any) -> GridAxis:
        positions = range(axis.count)
        if isinstance(item, slice):
            chosen = positions[item]
            if not chosen or chosen.step < 1:
                raise self.refuse(f"is sliced by {item}", "select at least one tile, with a positive step")
            tiles = tuple(tile for position in chosen for tile in axis.block(position))
            return replace(axis, tiles=tiles, step=axis.step * chosen.step)
        if not -axis.count <= operator.index(item) < axis.count:
            problem = f"index {item} is out of bounds for a grid of shape {self.shape} on `{self.origin.storage.name}`"
            raise OutOfBoundsError("tensor-access-out-of-bound", problem, f"keep within {axis.count}")
        return replace(axis, tiles=axis.block(positions[item]), is_indexed=True)

    def _moved(self, origin: NkiTensor, axis: GridAxis, index: View) -> NkiTensor:
        """The origin, moved at run time by as many coordinates as `index` holds."""
        gap = _spacing(axis.tiles[:: axis.block_size])
        if gap is None or axis.extent != axis.count * sum(tile.size for tile in axis.block(0)):
            raise self.refuse("is indexed at run time along tiles that differ", "slice the partial ones off first")
        steps = NkiTensor(origin.storage, origin.element, (1, axis.count), (0, gap), origin.offset, origin.run_time)
        return steps[:, index]

    def refuse(self, problem: str, fix: str) -> KernelError:
        what = f"the grid over {self.element_shape} elements of `{self.origin.storage.name}`"
        return KernelError("invalid-view", f"{what} {problem}", fix)

    def __repr__(self) -> str:
        return f"<grid {list(self.shape)} of tiles {list(self.tile_shape)} on `{self.origin.storage.name}`>"


class NkiTileGrid(NkiGrid):
    pass


class NkiBlockGrid(NkiGrid):
    @property
    def block_shape(self) -> Shape:
        return tuple(axis.block_size for axis in self.tiled_axes)
