"""Finds the stretches of a block that are a loop."""

from __future__ import annotations

import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from penguin_ir.dtypes import Array
from penguin_ir.passes.loops.nodes import MODULUS, Item, Nodes

# A loop's period is the distance from some item to its next like, or to the second next, and so on.
_SKIPS = (1, 2, 3, 4, 6, 8, 12, 16)
_PAIR_CANDIDATES = 16

Even = Callable[[Array, Array | int], Array]
Test = Callable[[Array], Array]


class Run(NamedTuple):
    start: int
    period: int
    trips: int


class Folder:
    """`live[p]` is how many tiles are in use across position `p` of the flat trace."""

    def __init__(self, nodes: Nodes, live: Array) -> None:
        self.nodes = nodes
        self.live = live

    def fold(self, items: list[Item]) -> list[Item]:
        """Inner loops first, and only those of three or more iterations; then pairs, outermost first.

        Any two like items fit a line, so taking pairs early would join neighbours that belong apart.
        """
        while runs := self._runs(items):
            items = self._replaced(items, runs)
        return self._replaced(items, list(_pairs(items)))

    def _replaced(self, items: list[Item], runs: list[Run]) -> list[Item]:
        folded: list[Item] = []
        done = 0
        for start, period, trips in sorted(runs):
            second = start + period
            folded += items[done:start]
            folded.append(self.nodes.loop(items[start:second], items[second : second + period], trips))
            done = start + period * trips
        return folded + items[done:]

    def _runs(self, items: list[Item]) -> list[Run]:
        count = len(items)
        if count < 3:
            return []
        shapes = np.fromiter((item.node.serial for item in items), np.int64, count)
        digests = np.fromiter((item.digest for item in items), np.int64, count)

        def is_even(first: Array, period: Array | int) -> Array:
            """Whether each of these items repeats twice at this distance, with its integers in line."""
            second: Array = first + period
            third: Array = second + period
            in_line = (digests[first] - 2 * digests[second] + digests[third]) % MODULUS == 0
            return np.asarray((shapes[first] == shapes[second]) & (shapes[first] == shapes[third]) & in_line)

        order: Array = np.argsort(shapes, kind="stable")
        for skip in (skip for skip in _SKIPS if skip < count):
            seeds: Array = order[:-skip]
            periods: Array = np.subtract(order[skip:], seeds)
            possible = (periods > 0) & (seeds + 2 * periods < count)
            seeds, periods = seeds[possible], periods[possible]
            found = is_even(seeds, periods)
            if runs := list(self._grow(items, seeds[found], periods[found], is_even)):
                return runs
        return []

    def _grow(self, items: list[Item], seeds: Array, periods: Array, is_even: Even) -> Iterator[Run]:
        """Extends each seed both ways, the shortest periods first. Runs do not overlap."""
        taken = np.zeros(len(items), np.bool_)
        order = np.lexsort((seeds, periods))
        seeds, periods = seeds[order], periods[order]
        for group in np.split(np.arange(len(seeds)), np.flatnonzero(np.diff(periods)) + 1) if len(seeds) else ():
            period = int(periods[group[0]])
            starts: list[int] = seeds[group][~taken[seeds[group]]].tolist()

            def holds(at: Array, period: int = period) -> Array:
                return np.asarray(is_even(at, period) & ~(taken[at] | taken[at + period] | taken[at + 2 * period]))

            at = 0
            while at < len(starts):
                low = _extent(holds, starts[at] - 1, -1, -1) + 1
                high = _extent(holds, starts[at], len(items) - 2 * period, 1)
                if high - low >= period:
                    run = self._best_rotation(items, low, high + 2 * period, period)
                    high = run.start + period * run.trips
                    taken[run.start : high] = True
                    yield run
                at = bisect.bisect_left(starts, high, at + 1)

    def _best_rotation(self, items: list[Item], start: int, stop: int, period: int) -> Run:
        """Where a stretch is not whole iterations, cuts them where the fewest tiles cross the cut."""
        trips, spare = divmod(stop - start, period)
        best = min(range(start, start + spare + 1), key=lambda at: self.live[items[at + period].position])
        return Run(best, period, trips)


def _extent(holds: Test, start: int, limit: int, direction: int) -> int:
    """The first position from `start` towards `limit` at which the test fails, or else `limit`."""
    stride = 32
    while (limit - start) * direction > 0:
        positions = np.arange(start, start + direction * min(stride, abs(limit - start)), direction)
        passed = holds(positions)
        if not passed.all():
            return int(positions[passed.argmin()])
        start, stride = start + direction * len(positions), stride * 4
    return limit


def _pairs(items: list[Item]) -> Iterator[Run]:
    shapes = [item.node.serial for item in items]
    places = defaultdict(list)
    for at, shape in enumerate(shapes):
        places[shape].append(at)
    start = 0
    while start < len(items) - 1:
        likes = places[shapes[start]]
        later = bisect.bisect_right(likes, start)
        periods = (second - start for second in reversed(likes[later : later + _PAIR_CANDIDATES]))
        period = next((p for p in periods if _is_pair(items, shapes, start, p)), 0)
        if period:
            yield Run(start, period, 2)
        start += 2 * period or 1


def _is_pair(items: list[Item], shapes: list[int], start: int, period: int) -> bool:
    second = start + period
    if second + period > len(items) or any(shapes[start + at] != shapes[second + at] for at in range(period)):
        return False
    first, node = items[start], items[start].node
    if period > 1 or node.length > 1:
        return True
    # Two single statements on different tiles read better as they are than as a loop over a list.
    return not any(
        is_tile and a != b for is_tile, a, b in zip(node.is_tile, first.integers, items[second].integers, strict=True)
    )
