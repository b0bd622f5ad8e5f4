"""What happens to each cell of a tensor, in order, with every loop unrolled. The rules on memory read this."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from penguin_ir.access import Access
from penguin_ir.affine import ALWAYS, TileAxis, Var
from penguin_ir.analysis.bounds import describe_iteration
from penguin_ir.analysis.timeline import Level, Site, Timeline
from penguin_ir.dtypes import Array
from penguin_ir.enums import Memory
from penguin_ir.function import Alloc, Function, Statement
from penguin_ir.lint.barriers import Barriers
from penguin_ir.lint.cells import Cells
from penguin_ir.lint.stretches import TooLargeError
from penguin_ir.lint.touches import Touch, anywhere, touches_by_tensor
from penguin_ir.tensor import Tensor

# How many events a tensor may have: a share of what is left for the kernel, which bounds time and memory.
_MOST_EVENTS = 1 << 25
_SHARE = 8


def iteration_start(levels: Sequence[Level], time: Any) -> Any:
    """When the iteration of the innermost of these levels began, for a time inside it."""
    rest = time
    for level in levels:
        rest = (rest - level.offset) % level.stride
    return time - rest if levels else time * 0


class Unrolled:
    """A kernel with its timeline, and the history of each tensor that it writes or allocates."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.timeline = Timeline(function)
        self.times = functools.cache(Site.times)
        self.barriers = Barriers(function, self.timeline)
        self.allocations = {s.statement.tensor: s for s in self.timeline.sites if isinstance(s.statement, Alloc)}
        self.touches = touches_by_tensor(function, self.timeline)
        written = {tensor for tensor, own in self.touches.items() if any(touch.is_write for touch in own)}
        results = [*function.results(), *(Access.whole(tensor) for tensor in function.parameters if tensor in written)]
        self.outputs = {access.tensor for access in results}
        caller = Site(Statement(), (), self.timeline.length, ALWAYS)
        for access in results:
            touch = Touch(caller, "result", access, ALWAYS, False, True)
            is_fixed = not access.indirect and all(isinstance(var, TileAxis) for var in access.variables())
            self.touches[access.tensor].append(touch if is_fixed else anywhere(touch, Access.whole(access.tensor)))
        self.histories: dict[Tensor, History] = {}
        self.too_large: list[Tensor] = []
        left = _MOST_EVENTS
        for tensor in self.touches:
            if tensor in written or tensor in self.allocations:
                try:
                    self.histories[tensor] = History(self, tensor, max(left, _MOST_EVENTS // 64) // _SHARE)
                    left -= len(self.histories[tensor].time)
                except TooLargeError:
                    self.too_large.append(tensor)

    def origin(self, tensor: Tensor) -> Statement:
        """Where a tensor is made, or else first used. The `nki` dialect knows only the latter."""
        sites = (self.allocations.get(tensor), *(touch.site for touch in self.touches[tensor]), *self.timeline.sites)
        return next((site.statement for site in sites if site and site.statement.source), Statement())


class History:
    """Arrays with one element for each time that a touch reaches a cell.

    Events are sorted by place, which is a cell in one allocation of the tensor, and then in order of execution.
    Between two barriers that order takes the programs one after another.
    """

    def __init__(self, kernel: Unrolled, tensor: Tensor, most_events: int) -> None:
        self.tensor = tensor
        self.touches = [touch for touch in kernel.touches[tensor] if kernel.times(touch.site).size]
        times = [kernel.times(touch.site) for touch in self.touches]
        self.cells = Cells(tensor, self.touches, times, most_events)
        site = kernel.allocations.get(tensor)
        self.fill = site.statement.fill if site and isinstance(site.statement, Alloc) else None
        self.starts_written = site is None or self.fill is not None or tensor.constant is not None
        self.is_shared = tensor.memory is Memory.shared_hbm or tensor in kernel.outputs
        # The levels whose every iteration has a tensor of its own.
        self.levels = () if self.is_shared else site.levels if site else kernel.barriers.grid_levels
        none = np.zeros(0, np.int64)
        cell = np.concatenate([none, *(cells for cells, _ in self.cells.reached)])
        time = np.concatenate([none, *(own[runs] for own, (_, runs) in zip(times, self.cells.reached, strict=True))])
        touch = np.repeat(np.arange(len(times), dtype=np.int32), [len(cells) for cells, _ in self.cells.reached])
        self.cells.reached.clear()
        is_write = np.array([own.is_write for own in self.touches], bool)[touch]
        place = self._place(cell, time)
        epochs = [kernel.barriers.epoch(time)] if self.is_shared else []
        order = np.lexsort([time * 2 + is_write, *epochs, place])
        self.place, self.time, self.touch, self.is_write = place[order], time[order], touch[order], is_write[order]

    def _place(self, cell: Any, time: Any) -> Any:
        return iteration_start(self.levels, time) * len(self.cells.bytes) + cell

    def where(self, test: Callable[[Touch], Any]) -> Array:
        """For each event, whether its touch passes a test."""
        return np.array([bool(test(touch)) for touch in self.touches], bool)[self.touch]

    def previous(self, chosen: Array) -> Array:
        """For each event, the latest chosen one before it in the same place, or -1."""
        found = np.full(len(chosen), -1)
        found[1:] = np.maximum.accumulate(np.where(chosen, np.arange(len(chosen)), -1))[:-1]
        return np.where(self.place[found] == self.place, found, -1)

    def following(self, chosen: Array) -> Array:
        """For each event, the earliest chosen one after it in the same place, or -1."""
        count = len(chosen)
        found = np.full(count, count)
        found[:-1] = np.minimum.accumulate(np.where(chosen, np.arange(count), count)[::-1])[::-1][1:]
        found[found == count] = -1
        return np.where(self.place[found] == self.place, found, -1)

    def firsts(self, chosen: Array) -> Iterator[int]:
        """The earliest chosen event of each touch."""
        events = np.flatnonzero(chosen)
        events = events[self.time[events].argsort(kind="stable")]
        return map(int, events[np.unique(self.touch[events], return_index=True)[1]])

    def events_at(self, byte: int, time: int) -> range | None:
        """Those of one byte, in the allocation that exists at a time. None if that byte is not followed."""
        if (cell := self.cells.holding(byte)) is None:
            return None
        place = self._place(cell, time)
        return range(*np.searchsorted(self.place, [place, place + 1]))

    def run_of(self, event: int) -> Array:
        """For each event, whether it is of the same touch at the same time as this one."""
        return np.asarray((self.touch == self.touch[event]) & (self.time == self.time[event]))

    def touch_of(self, event: int) -> Touch:
        return self.touches[int(self.touch[event])]

    def statement(self, event: int) -> Statement:
        return self.touch_of(event).site.statement

    def cell(self, event: int) -> int:
        return int(self.place[event] % len(self.cells.bytes))

    def byte(self, event: int) -> int:
        return int(self.cells.bytes[self.cell(event)])

    def point(self, event: int) -> dict[Var, int]:
        return self.touch_of(event).site.point(int(self.time[event]))

    def when(self, event: int) -> str:
        return describe_iteration(self.point(event))

    def element(self, event: int) -> str:
        return element_name(self.tensor, self.byte(event))


def element_name(tensor: Tensor, byte: int) -> str:
    position = np.unravel_index(byte // tensor.dtype.itemsize, tensor.shape)
    return (
        f"`{tensor.name}`" if tensor.memory is Memory.register else f"`{tensor.name}[{', '.join(map(str, position))}]`"
    )
