"""Finds an operand's elements in a buffer: as a strided view where possible, else one by one."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from penguin_ir import Access, Axis
from penguin_ir.access import row_major_strides
from penguin_ir.affine import Expr, Var
from penguin_ir.analysis.bounds import doubtful_dims, out_of_bounds
from penguin_ir.dtypes import Array
from simulator.masks import Box, Selection, on_box, whole_box
from simulator.program import Program


class Scattered(NamedTuple):
    """Elements that no strides describe: their positions in `flat`, meaningful where `valid`."""

    flat: Array
    positions: Array
    valid: Array | None

    def read(self) -> Array:
        return self.flat.take(self.positions, mode="clip")

    def write(self, value: Array, where: Array | None) -> None:
        if where is None:
            self.flat[self.positions] = value.copy()  # A copy, because the value may be a view of `flat`.
        else:
            chosen = np.broadcast_to(where, self.positions.shape)
            self.flat[self.positions[chosen]] = np.broadcast_to(value, chosen.shape)[chosen]


class Rows(NamedTuple):
    """Strided rows that run-time indices choose: `windows[starts]`, meaningful where `valid`."""

    windows: Array
    starts: Array
    valid: Array | None

    def read(self) -> Array:
        return np.asarray(self.windows[self.starts])

    def write(self, value: Array, where: Array | None) -> None:
        """`where` may only choose among the rows."""
        rows = np.broadcast_to(value, (len(self.starts), *self.windows.shape[1:]))
        heads: Any = (..., *[0] * (rows.ndim - 1))
        chosen = np.arange(len(rows)) if where is None else np.flatnonzero(where[heads])
        self.windows[self.starts[chosen]] = rows[chosen]


Place = Array | Scattered | Rows


class Address:
    """An access, with all that does not change between iterations worked out.

    Its tiles have a leading axis for each loop of `batch`, and the buffer for the first `held` of those.
    Such an axis has one element where the iterations all agree.
    """

    def __init__(
        self, access: Access, dtype: np.dtype[Any], skips: bool = False, batch: Sequence[Axis] = (), held: int = 0
    ) -> None:
        self.access = access
        self.tensor = access.tensor
        self.dtype = dtype
        self.skips = skips
        self.shape = access.shape
        self.held = held
        self.is_all = access.is_all_in_order
        self.is_buffer = self.is_all and access.shape == access.tensor.shape and held == len(batch)
        self.indices: list[tuple[int, Address]] = []
        self.doubtful = [(dim, access.index[dim].split_tile_axes()) for dim in doubtful_dims(access)]
        self.flat = flat = access.flat_index()
        split = flat.split_tile_axes() or flat.without_remainders().split_tile_axes()
        self.is_strided = split is not None and not access.indirect and all(s for _, s in self.doubtful)
        # One tile of indices, with one for each row or one for all.
        self.has_rows = (
            len(access.indirect) == 1
            and access.indirect[0][1].used_axes() <= {0}
            and all(index.split_tile_axes() for index in access.index)
        )
        self.slopes: list[int] = []
        if split is not None:
            steps = {axis.position: step for axis, step in split[1].items()}
            self.offset = split[0] * dtype.itemsize
            self.strides = tuple(steps.get(axis, 0) * dtype.itemsize for axis in range(len(self.shape)))
            self.slopes = [self.offset.coefficient(axis.var) * axis.step for axis in batch]

    def find(self, program: Program, part: Selection | None = None) -> Place:
        """The elements, for reading."""
        buffer = program.buffers[self.tensor]
        if part is None and self.is_all:
            if self.is_buffer:
                return buffer
            return buffer.reshape(buffer.shape[: self.held] + (1,) * (len(self.slopes) - self.held) + self.shape)
        if not buffer.flags.c_contiguous:
            buffer = program.buffers[self.tensor] = buffer.copy()
        return self.locate(buffer, program, part, by_rows=True)

    def read(self, program: Program, part: Selection | None = None) -> Array:
        found = self.find(program, part)
        return found if isinstance(found, np.ndarray) else found.read()

    def locate(self, buffer: Array, program: Program, part: Selection | None = None, by_rows: bool = False) -> Place:
        """The elements, in a contiguous buffer."""
        if part is None:
            if self.slopes:
                return self._batched(buffer, program)
            if self.is_strided and not self.doubtful:
                return np.ndarray(self.shape, self.dtype, buffer, self.offset.evaluate(program.values), self.strides)
            part = Selection(whole_box(self.shape))
        if by_rows and self.has_rows and part.active is None:
            rows = self._rows(buffer, program, part.box)
            if rows is not None:
                return rows
        if not self.is_strided or not self._is_in_bounds(program.values, part.box):
            return self._scatter(buffer, program, part)
        offset = self.offset.evaluate(program.values)
        offset += sum(axis.start * stride for axis, stride in zip(part.box, self.strides, strict=True))
        return np.ndarray(tuple(map(len, part.box)), self.dtype, buffer, offset, self.strides)

    def _batched(self, buffer: Array, program: Program) -> Array:
        strides = self.slopes.copy()
        for axis in range(self.held):
            strides[axis] += buffer.strides[axis] if buffer.shape[axis] > 1 else 0
        sizes = [count if stride else 1 for count, stride in zip(program.counts, strides, strict=True)]
        offset = self.offset.evaluate(program.values)
        return np.ndarray((*sizes, *self.shape), self.dtype, buffer, offset, (*strides, *self.strides))

    def _is_in_bounds(self, values: Mapping[Var, int], box: Box, but: int | None = None) -> bool:
        for dim, split in self.doubtful:
            assert split is not None
            low = high = split[0].evaluate(values)
            for axis, step in split[1].items():
                ends = step * box[axis.position][0], step * box[axis.position][-1]
                low, high = low + min(ends), high + max(ends)
            if (low < 0 or high >= self.access.dims[dim]) and dim != but:
                return False
        return True

    def _rows(self, buffer: Array, program: Program, box: Box) -> Rows | None:
        """None unless each row lies all inside the tensor, or all outside and is to be skipped."""
        access, values, ((dim, indices),) = self.access, program.values, self.indices
        heads = (box[0], *(axis[:1] for axis in box[1:]))
        counts = indices.read(program, Selection(heads)).ravel().astype(np.int64)
        moved = counts * (access.indirect_stride or 1)
        first = np.ravel(on_box(access.index[dim], values, heads)) + moved
        low, high = _reach(access.index[dim], box)
        is_lost = (counts < 0) & bool(access.indirect_stride)
        inside = (first + low >= 0) & (first + high < access.dims[dim]) & ~is_lost
        outside = (first + high < 0) | (first + low >= access.dims[dim]) | is_lost
        if not (inside | outside & self.skips).all() or not self._is_in_bounds(values, box, but=dim):
            return None
        low, high = _reach(self.flat, box)
        shape, size = tuple(map(len, box)), self.dtype.itemsize
        if not inside.any():
            return Rows(np.zeros((1, *shape[1:]), self.dtype), np.zeros_like(counts), np.broadcast_to(False, shape))
        starts = np.ravel(on_box(self.flat, values, heads)) + moved * row_major_strides(access.dims)[dim] + low
        count = buffer.nbytes // size - (high - low)
        windows = np.ndarray((count, *shape[1:]), self.dtype, buffer, -low * size, (size, *self.strides[1:]))
        valid = None if inside.all() else np.broadcast_to(inside.reshape(tuple(map(len, heads))), shape)
        return Rows(windows, starts * inside, valid)

    def _scatter(self, buffer: Array, program: Program, part: Selection) -> Scattered:
        access, shape = self.access, tuple(map(len, part.box))
        index = [on_box(expr, program.values, part.box) for expr in access.index]
        for dim, address in self.indices:
            offsets = address.read(program, part)
            # Broadcast axes are dropped again, so that a column of row indices stays small.
            offsets = offsets[tuple(slice(None) if stride else slice(1) for stride in offsets.strides)]
            steps = offsets.astype(np.int64)
            if access.indirect_stride:
                # The hardware takes a negative index as a huge one, which no static offset brings back.
                index[dim] = np.where(steps < 0, steps, index[dim] + steps * access.indirect_stride)
            else:
                index[dim] = index[dim] + steps
        valid = part.active
        for dim in {dim for dim, _ in (*self.doubtful, *self.indices)}:
            inside = np.asarray((index[dim] >= 0) & (index[dim] < access.dims[dim]))
            if inside.all():
                continue
            outside = np.broadcast_to(~inside if part.active is None else ~inside & part.active, shape)
            if outside.any() and not (self.skips and dim in dict(self.indices)):
                first = int(np.broadcast_to(index[dim], shape)[outside][0])
                raise out_of_bounds(access, dim, first, program.values)
            valid = ~outside if valid is None else valid & ~outside
        positions = sum(i * stride for i, stride in zip(index, row_major_strides(access.dims), strict=True))
        return Scattered(buffer.reshape(-1).view(self.dtype), np.broadcast_to(positions, shape), valid)


@functools.lru_cache(maxsize=1024)
def _reach(index: Expr, box: Box) -> tuple[int, int]:
    """How far below and above a row's first element its others lie."""
    axes = [axis for axis in index.tile_axes() if axis.position]
    spans = [index.coefficient(axis) * (len(box[axis.position]) - 1) for axis in axes]
    return sum(span for span in spans if span < 0), sum(span for span in spans if span > 0)
