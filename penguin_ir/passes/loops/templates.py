"""An instruction as a template that can repeat, plus the integers and tensors that fill it in."""

from __future__ import annotations

import dataclasses
import functools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from penguin_ir.access import Access
from penguin_ir.affine import Expr, Predicate
from penguin_ir.function import Statement
from penguin_ir.instructions import Instruction
from penguin_ir.tensor import Integer, Tensor, Text

# Whole numbers only: "007" would not print back as it was.
_NUMBER = re.compile(r"(?<![0-9])(0|[1-9][0-9]{0,8})(?![0-9])")
_COMPOUND = frozenset({Access, float, int, tuple, Expr, Predicate, Tensor})


@functools.lru_cache(maxsize=4096)
def split_text(text: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The pieces between a name's numbers, and the numbers."""
    pieces = _NUMBER.split(text)
    return tuple(pieces[::2]), tuple(map(int, pieces[1::2]))


def text_parts(text: str | Text) -> tuple[tuple[str, ...], tuple[Integer, ...]]:
    """As `split_text`, for a name whose numbers may already vary."""
    words: list[str] = []
    numbers: list[Integer] = []
    for part in text.parts if isinstance(text, Text) else [text]:
        own_words, own_numbers = split_text(part) if isinstance(part, str) else ((), (part,))
        words += own_words
        numbers += own_numbers
    return tuple(words), tuple(numbers)


def join_text(words: tuple[str, ...], numbers: Sequence[Integer]) -> str | Text:
    parts: list[str | Integer] = [words[0]]
    for number, word in zip(numbers, words[1:], strict=True):
        if isinstance(number, int):
            parts[-1] = f"{parts[-1]}{number}{word}"
        else:
            parts += [number, word]
    return Text(tuple(parts)) if parts[1:] else str(parts[0])


def simplest(expr: Expr) -> int | Expr:
    return expr if expr.terms else expr.const


class Parts(NamedTuple):
    """The key is equal for statements that differ only in the other parts."""

    key: list[Any]
    tensors: list[Tensor]
    offsets: list[int]  # One for each of the tensors.
    integers: list[int]
    floats: list[str]  # In hexadecimal, so that equal means the same bits. These never vary within a loop.


_FIELDS: dict[type[Statement], dict[str, bool]] = {}


def _fields(kind: type[Statement]) -> dict[str, bool]:
    """The fields that a template covers, and whether the integers in each may vary."""
    if kind not in _FIELDS:
        varying = kind.affine_fields if issubclass(kind, Instruction) else ()
        names = (field.name for field in dataclasses.fields(kind))
        left_out = ("source", "mask", "hints", *kind.block_names)
        _FIELDS[kind] = {name: name in varying for name in names if name not in left_out}
    return _FIELDS[kind]


def split(statement: Statement) -> Parts:
    key: list[Any] = [type(statement)]
    parts = Parts(key, [], [], [], [])
    fields = vars(statement)
    for name, varies in _fields(type(statement)).items():
        if type(value := fields[name]) in _COMPOUND:
            _take_apart(value, varies, parts)
        else:
            key.append(value)
    for name, value in fields.get("hints", ()):
        words, numbers = split_text(value)
        key.append((name, words))
        parts.integers.extend(numbers)
    return parts


def _take_apart(value: Any, varies: bool, parts: Parts) -> None:
    kind = type(value)
    key, tensors, offsets, integers, floats = parts
    if kind is Access:
        tensor, dtype, dims, (index,), shape, indirect, stride = value
        key += index.terms, shape, dtype, dims, stride, tensor.memory
        tensors.append(tensor)
        offsets.append(index.const)
        for _, indices in indirect:
            _take_apart(indices, False, parts)
    elif kind is float:
        key.append(float)
        floats.append(value.hex())
    elif kind is int and varies:
        key.append(int)
        integers.append(value)
    elif kind is tuple:
        key.append(len(value))
        for item in value:
            _take_apart(item, varies, parts)
    elif kind is Expr:
        key.append(value.terms)
        integers.append(value.const)
    elif kind is Predicate:
        key.append(tuple(tuple((c.expr.terms, c.is_equality) for c in clause) for clause in value.clauses))
        integers.extend(constraint.expr.const for constraint in value.constraints())
    elif kind is Tensor:
        tensors.append(value)
        offsets.append(0)
    else:
        key.append(value)


class Filling(NamedTuple):
    """What goes into a template, in order. A tile is a tensor, its position if that is a list, and an offset."""

    tiles: Iterator[tuple[Any, Expr | None, Expr]]
    integers: Iterator[Expr]
    floats: Iterator[str]


def join(template: Statement, filling: Filling) -> dict[str, Any]:
    """The inverse of `split`, as fields."""
    fields = vars(template).copy()
    for name, varies in _fields(type(template)).items():
        if type(fields[name]) in _COMPOUND:
            fields[name] = _filled(fields[name], varies, filling)
    if hints := fields.get("hints"):
        fields["hints"] = tuple((name, _named(value, filling)) for name, value in hints)
    return fields


def _filled(value: Any, varies: bool, filling: Filling) -> Any:
    kind = type(value)
    tiles, integers, floats = filling
    if kind is Access:
        tensor, position, offset = next(tiles)
        _, dtype, dims, (steps,), shape, indirect, stride = value
        if (
            position is None
            and tensor is value.tensor
            and not (offset.terms or indirect)
            and offset.const == steps.const
        ):
            return value
        index: tuple[Expr, ...] = (Expr(0, steps.terms) + offset,)
        if position is not None:
            dims, index = (tensor.shape[0], *dims), (position, *index)
        indirect = tuple((len(dims) - 1, _filled(indices, False, filling)) for _, indices in indirect)
        return Access(tensor, dtype, dims, index, shape, indirect, stride)
    if kind is float:
        return float.fromhex(next(floats))
    if kind is int and varies:
        return simplest(next(integers))
    if kind is tuple:
        return tuple(_filled(item, varies, filling) for item in value)
    if kind is Expr:
        return Expr(0, value.terms) + next(integers)
    if kind is Predicate:
        return value.map(lambda c: Predicate.of(Expr(0, c.expr.terms) + next(integers), c.is_equality))
    return next(tiles)[0] if kind is Tensor else value


def _named(name: str, filling: Filling) -> str | Text:
    words = split_text(name)[0]
    return join_text(words, [simplest(next(filling.integers)) for _ in words[1:]])
