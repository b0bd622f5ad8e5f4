"""Where the programs of a grid wait for one another."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.analysis.timeline import Timeline
from penguin_ir.dtypes import Array
from penguin_ir.function import Function, Statement
from penguin_ir.instructions import collectives


def is_collective(statement: Statement) -> bool:
    """Whether it is an exchange between devices, which the cores of one make together."""
    return type(statement).__module__ == collectives.__name__ and not isinstance(
        statement, ir.RankIdOp | ir.RingRankIdOp
    )


def waits_along(statement: Statement, axis: int) -> bool:
    """Whether the statement waits for programs that differ along an axis of the grid."""
    match statement:
        case ir.SyncProgramOp():
            return axis not in statement.inactive_program_axes
        case ir.AllReduceOp():
            return axis in statement.program_axes
        case ir.CoreBarrierOp():
            return len(set(statement.cores)) > 1
    return isinstance(statement, ir.SendRecvOp | ir.SendRecvComputeOp) or is_collective(statement)


class Barriers:
    def __init__(self, function: Function, timeline: Timeline) -> None:
        self._timeline = timeline
        self.grid_levels = timeline.sites[0].levels[: len(function.grid)] if timeline.sites else ()
        self.axes = [axis for axis, level in enumerate(self.grid_levels) if len(level.values) > 1]
        self._along = {axis: self.times(functools.partial(waits_along, axis=axis)) for axis in self.axes}

    def times(self, test: Callable[[Statement], bool]) -> Array:
        found = (site.times() for site in self._timeline.sites if test(site.statement))
        return np.sort(np.concatenate([np.zeros(0, np.int64), *found]))

    def program(self, time: Any) -> Any:
        return time // max(1, self._timeline.program_length)

    def program_id(self, time: Any, axis: int) -> Any:
        level = self.grid_levels[axis]
        return time // level.stride % len(level.values)

    def passed(self, time: Array, axis: int) -> Array:
        """How many barriers along an axis the program has passed by each time."""
        barriers, start = self._along[axis], self.program(time) * self._timeline.program_length
        return np.asarray(np.searchsorted(barriers, time) - np.searchsorted(barriers, start))

    def epoch(self, time: Array) -> Array:
        """A number that grows at every barrier, and is largest once the kernel has ended."""
        passed = sum((self.passed(time, axis) for axis in self.axes), np.zeros_like(time))
        return np.where(time < self._timeline.length, passed, self._timeline.length * (len(self.axes) + 1))
