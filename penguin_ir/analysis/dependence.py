"""Which statements of one program must run before which, and why.

Each block is summarised by the accesses that can see what came before it, and by those that what comes after it can
see. A sequence joins the summaries of its statements, and a loop joins the summary of its body to itself.
"""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from penguin_ir.access import Access
from penguin_ir.affine import Expr, Var
from penguin_ir.analysis.effects import Effect, Kind, effects
from penguin_ir.analysis.footprints import Box, BoxIndex, Footprint
from penguin_ir.enums import Memory
from penguin_ir.function import (
    Alloc,
    Axis,
    Block,
    DeviceLoop,
    DeviceWhile,
    DoWhile,
    Function,
    If,
    Loop,
    Region,
    Statement,
    walk,
)
from penguin_ir.instructions import Instruction
from penguin_ir.tensor import Tensor


class Edge(NamedTuple):
    source: Statement
    sink: Statement
    kind: Kind
    tensor: Tensor
    carrier: Statement | None  # The loop in an earlier iteration of which the source ran.


@dataclass(eq=False, repr=False)
class Argument(Statement):
    """The caller's write of a parameter."""

    tensor: Tensor


@dataclass(eq=False, repr=False)
class Return(Statement):
    """The caller's read of the results, and of the parameters that were written."""

    tiles: list[Access]

    def accesses(self) -> Iterator[Access]:
        return (access for tile in self.tiles for access in tile.with_indices())


class Dependences(NamedTuple):
    body: Block  # The function's, between its `Argument`s and its `Return`.
    edges: list[Edge]


def dependences(function: Function) -> Dependences:
    """An edge wherever a statement may touch a byte that another touched, with no write of it in between."""
    written = {access.tensor for op in walk(function.body) if isinstance(op, Instruction) for access in op.written()}
    results = function.results()
    returned = {access.tensor for access in results}
    results += [Access.whole(tensor) for tensor in function.parameters if tensor in written - returned]
    body = [*map(Argument, function.parameters), *function.body, Return(results)]
    analysis = _Analysis(returned)
    analysis.sequence(analysis.summaries(body))
    order = {statement: position for position, statement in enumerate(walk(body))}
    return Dependences(body, sorted(analysis.edges, key=lambda edge: (order[edge.sink], order[edge.source])))


@dataclass(eq=False)
class _Touch:
    """One access, over all the iterations of the loops that have been summarised so far."""

    statement: Statement
    tensor: Tensor
    footprint: Footprint
    read_as: Kind | None
    is_certain: bool  # A write that happens, to all of the footprint, whenever the summarised block runs.
    hidden: frozenset[Footprint] = frozenset()  # What the block is certain to have overwritten by then.

    @functools.cached_property
    def box(self) -> Box:
        return self.footprint.box(self.tensor)


class _Summary(NamedTuple):
    exposed: list[_Touch]  # Not covered by an earlier write in the block.
    live: list[_Touch]  # Not covered by a later one.
    fresh: Tensor | None = None  # What it allocates.


class _Live:
    """The touches that no write has covered yet, and when each was added."""

    def __init__(self) -> None:
        self.times: dict[_Touch, int] = {}
        self._indices: dict[tuple[Tensor, bool], BoxIndex[_Touch]] = defaultdict(BoxIndex)

    def add(self, touch: _Touch, time: int = 0) -> None:
        self.times[touch] = time
        self._indices[touch.tensor, touch.read_as is None].add(touch.box, touch)

    def remove(self, touch: _Touch) -> None:
        del self.times[touch]
        self._indices[touch.tensor, touch.read_as is None].remove(touch.box, touch)

    def conflicting(self, touch: _Touch) -> list[_Touch]:
        """Those near a touch, of which one or the other writes."""
        keys = [(touch.tensor, True)] + [(touch.tensor, False)] * (touch.read_as is None)
        return [other for key in keys if key in self._indices for other in self._indices[key].near(touch.box)]


