"""Folds stretches whose inner loops grow or shrink evenly, as those of causal attention do.

`repeats` cannot see them, because their tile numbers do not advance evenly. Once tiles are variables, those are gone.
"""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from penguin_ir.affine import ZERO, Expr, Var
from penguin_ir.enums import AxisType
from penguin_ir.function import Alloc, Axis, Block, Loop, Statement, walk
from penguin_ir.instructions import Instruction
from penguin_ir.passes.loops.lines import Unlike, line_through
from penguin_ir.passes.loops.signatures import Counters, signature
from penguin_ir.tensor import Tensor

# How many later loops of the same outline are tried as the next iteration's.
_CANDIDATES = 4
_FEWEST_TRIPS = 3


class _Run(NamedTuple):
    start: int
    stop: int
    statements: Block


def fold_triangles(block: Block) -> None:
    for statement in block:
        for nested in statement.blocks if statement.block_names else ():
            fold_triangles(nested)
    while sum(type(statement) is Loop for statement in block) > 1 and (folded := _Stretches(block).folded()):
        block[:] = folded


def _outline(statement: Statement) -> Hashable:
    if isinstance(statement, Loop):
        return tuple(_outline(nested) for nested in statement.body if not isinstance(nested, Alloc))
    if isinstance(statement, Instruction):
        return type(statement), *(access.shape for access in statement.accesses())
    return statement


def _lengths(loop: Statement) -> list[int]:
    axes = (nested.axis for nested in walk([loop]) if isinstance(nested, Loop))
    return [axis.stop.const - axis.start.const for axis in axes if isinstance(axis.stop, Expr)]


class _Stretches:
    """Positions count a block's statements other than allocations, each of which goes with the statement after it."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.edges = [0, *(at + 1 for at, statement in enumerate(block) if not isinstance(statement, Alloc))]
        self.statements = [block[edge - 1] for edge in self.edges[1:]]
        self.counters: Counters = {}

    @functools.cached_property
    def outlines(self) -> list[int]:
        numbers: dict[Hashable, int] = {}
        return [numbers.setdefault(_outline(statement), len(numbers)) for statement in self.statements]

    @functools.cached_property
    def last_use(self) -> dict[Tensor, int]:
        inside = ((at, nested) for at, statement in enumerate(self.statements) for nested in walk([statement]))
        return {access.tensor: at for at, nested in inside for access in nested.accesses()}

    def folded(self) -> Block | None:
        folded: Block = []
        done, tried = 0, set()
        for at, period in self._candidates():
            start = self._rotation(at, period, done) if at >= done else None
            if start is None or (start, period) in tried:
                continue
            tried.add((start, period))
            if run := self._run(start, period, done):
                folded += self.block[self.edges[done] : self.edges[run.start]] + run.statements
                done = run.stop
        return folded + self.block[self.edges[done] :] if folded else None

    def _candidates(self) -> Iterator[tuple[int, int]]:
        """Each loop, with the distance to a later one that is like it but for its length."""
        likes = defaultdict(list)
        lengths = {at: _lengths(loop) for at, loop in enumerate(self.statements) if isinstance(loop, Loop)}
        for at in lengths:
            likes[_outline(self.statements[at])].append(at)
        pairs = (
            (at, later) for own in likes.values() for n, at in enumerate(own, 1) for later in own[n : n + _CANDIDATES]
        )
        return ((at, later - at) for at, later in sorted(pairs) if lengths[at] != lengths[later])

    def _rotation(self, at: int, period: int, limit: int) -> int | None:
        """Where the first of two like iterations starts: at the cut that the fewest of its tiles cross."""

        def repeats(position: int) -> bool:
            return (
                position + period < len(self.outlines) and self.outlines[position] == self.outlines[position + period]
            )

        low = min([at, *itertools.takewhile(repeats, range(at, max(limit, at - period + 1) - 1, -1))])
        high = max([at, *itertools.takewhile(repeats, range(at, at + period))]) + 1
        starts = range(low, high - period + 1)
        return min(starts, key=lambda start: len(self._apart(start + period, start + 2 * period)[0]), default=None)

    def _apart(self, start: int, stop: int) -> tuple[Block, Block]:
        """The allocations that outlast a stretch, and the rest of it."""
        parts: tuple[Block, Block] = [], []
        for statement in self.block[self.edges[start] : self.edges[stop]]:
            parts[not isinstance(statement, Alloc) or self.last_use[statement.tensor] < stop].append(statement)
        return parts

    def _run(self, start: int, period: int, limit: int) -> _Run | None:
        """Guesses a loop from two iterations, and gives it every neighbour that it does reproduce."""
        first, second = (self._apart(at, at + period)[1] for at in (start, start + period))
        step = Var("", -len(self.block), len(self.block))
        try:
            guess = line_through(first, second, Expr.of(step))
        except Unlike:
            return None
        later = [start, *self._cuts(guess, step, start, len(self.statements), 1)]
        earlier = list(self._cuts(guess, step, start, limit, -1)) if later[1:] else []
        cuts = earlier[::-1] + later
        if len(cuts) <= _FEWEST_TRIPS:
            return None
        axis = Axis.over("", AxisType.Sequential, ZERO, Expr(len(cuts) - 1))
        body = line_through(first, second, Expr.of(axis.var) - len(earlier))
        outlasting = [alloc for stretch in itertools.pairwise(cuts) for alloc in self._apart(*stretch)[0]]
        return _Run(cuts[0], cuts[-1], [*outlasting, Loop(axis, body, source=self.statements[start].source)])

    def _cuts(self, guess: Block, step: Var, cut: int, limit: int, direction: int) -> Iterator[int]:
        """Where each further iteration of the guess ends, going one way, for as long as they are in the block."""
        for value in itertools.count(min(0, direction), direction):
            wanted, end, length = signature(guess, {step: Expr(value)}, self.counters), cut, 0
            while length < len(wanted) and end != limit:
                end += direction
                length += len(signature([self.statements[min(end, end - direction)]], {}, {}))
            if not wanted or signature(self._apart(*sorted((cut, end)))[1], {}, self.counters) != wanted:
                return
            yield (cut := end)
