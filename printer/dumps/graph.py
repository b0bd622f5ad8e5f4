"""What every format shows: numbered statements, their tensors, and the edges between them."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator

from penguin_ir import Alloc, Block, DeviceLoop, Function, Instruction, KernelError, Statement, Tensor, walk
from penguin_ir.analysis.dependence import Argument, Dependences, Edge, dependences
from printer.dumps.listing import Listing


class Graph:
    """Statements keep their numbers whatever the focus. Nothing is analysed until it is asked for."""

    def __init__(self, function: Function, focus: str | None = None) -> None:
        self.function, self.focus = function, focus
        self.listing = Listing(function)

    @functools.cached_property
    def _dependences(self) -> Dependences:
        return dependences(self.function)

    @property
    def body(self) -> Block:
        return self._dependences.body

    @functools.cached_property
    def ids(self) -> dict[Statement, int]:
        return {statement: number for number, statement in enumerate(walk(self.body))}

    @functools.cached_property
    def parents(self) -> dict[Statement, Statement]:
        return {child: parent for parent in self.ids for block in parent.blocks for child in block}

    @functools.cached_property
    def shown(self) -> set[Statement]:
        return set(self.ids) if self.focus is None else self._needed_for(self.focus, self._dependences.edges)

    @functools.cached_property
    def edges(self) -> list[Edge]:
        return [edge for edge in self._dependences.edges if edge.source in self.shown and edge.sink in self.shown]

    @functools.cached_property
    def statements(self) -> list[Statement]:
        return [statement for statement in self.ids if statement in self.shown]

    def within(self, block: Block) -> list[Statement]:
        return [statement for statement in block if statement in self.shown]

    def name(self, tensor: Tensor) -> str:
        """As the printed kernel has it: a helper function's variable names many tensors."""
        return self.listing.codegen.name_of.get(tensor, tensor.name)

    def _needed_for(self, name: str, edges: list[Edge]) -> set[Statement]:
        pending = [s for s in self.ids if any(name in (t.name, self.name(t)) for t in written_by(s))]
        if not pending:
            names = dict.fromkeys(tensor.name for statement in self.ids for tensor in written_by(statement))
            problem = f"`{self.function.name}` gives a value to no tensor named `{name}`"
            raise KernelError("unknown-tensor", problem, f"focus on one of {', '.join(names)}")
        sources = defaultdict(list)
        for edge in edges:
            if edge.kind.carries_values:
                sources[edge.sink].append(edge.source)
        needed: set[Statement] = set()
        while pending:
            if (statement := pending.pop()) not in needed:
                needed.add(statement)
                pending += sources[statement]
                if statement in self.parents:  # A loop may read its bounds from a tile.
                    pending.append(self.parents[statement])
        used = {tensor for statement in needed for tensor in touched_by(statement)}
        return needed | {s for s in self.ids if isinstance(s, Alloc) and s.tensor in used}


def written_by(statement: Statement) -> list[Tensor]:
    if isinstance(statement, Instruction):
        return [access.tensor for access in statement.written()]
    if isinstance(statement, DeviceLoop):
        return [statement.register]
    return [statement.tensor] if isinstance(statement, Argument | Alloc) and not is_declaration(statement) else []


def touched_by(statement: Statement) -> Iterator[Tensor]:
    yield from [statement.tensor] if isinstance(statement, Alloc) else written_by(statement)
    yield from (access.tensor for access in statement.accesses())


def is_declaration(statement: Statement) -> bool:
    """Whether it only allocates. No edge touches such a statement, so the drawings leave it out."""
    return isinstance(statement, Alloc) and statement.fill is None and statement.tensor.constant is None
