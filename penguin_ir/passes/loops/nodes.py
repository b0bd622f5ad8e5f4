"""The tree that folding builds. A node is a shape of code, and an item is a node with its integers."""

from __future__ import annotations

import functools
import itertools
import operator
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from penguin_ir.affine import Expr
from penguin_ir.affine.expr import Term
from penguin_ir.function import Statement
from penguin_ir.tensor import Tensor

# Digests are linear in the integers, so three of them tell whether all the integers advance evenly.
MODULUS = 2**61 - 1
_WEIGHT_COUNT = 256
_WEIGHTS = random.Random(0).sample(range(MODULUS), _WEIGHT_COUNT)

Floats = tuple[str, ...]


@dataclass(eq=False)
class Family:
    """Tensors that are alike and were first used alike. Each core numbers its own, from 0.

    A pinned family is one tensor that keeps its identity, such as a parameter or a result.
    """

    pinned: Tensor | None = None
    device_depth: int = 0  # How many device loops its members were allocated inside.
    members: dict[int, list[Tensor]] = field(default_factory=lambda: defaultdict(list))


@dataclass(eq=False, slots=True)
class Node:
    """Equal nodes are one object. The integers are the statement's own, then each child's in turn."""

    serial: int
    is_tile: tuple[bool, ...]  # For each integer: whether it numbers a tile. Those come first in a statement.
    length: int  # In statements of the flat trace.
    statement: Statement | None = None
    families: tuple[Family, ...] = ()
    floats: Floats = ()
    children: tuple[Node, ...] = ()
    slopes: tuple[int, ...] = ()  # For a loop: how far each integer advances in one iteration.
    trips: int = 0
    shifts: tuple[tuple[Term, ...], ...] = ()  # For a wrapper: what enclosing loops add to each integer.


class Item(NamedTuple):
    node: Node
    integers: tuple[int, ...]
    digest: int
    position: int  # Where it starts in the flat trace.


def item(node: Node, integers: tuple[int, ...], position: int) -> Item:
    digest = sum(map(operator.mul, integers, _WEIGHTS))
    if len(integers) > _WEIGHT_COUNT:
        for start in range(_WEIGHT_COUNT, len(integers), _WEIGHT_COUNT):
            digest = digest * _WEIGHTS[-1] + sum(map(operator.mul, integers[start : start + _WEIGHT_COUNT], _WEIGHTS))
    return tuple.__new__(Item, (node, integers, digest % MODULUS, position))  # Half the time of `Item(...)`.


@functools.cache
def _flags(tiles: int, others: int) -> tuple[bool, ...]:
    return (True,) * tiles + (False,) * others


class Nodes:
    """Makes nodes, and gives the same one again for the same key."""

    def __init__(self) -> None:
        self.known: dict[Any, Node] = {}
        self._serials = itertools.count()

    def _intern(self, key: Any, is_tile: tuple[bool, ...], length: int, **fields: Any) -> Node:
        if key not in self.known:
            self.known[key] = Node(next(self._serials), is_tile, length, **fields)
        return self.known[key]

    def leaf(self, statement: Statement, families: tuple[Family, ...], floats: Floats, integers: int) -> Node:
        """A new node for an instruction. Its template sees to it that there is only one."""
        is_tile = _flags(len(families), integers - len(families))
        return Node(next(self._serials), is_tile, 1, statement, families, floats)

    def statement(
        self, key: Any, statement: Statement, families: tuple[Family, ...], integers: int, body: Sequence[Item]
    ) -> Node:
        children = tuple(child.node for child in body)
        is_tile = _flags(len(families), integers) + tuple(flag for child in children for flag in child.is_tile)
        length = 1 + sum(child.length for child in children)
        return self._intern(
            (key, families, children), is_tile, length, statement=statement, families=families, children=children
        )

    def loop(self, first: Sequence[Item], second: Sequence[Item], trips: int) -> Item:
        """A loop, from its first two iterations."""
        children = tuple(child.node for child in first)
        start, then = (tuple(value for child in body for value in child.integers) for body in (first, second))
        slopes = tuple(map(operator.sub, then, start))
        node = self.known.get((children, slopes, trips))
        if node is None:
            is_tile = tuple(flag for child in children for flag in child.is_tile)
            length = trips * sum(child.length for child in children)
            node = self._intern(
                (children, slopes, trips), is_tile, length, children=children, slopes=slopes, trips=trips
            )
        return item(node, start, first[0].position)

    def shifted(self, node: Node, values: Sequence[Expr], position: int) -> Item:
        """An item whose integers depend on loop variables. It repeats only beside those that depend alike."""
        shifts = tuple(value.terms for value in values)
        if any(shifts):
            node = self._intern((node, shifts), node.is_tile, node.length, children=(node,), shifts=shifts)
        return item(node, tuple(value.const for value in values), position)

    def children(self, node: Node, values: Sequence[Expr], position: int) -> Iterator[Item]:
        """The items of a node's body, given the values of the body's integers."""
        start = 0
        for child in node.children:
            inner, own = unwrapped(child, values[start : start + len(child.is_tile)])
            yield self.shifted(inner, own, position)
            start += len(child.is_tile)
            position += child.length


def unwrapped(node: Node, values: Sequence[Expr]) -> tuple[Node, Sequence[Expr]]:
    if not node.shifts:
        return node, values
    return node.children[0], [value + Expr(0, shift) for value, shift in zip(values, node.shifts, strict=True)]
