"""How the dumps write statements and their operands. Every result is one line."""

from __future__ import annotations

import dataclasses
from enum import Enum
from typing import Any

from penguin_ir import (
    Access,
    Alloc,
    AxisType,
    DeviceFor,
    DeviceWhile,
    Dialect,
    DoWhile,
    If,
    Instruction,
    Loop,
    Region,
    Statement,
    Target,
    Tensor,
)
from penguin_ir.affine import ALWAYS, Expr, Predicate, TileAxis, Var
from penguin_ir.analysis.dependence import Argument, Return
from penguin_ir.cost.engines import engine_of, operators_of
from penguin_ir.dtypes import DType
from penguin_ir.function import Directive, Hints
from penguin_ir.tensor import Lookup, Text
from printer import literals
from printer.dumps.graph import Graph, written_by


def one_line(text: str) -> str:
    """With escapes for line breaks and other characters that do not show."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


class Wording:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.codegen = graph.listing.codegen

    def variable(self, var: Var) -> str:
        return f"a{var.position}" if isinstance(var, TileAxis) else self.codegen.name_of.get(var, var.name)

    def value(self, value: Any) -> str:
        if isinstance(value, Access):
            return f"{self.view(value)} <{value.dtype}{list(value.shape)} {value.tensor.memory.name}>"
        if isinstance(value, Expr | Predicate):
            return value.text(self.variable)
        if isinstance(value, Enum | DType | Target):
            return value.name
        if isinstance(value, str):
            return literals.string(value)
        if isinstance(value, tuple | list):
            return (literals.list_of if isinstance(value, list) else literals.tuple_of)(map(self.value, value))
        if isinstance(value, Lookup):
            return f"{self.value(value.values)}[{self.value(value.index)}]"
        if isinstance(value, Text):
            return " + ".join(self.value(p) if isinstance(p, str) else f"str({self.value(p)})" for p in value.parts)
        if isinstance(value, Directive):
            return f"{value.name}({', '.join(self.keywords(value.arguments))})"
        if dataclasses.is_dataclass(value):
            fields = tuple((field.name, getattr(value, field.name)) for field in dataclasses.fields(value))
            return f"({', '.join(self.keywords(fields))})"
        return one_line(repr(value))

    def keywords(self, pairs: Hints) -> list[str]:
        return [f"{one_line(name)}={self.value(value)}" for name, value in pairs]

    def view(self, access: Access) -> str:
        name = self.graph.name(access.tensor)
        if access.is_all_in_order:
            return name
        if self.graph.function.dialect is Dialect.nki:  # Its indices are flat, which nobody can read.
            return self.codegen.tile(access)
        parts = [self._subscript(expr, size) for expr, size in zip(access.index, access.dims, strict=True)]
        for dim, indices in access.indirect:
            parts[dim] = self.view(indices) + f" + {self.value(access.index[dim])}" * (access.index[dim] != Expr())
        reshape = f".as({access.dtype}{list(access.dims)})" if access.is_reinterpreted else ""
        return f"{name}{reshape}[{', '.join(parts)}]"

    def _subscript(self, index: Expr, size: int) -> str:
        split = index.split_tile_axes()
        if split is None or list(split[1].values()) != [1]:
            return self.value(index)
        start, (axis,) = split
        if start.terms:
            return f"{self.value(start)} +: {axis.size}"
        return ":" if (start.const, axis.size) == (0, size) else f"{start.const}:{start.const + axis.size}"

    def tensor(self, tensor: Tensor) -> str:
        return f"{self.graph.name(tensor)} <{tensor.dtype}{list(tensor.shape)} {tensor.memory.name}>"

    def fields(self, instruction: Instruction) -> dict[str, Any]:
        """Those that are not at their defaults."""
        values = ((name, getattr(instruction, name), default) for name, default in instruction.defaults.items())
        return {name: value for name, value, default in values if type(value) is not type(default) or value != default}

    def statement(self, statement: Statement) -> str:
        if isinstance(statement, Instruction):
            return self._instruction(statement)
        if isinstance(statement, Argument):
            return f"argument {self.tensor(statement.tensor)}"
        if isinstance(statement, Alloc):
            return self._allocation(statement)
        if isinstance(statement, Return):
            return f"return {', '.join(map(self.value, statement.tiles))}".rstrip()
        return self._header(statement)

    def _instruction(self, instruction: Instruction) -> str:
        fields = self.fields(instruction)
        written = [(o.name, fields.pop(o.name)) for o in instruction.outputs if o.name in fields]
        targets = ", ".join(
            self.value(value) if name == "dst" else f"{name}={self.value(value)}" for name, value in written
        )
        mask = (("mask", instruction.mask),) * (instruction.mask != ALWAYS)
        arguments = ", ".join(self.keywords((*fields.items(), *mask, *instruction.hints)))
        call = f"{type(instruction).__name__}({arguments}) @{engine_of(instruction).name}"
        return f"{targets} = {call}" if targets else call

    def _allocation(self, alloc: Alloc) -> str:
        tensor = alloc.tensor
        given = {"par_dim": tensor.par_dim, "name": tensor.label, "at": tensor.placement}
        pairs: list[tuple[str, Any]] = [(name, value) for name, value in given.items() if value]
        pairs += [("fill", alloc.fill)] * (alloc.fill is not None)
        keyword = "alloc" if tensor.constant is None else "constant"
        return " ".join([keyword, self.tensor(tensor), *self.keywords((*pairs, *alloc.hints))])

    def _header(self, statement: Statement) -> str:
        def bounds(*values: Any, step: int) -> str:
            shown = [self.view(v) if isinstance(v, Access) else self.value(v) for v in values]
            shown += [str(step)] * (step != 1)
            return f"range({', '.join(shown[shown[0] == '0' and step == 1 :])})"

        if isinstance(statement, Loop):
            axis = statement.axis
            is_declared = self.graph.function.dialect is Dialect.beta1 and axis.type is not AxisType.Default
            kind = [axis.type.name.lower()] * is_declared
            header = f"for {self.variable(axis.var)} in {bounds(axis.start, axis.stop, step=axis.step)}"
            return " ".join([header, *kind, *self.keywords(statement.hints)])
        if isinstance(statement, DeviceFor):
            counted = bounds(statement.start, statement.stop, step=statement.step)
            return f"for {self.graph.name(statement.register)} in {counted} on device"
        if isinstance(statement, DeviceWhile):
            register = self.graph.name(statement.register)
            return f"while {register} = {self.view(statement.first)}, then {self.view(statement.next)}"
        if isinstance(statement, DoWhile) and statement.condition is not None:
            return f"repeat while {self.view(statement.condition)}"
        if isinstance(statement, If):
            return f"if {self.value(statement.condition)}"
        assert isinstance(statement, Region)
        return f"with {self.value(statement.directive)}"

    def title(self, statement: Statement) -> str:
        """A word or two for a node, or the header of a statement that holds others."""
        if isinstance(statement, Instruction):
            return " ".join([statement.mnemonic, *(op.name for op in operators_of(statement))])
        if isinstance(statement, Alloc):
            if statement.tensor.constant is not None:
                return "constant"
            return "alloc" if statement.fill is None else f"fill {statement.fill:.6g}"
        return self._header(statement) if statement.blocks else type(statement).__name__.lower()

    def subject(self, statement: Statement) -> str:
        """The names of what a node gives a value to, or returns."""
        tensors = [tile.tensor for tile in statement.tiles] if isinstance(statement, Return) else written_by(statement)
        return "" if statement.blocks else ", ".join(dict.fromkeys(map(self.graph.name, tensors)))

    def heading(self) -> str:
        function = self.graph.function
        sizes = ", ".join(f"{self.variable(axis.var)} < {axis.size}" for axis in function.grid if axis.size > 1)
        parts = [function.dialect.name, function.target.name, *[f"grid {sizes}"] * bool(sizes)]
        parts += map(self.value, function.directives)
        parts += [f"focus {self.graph.focus}"] * (self.graph.focus is not None)
        return one_line(f"{function.name} ({'; '.join(parts)})")
