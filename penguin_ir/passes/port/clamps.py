"""Joins the branches for a full tile and an edge tile into one, whose slices have a clamped length."""

from __future__ import annotations

import dataclasses
from typing import Any

from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.affine import Expr, Predicate, TileAxis, Var, tile_index
from penguin_ir.function import Alloc, Block, If, Statement
from penguin_ir.passes.port.building import changed
from penguin_ir.passes.port.operators import is_composed
from penguin_ir.passes.port.views import sliced_axes
from penguin_ir.passes.rewrite import map_blocks
from penguin_ir.tensor import Shape, Tensor


class ClampedAxis(TileAxis):
    """An axis of `min(size, length)` elements. Only a printer can make sense of it."""

    __slots__ = ("length",)

    def __init__(self, position: int, size: int, length: Expr) -> None:
        super().__init__(position, size)
        self.length = length

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ClampedAxis) and (self.key, self.length) == (other.key, other.length)

    def __hash__(self) -> int:
        return hash((self.key, self.length))


class _Unlike(Exception):
    """The branches differ in more than the lengths of slices."""


def clamp_edges(block: Block) -> Block:
    return [new for statement in block for new in _clamped(map_blocks(statement, clamp_edges))]


def _clamped(branch: Statement) -> Block:
    if not isinstance(branch, If) or [len(clause) for clause in branch.condition.clauses] != [1]:
        return [branch]
    (constraint,) = branch.condition.constraints()
    slack, edge = constraint.expr, branch.orelse
    is_last = slack.bounds()[0] == -1
    match edge:
        case _ if constraint.is_equality:
            return [branch]
        case [If(orelse=[]) as inner] if not is_last and inner.condition == Predicate.of(slack + 1):
            edge = inner.body  # Past the edge, nothing is done.
        case _ if not is_last:
            return [branch]
    try:
        joined: Block = _Joiner(slack).join(branch.body, edge)
    except _Unlike:
        return [branch]
    return joined if is_last else [If(Predicate.of(slack + 1), joined, [], source=branch.source)]


class _Joiner:
    """The full tile is for `slack >= 0`, and the edge for `slack == -1`."""

    def __init__(self, slack: Expr) -> None:
        self.slack = slack
        self.same: dict[Tensor, Tensor] = {}

    def join(self, full: Any, edge: Any) -> Any:
        if type(full) is not type(edge):
            raise _Unlike
        if isinstance(full, list | tuple) and not isinstance(full, Access):
            if len(full) != len(edge):
                raise _Unlike
            return type(full)(map(self.join, full, edge))
        if isinstance(full, Alloc):
            mine, theirs = full.tensor, edge.tensor
            is_alike = (mine.dtype, mine.memory, full.fill) == (theirs.dtype, theirs.memory, edge.fill)
            if not is_alike or mine.placement or mine.constant is not None:
                raise _Unlike
            self.same[theirs] = mine
            return full
        if isinstance(full, Access):
            return self._tiles(full, edge)
        if isinstance(full, ir.Instruction | If):
            return self._statements(full, edge)
        if full != edge or isinstance(full, Statement):
            raise _Unlike
        return full

    def _statements(self, full: ir.Instruction | If, edge: Any) -> Statement:
        fields = {f.name: getattr(full, f.name) for f in dataclasses.fields(full) if f.compare}
        if isinstance(full, ir.Instruction) and full.domain != edge.domain:
            has_pattern = isinstance(full, ir.IndexValueInst | ir.AffSelTensorScalarOp)
            if is_composed(full) or (has_pattern and full.domain[1:] != edge.domain[1:]):
                raise _Unlike
            for name, value in list(fields.items()):
                if isinstance(value, Expr | Predicate) and _resized(value, edge.domain) == getattr(edge, name):
                    del fields[name]
        return changed(full, **{name: self.join(value, getattr(edge, name)) for name, value in fields.items()})

    def _tiles(self, full: Access, edge: Access) -> Access:
        if edge.tensor in self.same and edge.dims == edge.tensor.shape:
            edge = edge._replace(tensor=self.same[edge.tensor], dims=self.same[edge.tensor].shape)
        if full == edge:
            return full
        if sliced_axes(full) is None or len(full.shape) != len(edge.shape):
            raise _Unlike
        if full.map_index(lambda expr: _resized(expr, edge.shape), edge.shape) != edge:
            raise _Unlike

        def clamped(var: Var) -> Expr | None:
            if not isinstance(var, TileAxis) or (short := edge.shape[var.position]) == var.size:
                return None
            if short > var.size or isinstance(var, ClampedAxis):
                raise _Unlike
            return Expr.of(ClampedAxis(var.position, var.size, (self.slack + 1) * var.size + short))

        if any(mine == 1 < theirs for mine, theirs in zip(full.shape, edge.shape, strict=True)):
            raise _Unlike
        return full.map_index(lambda expr: expr.substitute(clamped), full.shape)


def _resized(value: Any, shape: Shape) -> Any:
    def resized(var: Var) -> Expr | None:
        is_changed = isinstance(var, TileAxis) and var.size != shape[var.position]
        return tile_index(var.position, shape[var.position]) if is_changed and isinstance(var, TileAxis) else None

    return value.substitute(resized)
