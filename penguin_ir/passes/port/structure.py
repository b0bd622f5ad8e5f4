"""Tidies loops, branches and directives, before the other passes and after them."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

from penguin_ir.access import Access
from penguin_ir.affine import Expr, Predicate, Var
from penguin_ir.function import Alloc, Axis, Block, DoWhile, Function, If, Loop, Region, Statement, walk
from penguin_ir.instructions import Instruction
from penguin_ir.passes.port.building import changed
from penguin_ir.passes.rewrite import map_blocks


def simplify(function: Function) -> Function:
    """Drops what the traced shapes have decided, and the hints that only Beta 1's compiler reads."""
    placed = {var for s in walk(function.body) if isinstance(s, Alloc) for var in _address_variables(s)}

    def simplified(block: Block) -> Block:
        return [new for statement in block for new in replacement(statement)]

    def replacement(statement: Statement) -> Block:
        if isinstance(statement, Loop):
            axis = statement.axis
            if axis.trip_count == 0 or axis.var.low > axis.var.high:
                return []
            if axis.trip_count == 1 and axis.var not in placed:
                return simplified(_substituted(statement.body, {axis.var: axis.start}.get))
        elif isinstance(statement, Region) and not _is_kept(statement):
            return simplified(statement.body)
        if isinstance(statement, Instruction | Alloc | Loop) and statement.hints:
            statement = changed(statement, hints=())
        return [map_blocks(statement, simplified)]

    return dataclasses.replace(function, body=simplified(function.body))


def _substituted(value: Any, replace: Callable[[Var], Expr | None]) -> Any:
    """A copy of a statement or block with expressions in place of some variables. It keeps its tensors and loops."""
    if isinstance(value, Expr | Predicate):
        return value.substitute(replace)
    if isinstance(value, Access):
        return value.map_index(lambda expr: expr.substitute(replace), value.shape)
    if type(value) in (list, tuple):
        return type(value)(_substituted(item, replace) for item in value)
    if isinstance(value, Statement | Axis):
        return dataclasses.replace(value, **{name: _substituted(item, replace) for name, item in vars(value).items()})
    return value


def _address_variables(alloc: Alloc) -> list[Var]:
    values = vars(alloc.tensor.placement).values() if alloc.tensor.placement else ()
    return [var for value in values if isinstance(value, Expr) for var in value.variables()]


def _is_kept(region: Region) -> bool:
    """Today's `no_reorder` cannot hold a device loop."""
    return region.directive.name == "no_reorder" and not any(map(is_device_loop, walk(region.body)))


def is_device_loop(statement: Statement) -> bool:
    return isinstance(statement, DoWhile) or (isinstance(statement, Loop) and not isinstance(statement.axis.stop, Expr))


def without_unused(body: Block, results: list[Access]) -> Block:
    """Drops the tensors that nothing touches, and the loops that are left empty."""
    used = {access.tensor for statement in walk(body) for access in statement.accesses()}
    used.update(access.tensor for access in results)

    def pruned(block: Block) -> Block:
        kept = (map_blocks(s, pruned) for s in block if not isinstance(s, Alloc) or s.tensor in used)
        return [s for s in kept if not isinstance(s, Loop | If | Region) or any(s.blocks)]

    return pruned(body)


def merge_branches(block: Block) -> Block:
    """Joins neighbouring branches on one condition, such as those that the masks of an edge tile became."""
    merged: Block = []
    for statement in block:
        at = len(merged) - 1
        while isinstance(statement, If) and at >= 0 and isinstance(merged[at], Alloc):
            at -= 1
        earlier = merged[at] if at >= 0 else None
        if isinstance(statement, If) and isinstance(earlier, If) and earlier.condition == statement.condition:
            del merged[at]
            statement = changed(earlier, body=earlier.body + statement.body, orelse=earlier.orelse + statement.orelse)
        merged.append(statement)
    return [map_blocks(statement, merge_branches) for statement in merged]
