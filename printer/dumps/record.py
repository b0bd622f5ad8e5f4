"""The dump as plain data. docs/dumps.md describes each key."""

from __future__ import annotations

import json
import math
from typing import Any

from penguin_ir import Access, Alloc, If, Instruction, Loop, Statement, Tensor
from penguin_ir.affine import ALWAYS
from penguin_ir.analysis.dependence import Argument
from penguin_ir.cost.engines import engine_of
from penguin_ir.diagnostics import short_path
from printer.dumps.graph import Graph, touched_by
from printer.dumps.wording import Wording

# Raised when a key goes or changes its meaning. New keys may come at any time.
VERSION = 1

Record = dict[str, Any]


def to_json(graph: Graph) -> str:
    """One tensor, statement or edge a line, which suits grep and diff."""

    def spread(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(f"    {json.dumps(item, allow_nan=False)}" for item in value) + "\n  ]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f'  "{key}": {spread(value)}' for key, value in record_of(graph).items()) + "\n}\n"


def record_of(graph: Graph) -> Record:
    return _Recorder(graph).record()


class _Recorder:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.wording = graph, Wording(graph)
        tensors = [tensor for statement in graph.statements for tensor in touched_by(statement)]
        tensors += (edge.tensor for edge in graph.edges)
        self.tensor_ids = {tensor: number for number, tensor in enumerate(dict.fromkeys(tensors))}
        self.in_else = {child for parent in graph.statements if isinstance(parent, If) for child in parent.orelse}

    def record(self) -> Record:
        graph, function = self.graph, self.graph.function
        return {
            "format": "penguin-ir",
            "version": VERSION,
            "name": function.name,
            "dialect": function.dialect.name,
            "target": function.target.name,
            "grid": [{"variable": self.wording.variable(axis.var), "size": axis.size} for axis in function.grid],
            "focus": graph.focus,
            "tensors": list(map(self._tensor, self.tensor_ids)),
            "statements": list(map(self._statement, graph.statements)),
            "edges": [
                {
                    "source": graph.ids[edge.source],
                    "sink": graph.ids[edge.sink],
                    "kind": edge.kind.name,
                    "tensor": self.tensor_ids[edge.tensor],
                    "carried_by": graph.ids[edge.carrier] if edge.carrier else None,
                }
                for edge in graph.edges
            ],
        }

    def _tensor(self, tensor: Tensor) -> Record:
        return {
            "id": self.tensor_ids[tensor],
            "name": tensor.name,
            "printed_name": self.graph.name(tensor),
            "shape": tensor.shape,
            "dtype": tensor.dtype.name,
            "memory": tensor.memory.name,
            "label": self._value(tensor.label),
        }

    def _statement(self, statement: Statement) -> Record:
        graph = self.graph
        stack = statement.source.stack() if statement.source else ()
        record: Record = {
            "id": graph.ids[statement],
            "kind": "Instruction" if isinstance(statement, Instruction) else type(statement).__name__,
            "parent": graph.ids[graph.parents[statement]] if statement in graph.parents else None,
            "in_else": statement in self.in_else,
            "text": self.wording.statement(statement),
            "tensors": [self.tensor_ids[tensor] for tensor in dict.fromkeys(touched_by(statement))],
            "source": [{"file": short_path(s.file), "line": s.line, "function": s.code.co_name} for s in stack],
            "printed_lines": graph.listing.lines.get(statement, []),
        }
        return record | self._particulars(statement)

    def _particulars(self, statement: Statement) -> Record:
        if isinstance(statement, Instruction):
            return {
                "op": type(statement).__name__,
                "mnemonic": statement.mnemonic,
                "engine": engine_of(statement).name,
                "fields": {name: self._value(getattr(statement, name)) for name in statement.defaults},
                "writes": [operand.name for operand in statement.outputs if getattr(statement, operand.name)],
                "mask": None if statement.mask == ALWAYS else self.wording.value(statement.mask),
            }
        if isinstance(statement, Loop):
            axis = statement.axis
            return {"variable": self.wording.variable(axis.var), "axis_type": axis.type.name, "trips": axis.trip_count}
        if isinstance(statement, If):
            return {"condition": self.wording.value(statement.condition)}
        return {"tensor": self.tensor_ids[statement.tensor]} if isinstance(statement, Alloc | Argument) else {}

    def _value(self, value: Any) -> Any:
        if isinstance(value, Access):
            return {
                "tensor": self.tensor_ids[value.tensor],
                "dtype": value.dtype.name,
                "shape": value.shape,
                "dims": value.dims,
                "index": list(map(self.wording.value, value.index)),
                "indirect": [
                    {"dim": dim, "stride": value.indirect_stride or 1, "indices": self._value(indices)}
                    for dim, indices in value.indirect
                ],
            }
        if isinstance(value, tuple):
            return list(map(self._value, value))
        is_plain = value is None or isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value))
        return value if is_plain else self.wording.value(value)
