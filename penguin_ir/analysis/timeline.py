"""When each statement runs, with every loop unrolled and the programs of the grid one after another.

A time is a slot. Every iteration of a loop has as many slots as any other, so times are affine in the loop variables,
and a slot stays empty where a branch, a mask or a loop's bounds leave its instruction out.
"""

from __future__ import annotations

import bisect
import functools
import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from penguin_ir.affine import ALWAYS, Predicate, Var
from penguin_ir.dtypes import Array
from penguin_ir.function import Alloc, Block, DeviceFor, Function, If, Loop, Region, Statement, walk
from penguin_ir.instructions import Instruction
from penguin_ir.tensor import Tensor

_MOST_SLOTS = 2**22
# For a loop that data ends: enough to show what one iteration leaves for the next.
_DEVICE_TRIPS = 2


class Count(Var):
    """What a device loop with constant bounds puts in its register."""

    __slots__ = ("register",)

    def __init__(self, register: Tensor, values: range) -> None:
        super().__init__(register.name, values.start, values.start + (len(values) - 1) * values.step, values.step)
        self.register = register


class Level(NamedTuple):
    """A loop, or an axis of the grid."""

    var: Var
    values: range
    offset: int  # Its first slot within an iteration of the level around it.
    stride: int  # The slots in one of its own iterations.


@dataclass(frozen=True, eq=False)
class Site:
    """A statement in its loops. Arrays over its runs have one axis for each level."""

    statement: Statement
    levels: tuple[Level, ...]
    offset: int
    guard: Predicate

    def variables(self) -> dict[Var, Array]:
        grids = np.ix_(*(np.arange(r.start, r.stop, r.step) for _, r, _, _ in self.levels))
        return {level.var: grid for level, grid in zip(self.levels, grids, strict=True)}

    def starts(self, depth: int) -> Any:
        """When the iteration of the outermost `depth` levels began."""
        grids = np.ix_(*(np.arange(len(level.values)) * level.stride + level.offset for level in self.levels))
        return sum(grids[:depth])

    def pick(self, values: Any) -> Array:
        """The values in those iterations in which the statement runs, in order."""
        shape = tuple(len(level.values) for level in self.levels)
        spread = np.broadcast_to(values, shape)
        if self.guard == ALWAYS:
            return spread.ravel()
        return np.asarray(spread[np.broadcast_to(self.guard.evaluate(self.variables()), shape)])

    def times(self) -> Array:
        return self.pick(self.starts(len(self.levels)) + self.offset)

    def point(self, time: Any) -> dict[Var, Any]:
        """The loop variables and program ids at a time, or at each of an array of times."""
        point = {}
        for var, values, offset, stride in self.levels:
            iteration, time = divmod(time - offset, stride)
            point[var] = values.start + iteration * values.step
        return point


class Timeline:
    """A kernel too long to unroll is followed for the first `most_trips` iterations of each loop.

    Before it comes to that, its device loops are all taken for ones that data ends.
    """

    def __init__(self, function: Function) -> None:
        self.most_trips: int | None = None
        self._follows_counts = True
        self._grid = [axis.var for axis in function.grid]
        shortened = ((False, 1 << bits) for bits in reversed(range(_MOST_SLOTS.bit_length())))
        for self._follows_counts, self.most_trips in [(True, None), (False, None), *shortened]:
            stride = self._slots(function.body)
            self.length = stride * math.prod(len(self._values(var)) for var in self._grid)
            if self.length <= _MOST_SLOTS:
                break
        self.program_length = stride
        levels: list[Level] = []
        for var in reversed(self._grid):
            levels.insert(0, Level(var, self._values(var), 0, stride))
            stride *= len(levels[0].values)
        self.sites: list[Site] = []  # Of instructions, allocations, and loops that read a tile; in program order.
        self._place(function.body, tuple(levels), 0, ALWAYS)

    def site_at(self, time: int) -> Site:
        """The site whose slot this is."""
        levels: tuple[Level, ...] = ()
        rest = time
        while parts := self._parts.get(levels):
            part = parts[bisect.bisect_right(parts, rest, key=lambda part: part.offset) - 1]
            if isinstance(part, Site) and rest == part.offset:
                return part
            if isinstance(part, Site) or not 0 <= rest - part.offset < len(part.values) * part.stride:
                break
            levels, rest = (*levels, part), (rest - part.offset) % part.stride
        raise IndexError(time)

    @functools.cached_property
    def _parts(self) -> dict[tuple[Level, ...], list[Level | Site]]:
        """What fills one iteration of each nest of levels, in order."""
        parts: dict[tuple[Level, ...], dict[Level | Site, None]] = defaultdict(dict)
        for site in self.sites:
            path: tuple[Level | Site, ...] = () if isinstance(site.statement, Alloc) else (*site.levels, site)
            for depth, part in enumerate(path):
                parts[site.levels[:depth]][part] = None
        return {levels: list(own) for levels, own in parts.items()}

    def _values(self, var: Var, direction: int = 1) -> range:
        return var.values[:: 1 if direction > 0 else -1][: self.most_trips]

    def _level(self, loop: Statement, offset: int) -> Level:
        if isinstance(loop, Loop):
            var = loop.axis.var
            values = self._values(var, loop.axis.step)[: _DEVICE_TRIPS if any(loop.accesses()) else None]
        elif self._follows_counts and isinstance(loop, DeviceFor) and loop.values is not None and _only_counts(loop):
            var, values = Count(loop.register, loop.values), loop.values
        else:
            var = Var("", 0, _DEVICE_TRIPS - 1)
            values = self._values(var)
        # A loop that the device controls reads its bounds in a slot of its own, after the body.
        return Level(var, values, offset, max(1, self._slots(loop.blocks[0]) + any(loop.accesses())))

    def _slots(self, block: Block) -> int:
        total = 0
        for statement in block:
            if isinstance(statement, If | Region):
                total += sum(map(self._slots, statement.blocks))
            elif statement.blocks:
                level = self._level(statement, 0)
                total += len(level.values) * level.stride
            else:
                total += not isinstance(statement, Alloc)
        return total

    def _place(self, block: Block, levels: tuple[Level, ...], offset: int, guard: Predicate) -> int:
        for statement in block:
            if isinstance(statement, If):
                offset = self._place(statement.body, levels, offset, guard & statement.condition)
                if statement.orelse:
                    offset = self._place(statement.orelse, levels, offset, guard & ~statement.condition)
            elif isinstance(statement, Region):
                offset = self._place(statement.body, levels, offset, guard)
            elif statement.blocks:
                level = self._level(statement, offset)
                inner = guard & statement.axis.domain() if isinstance(statement, Loop) else guard
                end = self._place(statement.blocks[0], (*levels, level), 0, inner)
                if any(statement.accesses()):
                    self.sites.append(Site(statement, (*levels, level), end, inner))
                offset += len(level.values) * level.stride
            else:
                is_masked = isinstance(statement, Instruction) and statement.mask != ALWAYS
                own = guard & statement.mask.project({}) if isinstance(statement, Instruction) and is_masked else guard
                self.sites.append(Site(statement, levels, offset, own))
                offset += not isinstance(statement, Alloc)
        return offset


def _only_counts(loop: DeviceFor) -> bool:
    """Whether the body leaves the loop's register as it is."""
    written = (tile.tensor for op in walk(loop.body) if isinstance(op, Instruction) for tile in op.written())
    return loop.register not in written
