"""Penguin IR, one statement a line."""

from __future__ import annotations

from collections.abc import Iterator

from penguin_ir import Block
from printer.dumps.graph import Graph
from printer.dumps.wording import Wording, one_line


def to_text(graph: Graph) -> str:
    wording = Wording(graph)
    width = len(str(len(graph.ids) - 1))

    def lines(block: Block, indent: str) -> Iterator[str]:
        for statement in graph.within(block):
            colon = ":" if statement.blocks else ""
            place = f"  # {one_line(str(statement.source))}" if statement.source else ""
            yield f"{graph.ids[statement]:>{width}}{indent}{wording.statement(statement)}{colon}{place}"
            for position, nested in enumerate(statement.blocks):
                if position and graph.within(nested):
                    yield f"{'':{width}}{indent}else:"
                yield from lines(nested, indent + "  ")

    return "\n".join([f"function {wording.heading()}", *lines(graph.body, "  "), ""])
