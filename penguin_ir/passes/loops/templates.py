"""An instruction as a template that can repeat, plus the integers and tensors that fill it in."""

from __future__ import annotations

import copy
import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

from penguin_ir.access import Access
from penguin_ir.affine import Expr, Predicate
from penguin_ir.function import Statement
from penguin_ir.instructions import Instruction
from penguin_ir.tensor import Integer, Tensor, Text

# Whole numbers only: "007" would not print back as it was.
_NUMBER = re.compile(r"(?<![0-9])(0|[1-9][0-9]{0,8})(?![0-9])")
_INTEGER = object()


@functools.lru_cache(maxsize=4096)
def split_text(text: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The pieces between a name's numbers, and the numbers."""
    pieces = _NUMBER.split(text)
    return tuple(pieces[::2]), tuple(map(int, pieces[1::2]))


def join_text(words: tuple[str, ...], numbers: list[Integer]) -> str | Text:
    parts: list[str | Integer] = [words[0]]
    for number, word in zip(numbers, words[1:], strict=True):
        if isinstance(number, int):
            parts[-1] = f"{parts[-1]}{number}{word}"
        else:
            parts += [number, word]
    return Text(tuple(parts)) if parts[1:] else str(parts[0])


def simplest(expr: Expr) -> int | Expr:
    return expr if expr.terms else expr.const


@functools.cache
def _fields(kind: Any) -> tuple[tuple[str, bool], ...]:
    """The fields that a template covers, and whether the integers in each may vary."""
    if issubclass(kind, Instruction):
        return tuple((name, name in kind.affine_fields) for name in kind.defaults)
    return tuple((name, False) for name in kind.__dataclass_fields__ if name not in ("source", *kind.block_names))


def split(statement: Statement) -> tuple[list[Any], list[int], list[Tensor]]:
    """A key that is equal for statements that differ only in their integers and tensors, and those."""
    key: list[Any] = [type(statement)]
    integers: list[int] = []
    tensors: list[Tensor] = []

    def visit(value: Any, varies: bool) -> None:
        kind = type(value)
        if kind is Access:
            tensor, dtype, dims, (index,), shape, indirect, stride = value
            key.append((index.terms, shape, dtype, dims, stride, tensor.memory))
            integers.append(index.const)
            tensors.append(tensor)
            for _, indices in indirect:
                visit(indices, False)
        elif kind is int and varies:
            key.append(_INTEGER)
            integers.append(value)
        elif kind is float:
            key.append(value.hex())
        elif kind is tuple:
            key.append(len(value))
            for item in value:
                visit(item, varies)
        elif kind is Expr:
            key.append(value.terms)
            integers.append(value.const)
        elif kind is Predicate:
            key.append(tuple(tuple((c.expr.terms, c.is_equality) for c in clause) for clause in value.clauses))
            integers.extend(constraint.expr.const for constraint in value.constraints())
        elif kind is Tensor:
            tensors.append(value)
        else:
            key.append(value)

    for name, varies in _fields(type(statement)):
        visit(getattr(statement, name), varies)
    for name, value in getattr(statement, "hints", ()):
        words, numbers = split_text(value) if name == "name" else (value, ())
        key.append((name, words))
        integers.extend(numbers)
    return key, integers, tensors


def join(template: Statement, integers: Iterator[Expr], tile: Callable[[], tuple[Tensor, Expr | None]]) -> Statement:
    """The inverse of `split`. `tile` gives each tensor in turn, with its position if it is in a list."""

    def visit(value: Any, varies: bool) -> Any:
        kind = type(value)
        if kind is Access:
            index = (Expr(0, value.index[0].terms) + next(integers),)
            tensor, position = tile()
            dims = value.dims if position is None else (tensor.shape[0], *value.dims)
            indirect = tuple((len(dims) - 1, visit(indices, False)) for _, indices in value.indirect)
            return value._replace(
                tensor=tensor, dims=dims, index=index if position is None else (position, *index), indirect=indirect
            )
        if kind is int and varies:
            return simplest(next(integers))
        if kind is tuple:
            return tuple(visit(item, varies) for item in value)
        if kind is Expr:
            return Expr(0, value.terms) + next(integers)
        if kind is Predicate:
            return value.map(lambda c: Predicate.of(Expr(0, c.expr.terms) + next(integers), c.is_equality))
        return tile()[0] if kind is Tensor else value

    def hint(name: str, value: Any) -> Any:
        if name != "name":
            return value
        words = split_text(value)[0]
        return join_text(words, [simplest(next(integers)) for _ in words[1:]])

    statement = copy.copy(template)
    for name, varies in _fields(type(template)):
        setattr(statement, name, visit(getattr(template, name), varies))
    if isinstance(statement, Instruction):
        statement.hints = tuple((name, hint(name, value)) for name, value in statement.hints)
    return statement
