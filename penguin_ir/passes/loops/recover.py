"""Builds a function's body from the flat traces of its cores."""

from __future__ import annotations

import difflib
import functools
import itertools
import operator
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from penguin_ir.access import Access
from penguin_ir.affine import ZERO, Expr, Predicate, Var
from penguin_ir.diagnostics import KernelError, Source
from penguin_ir.dtypes import Array
from penguin_ir.enums import AxisType
from penguin_ir.function import Alloc, Axis, Block, DeviceLoop, If, Loop, Statement, walk
from penguin_ir.passes.loops.nodes import Item, Node, unwrapped
from penguin_ir.passes.loops.repeats import Folder
from penguin_ir.passes.loops.templates import Filling, join
from penguin_ir.passes.loops.trace import FlatTrace, Return
from penguin_ir.passes.loops.triangles import fold_triangles
from penguin_ir.passes.loops.variables import Site, place_variables
from penguin_ir.tensor import Tensor

_TILES_PER_DIFFERENCE = 4
_constant = functools.lru_cache(maxsize=4096)(Expr)


@functools.lru_cache(maxsize=4096)
def _constants(integers: tuple[int, ...]) -> tuple[Expr, ...]:
    return tuple(map(_constant, integers))


@dataclass(frozen=True)
class _Context:
    trace: FlatTrace  # Gives the source lines.
    folder: Folder
    cores: tuple[int, ...]
    path: tuple[Statement, ...] = ()
    twin: tuple[FlatTrace, int] | None = None  # Core 1's trace, and how much later the same statements stand in it.
    sites: dict[tuple[Any, ...], tuple[Site, ...]] = field(default_factory=dict)  # Of this block's instructions.

    def inside(self, statement: Statement) -> _Context:
        return _Context(self.trace, self.folder, self.cores, (*self.path, statement), self.twin)

    def source(self, position: int) -> Source | None:
        source = self.trace.sources[position]
        if source is None or self.twin is None:
            return source
        return source._replace(twin=self.twin[0].sources[position + self.twin[1]])


def recover_loops(
    traces: Sequence[FlatTrace], core: Var, given: Collection[Tensor]
) -> tuple[Block, tuple[Access, ...]]:
    """One body for all cores, which allocates every tensor that is not `given`; and the tiles returned.

    It empties the traces.
    """
    builder = _Builder()
    contexts = [_Context(trace, Folder(trace.templates.nodes, _live(trace)), (trace.core,)) for trace in traces]
    folded = [context.folder.fold(context.trace.items[:-1]) for context in contexts]
    body = builder.block(folded[0], contexts[0]) if len(traces) == 1 else builder.two_cores(folded, contexts, core)
    if len({trace.items[-1][:2] for trace in traces}) > 1:
        raise KernelError(
            "programs-disagree",
            "the two cores return different tensors",
            "return the same shared_hbm tensors from both",
        )
    body += builder.block(traces[0].items[-1:], _Context(traces[0], contexts[0].folder, tuple(range(len(traces)))))
    del folded
    for trace in traces:  # The statements then take the memory that the items had.
        trace.items.clear()
    place_variables(body, builder.sites, core)
    builder.finish()
    if not traces[0].templates.as_written:
        fold_triangles(body)
    registers = {statement.register for statement in walk(body) if isinstance(statement, DeviceLoop)}
    pinned = dict.fromkeys(site.family.pinned for site in builder.sites)
    shared: Block = [Alloc(tensor) for tensor in pinned if tensor and tensor not in given and tensor not in registers]
    returned = body.pop()
    assert isinstance(returned, Return)
    return shared + body, returned.tiles


def _live(trace: FlatTrace) -> Array:
    spans = np.array(
        [(tile.first, tile.last) for tile in trace.tiles.values() if not tile.family.pinned], np.int64
    ).reshape(-1, 2)
    length = len(trace.sources) + 2
    return np.cumsum(np.bincount(spans[:, 0] + 1, minlength=length) - np.bincount(spans[:, 1] + 1, minlength=length))