class _Analysis:
    def __init__(self, returned: set[Tensor]) -> None:
        self.returned = returned
        self.edges: dict[Edge, None] = {}

    def summaries(self, block: Block) -> Iterator[_Summary]:
        for statement in block:
            if isinstance(statement, Instruction):
                yield _step(statement, effects(statement))
            elif isinstance(statement, Argument):
                yield _fill(statement, statement.tensor)
            elif isinstance(statement, Alloc):
                yield from self._allocation(statement)
            elif isinstance(statement, Region):
                yield from self.summaries(statement.body)
            elif isinstance(statement, If) and (holds := statement.condition.decided()) is not None:
                yield from self.summaries(statement.body if holds else statement.orelse)
            elif isinstance(statement, If):
                yield self._branch(statement)
            elif isinstance(statement, Return):
                yield _reads(statement, statement.accesses())
            else:
                yield from self._loop(statement)

    def _allocation(self, alloc: Alloc) -> Iterator[_Summary]:
        tensor = alloc.tensor
        is_kept = tensor.memory is Memory.shared_hbm or tensor in self.returned  # One for the whole launch.
        if not is_kept:
            yield _Summary([], [], tensor)
        if alloc.fill is not None or tensor.constant is not None:
            yield _step(alloc, [Effect(Access.whole(tensor), None, not is_kept)])

    def sequence(self, summaries: Iterable[_Summary]) -> _Summary:
        exposed, live, fresh = [], _Live(), set()
        for time, summary in enumerate(summaries):
            fresh.add(summary.fresh)
            for sink in summary.exposed:
                sources = [other for other in live.conflicting(sink) if other.footprint.meets(sink.footprint)]
                certain = [other for other in sources if other.is_certain]
                covered_at = max((live.times[w] for w in certain if w.footprint.covers(sink.footprint)), default=-1)
                for source in sources:
                    if live.times[source] >= covered_at and source.footprint not in sink.hidden:
                        self._connect(source, sink, None)
                if covered_at < 0 and sink.tensor not in fresh:
                    exposed.append(replace(sink, hidden=sink.hidden | {write.footprint for write in certain}))
            for write in summary.live:
                for other in live.conflicting(write) if write.is_certain else ():
                    if write.footprint.covers(other.footprint):
                        live.remove(other)
            for touch in summary.live:
                live.add(touch, time)
        return _Summary(exposed, [touch for touch in live.times if touch.tensor not in fresh])

    def _connect(self, source: _Touch, sink: _Touch, carrier: Statement | None) -> None:
        kind = sink.read_as or (Kind.anti if source.read_as else Kind.output)
        self.edges[Edge(source.statement, sink.statement, kind, sink.tensor, carrier)] = None

    def _branch(self, branch: If) -> _Summary:
        first, second = arms = [self.sequence(self.summaries(block)) for block in branch.blocks]
        in_both = set.intersection(*({(t.tensor, t.footprint) for t in arm.live if t.is_certain} for arm in arms))
        live = [
            replace(touch, is_certain=touch.is_certain and (touch.tensor, touch.footprint) in in_both)
            for touch in first.live + second.live
        ]
        return _Summary(first.exposed + second.exposed, live)

    def _loop(self, loop: Statement) -> Iterator[_Summary]:
        """What is read before the first iteration, and then all the iterations."""
        axis = loop.axis if isinstance(loop, Loop) else None
        if axis is not None and axis.var.low > axis.var.high:
            return
        reads = list(loop.accesses())
        after_each = [reads.pop()] if isinstance(loop, DoWhile | DeviceWhile) else []
        yield _reads(loop, reads)
        head = [_Summary([], [], loop.register), _fill(loop, loop.register)] if isinstance(loop, DeviceLoop) else []
        body = self.sequence([*head, *self.summaries(loop.blocks[0]), _reads(loop, after_each)])
        exposed = [_in_any_iteration(sink, axis) for sink in body.exposed]
        if axis is None or axis.trip_count != 1:
            self._carry(loop, axis, exposed, body.live)
        always_runs = isinstance(loop, DoWhile) or (axis is not None and _always_runs(axis))
        yield _Summary(
            [_widened(touch, axis, always_runs) for touch in exposed],
            [_widened(touch, axis, always_runs) for touch in body.live],
        )

    def _carry(self, loop: Statement, axis: Axis | None, sinks: list[_Touch], sources: list[_Touch]) -> None:
        earlier = _Live()
        for source in sources:
            earlier.add(source)
        later_values = _later_values(axis) if axis else []
        for sink in sinks:
            # Each way to say "a later iteration" admits too much, so all must agree that there is an overlap.
            later = [sink.footprint.at(axis.var, value) for value in later_values] if axis else [sink.footprint]
            for source in earlier.conflicting(sink):
                if source.footprint not in sink.hidden and all(map(source.footprint.meets, later)):
                    self._connect(source, sink, loop)


def _step(statement: Statement, done: Iterable[Effect]) -> _Summary:
    touches = []
    for access, read_as, is_certain in done:
        if access.size:
            footprint, is_exact = Footprint.of(access)
            touches.append(_Touch(statement, access.tensor, footprint, read_as, is_certain and is_exact))
    certain = [touch for touch in touches if touch.is_certain]
    live = [
        touch
        for touch in touches
        if not (
            touch.read_as and any(w.tensor is touch.tensor and w.footprint.covers(touch.footprint) for w in certain)
        )
    ]
    return _Summary(touches, live)


def _fill(statement: Statement, tensor: Tensor) -> _Summary:
    return _step(statement, [Effect(Access.whole(tensor), None, True)])


def _reads(statement: Statement, tiles: Iterable[Access]) -> _Summary:
    return _step(statement, (Effect(access, Kind.flow) for tile in tiles for access in tile.with_indices()))


def _later_values(axis: Axis) -> list[Expr]:
    """The loop's variable in a later iteration: some steps on, and anywhere in its range."""
    var = axis.var
    steps = Var("", 1, max(1, (var.high - var.low) // abs(axis.step)))
    return [Expr.of(var) + Expr.of(steps) * axis.step, Expr.of(Var("", var.low, var.high, var.step))]


def _always_runs(axis: Axis) -> bool:
    return isinstance(axis.stop, Expr) and ((axis.stop - axis.start) * axis.step).bounds()[0] > 0


def _in_any_iteration(sink: _Touch, axis: Axis | None) -> _Touch:
    if axis is None or not sink.hidden:
        return sink
    return replace(sink, hidden=frozenset(part for part in sink.hidden if not part.varies_with(axis.var)))


def _widened(touch: _Touch, axis: Axis | None, always_runs: bool) -> _Touch:
    footprint, is_certain = touch.footprint, touch.is_certain and always_runs
    if axis is not None and footprint.varies_with(axis.var):
        footprint, is_exact = footprint.over([axis.var])
        is_certain &= is_exact and not axis.start.terms and axis.trip_count is not None
    return replace(touch, footprint=footprint, is_certain=is_certain)
