"""Sums over all the runs of a statement, without unrolling the loops that make no difference to it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from penguin_ir.affine import Predicate, Var, tile_index
from penguin_ir.dtypes import Array
from penguin_ir.tensor import Shape

_MOST_POINTS = 2**22


class Iterations:
    """The points of some loops at which `guard` and some part of `mask` hold.

    Arrays have an axis for each variable that those two mention. If that makes too many points, they are sampled.
    """

    def __init__(self, loops: Mapping[Var, range], guard: Predicate, mask: Predicate) -> None:
        mentioned = {*guard.variables(), *mask.variables()}
        counts = {var: len(values) for var, values in loops.items() if var in mentioned}
        self.is_sampled = math.prod(counts.values()) > _MOST_POINTS
        while math.prod(counts.values()) > _MOST_POINTS:
            counts[max(counts, key=counts.__getitem__)] //= 2
        taken = {var: _some(loops[var], count) for var, count in counts.items()}
        self._values: dict[Var, Any] = dict(zip(taken, np.ix_(*taken.values()), strict=True))
        shape = tuple(map(len, taken.values()))
        self._runs = np.broadcast_to((guard & mask.project({})).evaluate(self._values), shape)
        self._all, self._taken = math.prod(map(len, loops.values())), max(1, math.prod(shape))

    def total(self, each: Any = 1) -> int:
        """The sum of a value over the runs, with each run's rounded up."""
        return int(np.sum(np.ceil(each).astype(np.int64) * self._runs)) * self._all // self._taken

    def sizes(self, shape: Shape, mask: Predicate) -> tuple[Any, Any]:
        """The partitions that a mask leaves of a tile, and the elements in each."""
        partitions, *free = (self._extent(axis, size, mask) for axis, size in enumerate(shape))
        return partitions, math.prod(free)

    def _extent(self, axis: int, size: int, mask: Predicate) -> Any:
        along = mask.project({axis: tile_index(axis, size)})
        if not along.tile_axes():
            return size
        (var,) = along.tile_axes()
        if len(along.clauses) == 1:  # The other constraints only say whether it runs, and would widen the arrays.
            along = Predicate([tuple(c for c in along.clauses[0] if c.expr.tile_axes())])
        points = np.broadcast(0, *(self._values.get(other, 0) for other in set(along.variables()))).size
        chunks = np.array_split(np.arange(size), min(size, math.ceil(size * points / _MOST_POINTS) or 1))
        spread = (-1,) + (1,) * len(self._values)
        return sum(along.evaluate(self._values | {var: chunk.reshape(spread)}).sum(axis=0) for chunk in chunks)


def _some(values: range, count: int) -> Array:
    """One from each of so many equal stretches. It is at random, as even steps could miss all that `i % 2` selects."""
    edges = np.arange(count + 1) * len(values) // max(1, count)
    positions = edges[:-1] if count == len(values) else np.random.default_rng(0).integers(edges[:-1], edges[1:])
    return values.start + positions * values.step
