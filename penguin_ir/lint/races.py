"""Programs or cores that touch the same shared memory with no barrier in between."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.affine import Var
from penguin_ir.analysis.bounds import describe_iteration
from penguin_ir.analysis.timeline import Site
from penguin_ir.dtypes import Array
from penguin_ir.enums import Dialect, Memory
from penguin_ir.function import Statement
from penguin_ir.instructions import Instruction
from penguin_ir.lint.barriers import is_collective, waits_along
from penguin_ir.lint.findings import Finding, finding, place_of
from penguin_ir.lint.history import History, Unrolled
from penguin_ir.tensor import Tensor

_MEETINGS = {"barriers": (ir.CoreBarrierOp, ir.SyncProgramOp), "exchanges": (ir.SendRecvOp, ir.SendRecvComputeOp)}


def check(kernel: Unrolled) -> Iterator[Finding]:
    for axis in kernel.barriers.axes:
        unmatched = [found for kind in _MEETINGS for found in _unmatched(kernel, axis, kind)]
        yield from unmatched
        if any(found.severity == "error" for found in unmatched):
            continue
        variety = _Variety(kernel, axis)
        for history in kernel.histories.values():
            if history.tensor.memory is Memory.shared_hbm:
                yield from _races(kernel, history, axis, variety)


def _unmatched(kernel: Unrolled, axis: int, kind: str) -> Iterator[Finding]:
    barriers, level = kernel.barriers, kernel.barriers.grid_levels[axis]

    def is_barrier(statement: Statement) -> bool:
        return isinstance(statement, _MEETINGS[kind]) and waits_along(statement, axis)

    times = barriers.times(is_barrier)
    shape = [len(own.values) for own in barriers.grid_levels]
    counts = np.bincount(barriers.program(times), minlength=int(np.prod(shape))).reshape(shape)
    fewest = np.broadcast_to(counts.min(axis, keepdims=True), shape).ravel()
    for program in np.flatnonzero(counts.ravel() > fewest)[:1]:
        time = int(times[barriers.program(times) == program][fewest[program]])
        yield finding(
            kind == "barriers" and not kernel.timeline.most_trips,  # A core may exchange with itself.
            "unmatched-barrier",
            kernel.timeline.site_at(time).statement,
            f"{level.var.name} = {barriers.program_id(time, axis)} reaches more {kind} than another program "
            f"({counts.ravel()[program]} against {fewest[program]}), so it waits here for ever",
            f"make every program pass the same {kind}",
        )


class _Variety:
    """Which instructions can give different values in programs that differ along an axis.

    Programs that all store the same value do no harm, and a kernel that ignores its grid does just that.
    """

    def __init__(self, kernel: Unrolled, axis: int) -> None:
        var = kernel.function.grid[axis].var
        self._sites = [site for site in kernel.timeline.sites if isinstance(site.statement, Instruction)]
        self.may_differ = self._closure({site for site in self._sites if var in self._variables(site)})
        # After an exchange, programs often hold the same total, each by a route of its own.
        exchanged = self._closure({site for site in self._sites if waits_along(site.statement, axis)})
        self.differs = self.may_differ - exchanged

    def _variables(self, site: Site) -> Iterator[Var]:
        assert isinstance(site.statement, Instruction)
        yield from site.guard.variables()
        yield from site.statement.scalar_variables()
        for access in site.statement.accesses():
            yield from access.variables()

    def _closure(self, seeds: set[Site]) -> set[Site]:
        """These sites, and those that read what any of them writes."""
        readers: dict[Tensor, list[Site]] = {}
        for site in self._sites:
            assert isinstance(site.statement, Instruction)
            for access in site.statement.read():
                readers.setdefault(access.tensor, []).append(site)
        found, pending = set(seeds), list(seeds)
        while pending:
            op = pending.pop().statement
            assert isinstance(op, Instruction)
            for access in op.written():
                new = set(readers.pop(access.tensor, ())) - found
                found |= new
                pending += new
        return found


def _races(kernel: Unrolled, history: History, axis: int, variety: _Variety) -> Iterator[Finding]:
    barriers = kernel.barriers
    counts = history.where(lambda t: t.is_located and t.role != "result" and not is_collective(t.site.statement))
    events = np.flatnonzero(counts)
    time = history.time[events]
    passed, program = barriers.passed(time, axis), barriers.program_id(time, axis)
    order = np.lexsort([time, passed, history.place[events]])
    events, passed, program = events[order], passed[order], program[order]
    # A group is what happens to one place between two barriers.
    group = np.cumsum(
        np.diff(history.place[events], prepend=-1).astype(bool) | np.diff(passed, prepend=-1).astype(bool)
    )
    is_write = history.is_write[events]
    is_atomic = history.where(lambda touch: isinstance(touch.site.statement, ir.AtomicRMWOp))[events]
    rival = _rival(group, program, is_write & ~is_atomic)
    rival = np.where((rival < 0) & ~is_atomic, _rival(group, program, is_write), rival)
    # A program that reads back its own write is at fault only if the writes are.
    latest = np.maximum.accumulate(np.where(is_write, np.arange(len(events)), 0))
    reads_own = ~is_write & is_write[latest] & (group[latest] == group) & (program[latest] == program)
    rivals = np.full(len(history.time), -1)
    is_racing = (rival >= 0) & ~reads_own & (~is_write | (rival < np.arange(len(events))) | is_atomic)
    rivals[events[is_racing]] = events[rival[is_racing]]
    for event in history.firsts(rivals >= 0):
        if found := _finding(kernel, history, event, int(rivals[event]), variety):
            yield found


def _rival(group: Array, program: Array, chosen: Array) -> Array:
    """For each event, a chosen one of another program in its group, or -1."""
    rival = np.full(len(group), -1)
    candidates = np.flatnonzero(chosen)
    candidates = candidates[np.lexsort([program[candidates], group[candidates]])]
    if candidates.size:
        # If any is of another program, then the last or the first of the group is.
        for at in (np.searchsorted(group[candidates], group + 1) - 1, np.searchsorted(group[candidates], group)):
            other = candidates[np.clip(at, 0, len(candidates) - 1)]
            rival = np.where((group[other] == group) & (program[other] != program), other, rival)
    return rival


def _finding(kernel: Unrolled, history: History, event: int, rival: int, variety: _Variety) -> Finding | None:
    mine, theirs = history.touch_of(event), history.touch_of(rival)
    op = mine.site.statement
    is_certain, doubt = mine.is_certain and theirs.is_certain, ""
    if mine.is_write and not getattr(op, "combiner", None):
        if variety.may_differ.isdisjoint([mine.site, theirs.site]):
            return None
        if not variety.differs.issuperset([mine.site, theirs.site]):
            is_certain, doubt = False, "; that is harmless only if both write the same value"
    elif not mine.is_write and _may_read_its_own(kernel, history, event):
        is_certain, doubt = False, "; that is harmless only if it reads back its own write, and both write the same"
    grid = {axis.var for axis in kernel.function.grid}
    one, other = (
        describe_iteration({var: at for var, at in history.point(own).items() if var in grid}).removeprefix(", when ")
        for own in (event, rival)
    )
    name = history.tensor.name
    barrier = "nl.sync_program" if kernel.function.dialect is Dialect.beta1 else f"nisa.core_barrier({name}, (0, 1))"
    or_wait = f", or call {barrier} between the two" * (mine.site is not theirs.site)
    return finding(
        is_certain,
        "race",
        op,
        f"the program with {one} {'writes' if mine.is_write else 'reads'} {history.element(event)}, and the one with "
        f"{other} writes it {place_of(theirs.site.statement, op)}, with no barrier in between{doubt}",
        f"give each program its own part of `{name}`{or_wait}",
        name,
    )


def _may_read_its_own(kernel: Unrolled, history: History, event: int) -> bool:
    """Whether an earlier write of the same program, at a run-time index, may have reached the place."""
    program, time = kernel.barriers.program, history.time
    is_earlier = (history.place == history.place[event]) & (time < time[event])
    is_own = is_earlier & (program(time) == program(time[event]))
    return bool((is_own & history.where(lambda touch: touch.is_write and not touch.is_located)).any())
