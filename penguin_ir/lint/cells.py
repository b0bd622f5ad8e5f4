"""Divides a tensor into cells: sets of bytes that every access touches either all of or none of.

One byte then stands for its cell, so a rule is exact for every element while its work follows the number of
different tiles and not their size. Nothing here depends on the order in which the accesses run.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from penguin_ir.affine import ALWAYS, Var
from penguin_ir.dtypes import Array
from penguin_ir.lint.stretches import MOST_STRETCHES, Stretches, TooLargeError, ragged, stretches
from penguin_ir.lint.touches import Touch
from penguin_ir.tensor import Tensor


class Cases(NamedTuple):
    """The different values of the loop variables that decide what a touch reaches."""

    values: dict[Var, Array]
    size: int
    of_run: Array

    @staticmethod
    def of(touch: Touch, times: Array) -> Cases:
        used = {*touch.access.variables(), *touch.mask.variables()}
        levels = [level for level in touch.site.levels if level.var in used]
        if not levels:
            return Cases({}, 1, np.zeros(times.shape, np.int64))
        point, key = touch.site.point(times), 0
        for var, values, _, _ in levels:
            key = key * len(values) + (point[var] - values.start) // values.step
        _, first, of_run = np.unique(key, return_index=True, return_inverse=True)
        return Cases({level.var: point[level.var][first] for level in levels}, len(first), of_run)


class Cells:
    """If the touches reach cells more than `most_events` times, only one cell in `sampling` is kept."""

    def __init__(self, tensor: Tensor, touches: Sequence[Touch], times: Sequence[Array], most_events: int) -> None:
        cases = {at: Cases.of(touch, times[at]) for at, touch in enumerate(touches) if not _is_everywhere(touch)}
        self._row, self._row_step = _alike_rows(tensor, [(touches[at], own) for at, own in cases.items()])
        size = self._size = tensor.nbytes // self._row_step
        found, total = {}, 0
        for at, own in cases.items():
            found[at] = self._stretches(touches[at], own, size)
            if (total := total + len(found[at].case)) > MOST_STRETCHES:
                raise TooLargeError
        self._cuts, self._cell_of_piece, firsts = _refine(list(found.values()), size)
        runs = {at: np.bincount(own.of_run) for at, own in cases.items()}
        events = sum(len(times[at]) for at in range(len(touches)) if at not in cases) * len(firsts)
        events += sum(int(_within(firsts, own)[1] @ runs[at][own.case]) for at, own in found.items())
        self.sampling = min(len(firsts), events // most_events + 1)
        firsts = firsts[:: self.sampling]
        rows, columns = np.divmod(firsts, self._row)
        self.bytes: Array = rows * self._row_step * self._row + columns  # The first of each cell.
        # For each touch: the cells that it reaches, and in which of its runs.
        self.reached = [
            _reached(firsts, found[at], cases[at]) if at in cases else _all_of(len(firsts), len(times[at]))
            for at in range(len(touches))
        ]

    def holding(self, byte: int) -> int | None:
        """The cell of a byte; None if it is not in the sample."""
        piece = np.searchsorted(self._cuts, self._thinned(byte), "right") - 1
        cell, rest = divmod(int(self._cell_of_piece[piece]), self.sampling)
        return None if rest else cell

    def sizes(self) -> Array:
        """How many bytes each cell has."""
        lengths = np.diff(self._cuts, append=self._size) * self._row_step
        return np.bincount(self._cell_of_piece, lengths)[:: self.sampling]

    def corners(self, cell: int) -> list[int]:
        """The ends of a cell's first and last rows. Later instructions may treat them differently."""
        pieces = np.flatnonzero(self._cell_of_piece == cell * self.sampling)
        row, column = divmod(int(np.append(self._cuts, self._size)[pieces[-1] + 1]) - 1, self._row)
        first, last = int(self.bytes[cell]), ((row + 1) * self._row_step - 1) * self._row + column
        across = column - first % self._row
        return [
            byte for byte in dict.fromkeys([first, last, first + across, last - across]) if self.holding(byte) == cell
        ]

    def _thinned(self, byte: Array | int) -> Array | int:
        return byte if self._row_step == 1 else byte // (self._row * self._row_step) * self._row + byte % self._row

    def _stretches(self, touch: Touch, cases: Cases, size: int) -> Stretches:
        case, start, stop = stretches(touch.access.joined_index(), touch.mask, cases.values, cases.size, self._row_step)
        width = touch.access.dtype.itemsize
        first = self._thinned(start * width)
        return Stretches(case, np.clip(first, 0, size), np.clip(first + (stop - start) * width, 0, size))