class _Builder:
    """Makes statements whose tensors are not yet known, and fills them in once they are."""

    def __init__(self) -> None:
        self.drafts: list[tuple[Statement, Node, Sequence[Expr], tuple[Site, ...]]] = []
        self.sites: list[Site] = []

    def block(self, items: Sequence[Item], context: _Context) -> Block:
        return [self._statement(item, context) for item in items]

    def _statement(self, item: Item, context: _Context) -> Statement:
        node, values = unwrapped(item.node, _constants(item.integers))
        nodes, source = context.folder.nodes, context.source(item.position)
        statement: Statement
        inner: Sequence[Expr]
        if node.statement is None:
            axis = Axis.over("", AxisType.Sequential, ZERO, Expr(node.trips))
            statement = Loop(axis, [], source=source)
            inner = [value + Expr.of(axis.var) * slope for value, slope in zip(values, node.slopes, strict=True)]
            position = item.position
        else:
            statement = object.__new__(type(node.statement))
            statement.source, own = source, len(values)
            for name in statement.block_names:
                setattr(statement, name, [])
            for child in node.children:
                own -= len(child.is_tile)
            self.drafts.append((statement, node, values, self._sites(statement, node, values, context)))
            inner, position = values[own:], item.position + 1
        if node.children:
            children = nodes.children(node, inner, position)
            statement.blocks[0][:] = self.block(context.folder.fold(list(children)), context.inside(statement))
        return statement

    def _sites(self, statement: Statement, node: Node, values: Sequence[Expr], context: _Context) -> tuple[Site, ...]:
        """An instruction shares those of an earlier one in its block that mentions the same tiles."""
        numbers = values[: len(node.families)]
        key = statement.block_names and statement, *node.families, *numbers
        if key not in context.sites:
            path = (*context.path, statement)
            mentions = zip(node.families, numbers, strict=True)
            context.sites[key] = tuple(Site(family, number, context.cores, path) for family, number in mentions)
            self.sites += context.sites[key]
        return context.sites[key]

    def two_cores(self, folded: list[list[Item]], contexts: list[_Context], core: Var) -> Block:
        """Shares what differs only in its integers, and puts the rest under a test of the core."""
        keys = [[(item.node, *_tile_numbers(item)) for item in items] for items in folded]
        body: Block = []
        for is_shared, *parts in _aligned(*keys):
            first, second = (items[part] for items, part in zip(folded, parts, strict=True))
            if first and (is_shared or _nearly_agree(first, second)):
                twin = contexts[1].trace, second[0].position - first[0].position
                shared = _Context(contexts[0].trace, contexts[0].folder, (0, 1), twin=twin)
                body += self.block([_for_both(a, b, core, shared) for a, b in zip(first, second, strict=True)], shared)
                continue
            tests = [
                (Predicate.of(Expr.of(core) - id_, True), items, contexts[id_])
                for id_, items in enumerate((first, second))
                if items
            ]
            for test, items, context in tests:
                branch = If(test, [], [], source=context.trace.sources[items[0].position])
                branch.body[:] = self.block(items, context.inside(branch))
                body.append(branch)
        return body

    def finish(self) -> None:
        while self.drafts:
            statement, node, values, sites = self.drafts.pop()
            assert node.statement is not None
            integers = iter(values[len(sites) :])
            tiles = [(site.tensor, site.position, next(integers)) for site in sites]
            fields = join(node.statement, Filling(iter(tiles), integers, iter(node.floats)))
            if fields.get("accumulate"):
                is_later = Predicate.of(values[-1] - 1)
                fields["accumulate"] = is_later if is_later.decided() is None else is_later.decided()
            fields.update(vars(statement))
            statement.__dict__ = fields


def _nearly_agree(first: list[Item], second: list[Item]) -> bool:
    """Whether it is the same code, mostly on the same tiles. The others are then picked from lists by the core."""
    if [item.node for item in first] != [item.node for item in second]:
        return False
    mine, theirs = ([number for item in items for number in _tile_numbers(item)] for items in (first, second))
    return sum(map(operator.ne, mine, theirs)) * _TILES_PER_DIFFERENCE <= len(mine)


def _tile_numbers(item: Item) -> Iterator[int]:
    return itertools.compress(item.integers, item.node.is_tile)


def _for_both(first: Item, second: Item, core: Var, context: _Context) -> Item:
    values = [
        Expr.of(core) * (theirs - mine) + mine for mine, theirs in zip(first.integers, second.integers, strict=True)
    ]
    return context.folder.nodes.shifted(first.node, values, first.position)


def _aligned(first: list[Any], second: list[Any]) -> Iterator[tuple[bool, slice, slice]]:
    if first == second:
        yield True, slice(None), slice(None)
        return
    for tag, start, stop, their_start, their_stop in difflib.SequenceMatcher(None, first, second).get_opcodes():
        yield tag == "equal", slice(start, stop), slice(their_start, their_stop)
