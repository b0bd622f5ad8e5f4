"""Copies statements with their tensors, accesses or variables replaced."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any, TypeVar

from penguin_ir.access import Access
from penguin_ir.function import Axis, Statement

T = TypeVar("T")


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
