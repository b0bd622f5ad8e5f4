"""Copies statements with their tensors, accesses or variables replaced."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from penguin_ir.access import Access
from penguin_ir.affine import ALWAYS, Expr, Predicate, Var
from penguin_ir.function import Alloc, Axis, Block, Statement
from penguin_ir.tensor import Tensor

T = TypeVar("T")
S = TypeVar("S", bound=Statement)


def map_accesses(value: T, change: Callable[[Access], Access]) -> T:
    """A copy of a statement, block or result in which `change` has replaced every access."""

    def visit(item: Any) -> Any:
        if isinstance(item, Access):
            return change(item._replace(indirect=visit(item.indirect)) if item.indirect else item)
        if type(item) in (list, tuple):
            return type(item)(map(visit, item))
        if isinstance(item, Statement | Axis):
            return dataclasses.replace(item, **{name: visit(field) for name, field in vars(item).items()})
        return item

    return visit(value)  # type: ignore[no-any-return]


def substituted(block: Block, values: Mapping[Var, Expr]) -> Block:
    """A copy with these values for some variables, and with tensors and loop variables of its own.

    What the new ranges of the variables settle is taken out of the masks.
    """
    variables = dict(values)
    tensors: dict[Tensor, Tensor] = {}

    def visit(item: Any) -> Any:
        if isinstance(item, Expr):
            return item.substitute(variables.get)
        if isinstance(item, Predicate):
            return item.substitute(variables.get).map(lambda c: ALWAYS if c.decided() else Predicate([(c,)]))
        if isinstance(item, Access):
            tensor = tensors.get(item.tensor, item.tensor)
            return item._replace(tensor=tensor, index=visit(item.index), indirect=visit(item.indirect))
        if isinstance(item, Axis):
            axis = Axis.over(item.var.name, item.type, visit(item.start), visit(item.stop), item.step)
            variables[item.var] = Expr.of(axis.var)
            return axis
        if isinstance(item, Alloc):
            tensors[item.tensor] = dataclasses.replace(item.tensor)
            return dataclasses.replace(item, tensor=tensors[item.tensor])
        if isinstance(item, Statement):
            return dataclasses.replace(item, **{name: visit(field) for name, field in vars(item).items()})
        return type(item)(map(visit, item)) if type(item) in (list, tuple) else item

    return visit(block)  # type: ignore[no-any-return]


def map_blocks(statement: S, change: Callable[[Block], Block]) -> S:
    """The statement, or a copy of it in which `change` has replaced each block."""
    blocks: dict[str, Any] = {name: change(getattr(statement, name)) for name in statement.block_names}
    return dataclasses.replace(statement, **blocks) if blocks else statement
