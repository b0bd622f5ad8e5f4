"""A core's statements as they are traced, kept as items so that a million of them stay small."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from penguin_ir.access import Access
from penguin_ir.diagnostics import Source
from penguin_ir.function import DeviceLoop, Statement
from penguin_ir.instructions import Instruction
from penguin_ir.passes.loops.nodes import Family, Floats, Item, Node, Nodes, item
from penguin_ir.passes.loops.templates import split, split_text
from penguin_ir.tensor import Tensor


@dataclass(eq=False, repr=False)
class Return(Statement):
    """Ends a flat trace, so that what the kernel returns counts as used."""

    tiles: tuple[Access, ...]

    def accesses(self) -> Iterator[Access]:
        return iter(self.tiles)


@dataclass(eq=False, slots=True)
class Template:
    """Instructions that differ only in their tensors and numbers: the first of them, and their nodes."""

    instruction: Instruction
    nodes: dict[tuple[Any, ...], Node]


class Stencil(NamedTuple):
    """An instruction without its tensors, their offsets and its floats."""

    template: Template
    integers: list[int]
    accumulate: bool | None


class Templates:
    """What the cores of one launch share, so that the same code on each gives the same nodes."""

    def __init__(self, as_written: bool = False) -> None:
        self.as_written = as_written  # Whether different lines, and different variables, never fold together.
        self.nodes = Nodes()
        self.known: dict[tuple[Any, ...], Template] = {}
        self.families: dict[Any, Family] = {}

    def pin(self, key: Any, tensor: Tensor) -> Family:
        return self.families.setdefault(key, Family(pinned=tensor))


class Tile:
    """Where a tensor is first and last used, and its number in its family."""

    __slots__ = ("family", "first", "last", "number")

    def __init__(self, family: Family, number: int, first: int) -> None:
        self.family = family
        self.number = number
        self.first = self.last = first


class FlatTrace:
    """Takes one core's statements in order. Allocations are not among them: use decides where they go."""

    def __init__(self, templates: Templates, core: int, check: Callable[[Instruction], None]) -> None:
        self.templates = templates
        self.core = core
        self.check = check  # Not called again where only tensors, offsets and names differ.
        self.sources: list[Source | None] = []
        self.tiles: dict[Tensor, Tile] = {}
        self.device_depths: dict[Tensor, int] = {}
        self._blocks: list[list[Item]] = [[]]
        self._starts: list[int] = []
        self._device_loops = 0
        self._group_lengths: dict[tuple[Tensor, int], int] = {}

    @property
    def items(self) -> list[Item]:
        return self._blocks[0]

    def pin(self, key: Any, tensor: Tensor) -> Tensor:
        """Makes a tensor the one that every core knows by this key, and gives that one."""
        family = self.templates.pin(key, tensor)
        assert family.pinned is not None
        self.tiles[family.pinned] = self.tiles[tensor] = Tile(family, 0, 0)
        return family.pinned

    def add(self, instruction: Instruction) -> Stencil:
        """Gives what it takes to `repeat` the instruction."""
        accumulate = vars(instruction).get("accumulate")
        if accumulate is not None:
            vars(instruction)["accumulate"] = True  # The template leaves it to the last integer.
        parts, tensors, offsets, integers, floats = split(instruction)
        key = tuple(parts)
        template = self.templates.known.get(key)
        if template is None or floats or (integers and instruction.affine_fields):
            self.check(instruction)
        if template is None:
            template = self.templates.known[key] = Template(instruction, {})
        stencil = Stencil(template, integers, accumulate)
        self.repeat(stencil, tensors, offsets, tuple(floats), instruction.source)
        return stencil

    def repeat(
        self, stencil: Stencil, tensors: list[Tensor], offsets: list[int], floats: Floats, source: Source | None
    ) -> None:
        """Adds an instruction again, with other tensors, offsets or floats."""
        template, integers, accumulate = stencil
        position = len(self.sources)
        self.sources.append(source)
        families, values = self._numbered(tensors, template, position)
        values += offsets
        values += integers
        if accumulate is not None:
            # "Earlier matmuls in this group" advances evenly, where the flag does not. `dst` is the first tile.
            place = tensors[0], offsets[0]
            count = self._group_lengths[place] = self._group_lengths.get(place, 0) + 1 if accumulate else 0
            values.append(count)
        key = families, floats, self.templates.as_written and source and (id(source.code), source.line)
        node = template.nodes.get(key)
        if node is None:
            node = self.templates.nodes.leaf(template.instruction, families, floats, len(values))
            template.nodes[key] = node
        self._blocks[-1].append(item(node, tuple(values), position))

    def open(self, statement: Statement) -> None:
        self._starts.append(len(self.sources))
        self.sources.append(statement.source)
        self._blocks.append([])
        if isinstance(statement, DeviceLoop):
            self._device_loops += 1
            self.pin(("loop register", self._device_loops), statement.register)

    def close(self, statement: Statement) -> None:
        """Ends the innermost open statement. A device loop's register is pinned, so the loop never repeats."""
        body = self._blocks.pop()
        key, tensors, offsets, integers, _ = split(statement)
        families, numbers = self._numbered(tensors, type(statement), len(self.sources))
        node = self.templates.nodes.statement(tuple(key), statement, families, len(offsets) + len(integers), body)
        values = (*numbers, *offsets, *integers, *(value for child in body for value in child.integers))
        self._blocks[-1].append(item(node, values, self._starts.pop()))

    def finish(self, returned: list[Access]) -> None:
        statement = Return(tuple(returned))
        self.open(statement)
        self.close(statement)

    def _numbered(self, tensors: list[Tensor], role: Any, position: int) -> tuple[tuple[Family, ...], list[int]]:
        families: list[Family] = []
        numbers = []
        for tensor in tensors:
            tile = self.tiles.get(tensor) or self._first_use(tensor, role, len(families), position)
            tile.last = position
            families.append(tile.family)
            numbers.append(tile.number)
        return tuple(families), numbers

    def _first_use(self, tensor: Tensor, role: Any, slot: int, position: int) -> Tile:
        depth = self.device_depths.get(tensor, 0)
        words = tensor.label and split_text(tensor.label)[0]
        name = self.templates.as_written and tensor.name
        key = role, slot, tensor.shape, tensor.dtype, words, tensor.placement is None, depth, name
        family = self.templates.families.get(key) or self.templates.families.setdefault(key, Family(None, depth))
        members = family.members[self.core]
        tile = self.tiles[tensor] = Tile(family, len(members), position)
        members.append(tensor)
        return tile