def _is_everywhere(touch: Touch) -> bool:
    return touch.mask == ALWAYS and touch.access.is_all_in_order


def _alike_rows(tensor: Tensor, touches: list[tuple[Touch, Cases]]) -> tuple[int, int]:
    """The bytes in a row, and a number of rows that every touch treats alike, so that the first can stand for all."""
    row, step = 0, 0
    for touch, cases in touches:
        access, split = touch.access, touch.access.joined_index().split_tile_axes()
        if split is None or access.partitions == 1 or any(not axis.position for axis in touch.mask.tile_axes()):
            return 1, 1
        width = access.dtype.itemsize
        strides = {axis: stride * width for axis, stride in split[1].items() if axis.position}
        own = sum(stride * width for axis, stride in split[1].items() if not axis.position)
        if own <= 0 or row not in (0, own) or tensor.nbytes % own:
            return 1, 1
        row = own
        first, low = np.divmod(np.ravel(split[0].evaluate(cases.values)) * width, row)
        reach = [stride * axis.high for axis, stride in strides.items() if stride % row]
        if low.min() + sum(min(0, r) for r in reach) < 0 or low.max() + sum(max(0, r) for r in reach) + width > row:
            return 1, 1
        leaps = (stride // row for stride in strides.values() if not stride % row)
        step = math.gcd(step, access.partitions, tensor.nbytes // row, int(np.gcd.reduce(first)), *leaps)
    return (row, step) if step > 1 else (1, 1)


def _refine(found: list[Stretches], size: int) -> tuple[Array, Array, Array]:
    """Where pieces begin, the cell of each piece, and where each cell begins.

    Each case gets a random tag, and pieces with the same sum of tags lie in the same cases.
    """
    if not found:
        return (np.zeros(1, np.int64),) * 3
    random = np.random.default_rng(0)
    tags = np.concatenate([random.integers(1 << 62, size=own.case.max(initial=0) + 1)[own.case] for own in found])
    ends = np.concatenate([*(own.start for own in found), *(own.stop for own in found), [0, size]])
    order = ends.argsort(kind="stable")
    ends, sums = ends[order], np.cumsum(np.concatenate([tags, -tags, [0, 0]])[order])
    is_last = ends[:-1] != ends[1:]
    cuts = ends[:-1][is_last]
    _, first, cell = np.unique(sums[:-1][is_last], return_index=True, return_inverse=True)
    return cuts, first.argsort().argsort()[cell], cuts[np.sort(first)]


def _within(firsts: Array, own: Stretches) -> tuple[Array, Array]:
    """The first cell that begins in each stretch, and how many do."""
    low = np.searchsorted(firsts, own.start)
    return low, np.searchsorted(firsts, own.stop) - low


def _reached(firsts: Array, own: Stretches, cases: Cases) -> tuple[Array, Array]:
    low, counts = _within(firsts, own)
    case, cell = np.divmod(np.unique(ragged(own.case * len(firsts) + low, counts)), len(firsts))
    lengths = np.bincount(case, minlength=cases.size)
    chosen = ragged((np.cumsum(lengths) - lengths)[cases.of_run], lengths[cases.of_run])
    return cell[chosen], np.repeat(np.arange(len(cases.of_run)), lengths[cases.of_run])


def _all_of(cells: int, runs: int) -> tuple[Array, Array]:
    run, cell = np.divmod(np.arange(cells * runs), cells)
    return cell, run
