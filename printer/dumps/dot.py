"""The dataflow graph in Graphviz's language."""

from __future__ import annotations

import itertools
import textwrap
from collections import defaultdict
from collections.abc import Iterator

from penguin_ir import Block, If, Instruction, Memory, Region, Statement
from penguin_ir.analysis.dependence import Edge
from penguin_ir.analysis.effects import Kind
from penguin_ir.cost.engines import engine_of
from penguin_ir.enums import Engine
from printer.dumps.graph import Graph, is_declaration, written_by
from printer.dumps.wording import Wording, one_line

_ENGINE_FILLS = {
    Engine.dma: "#cfe3fb",
    Engine.tensor: "#fbd5c0",
    Engine.vector: "#cdeed3",
    Engine.scalar: "#e6d7fa",
    Engine.gpsimd: "#f8ecb0",
    Engine.sync: "#dfe3e8",
}
_MEMORY_COLORS = {
    Memory.shared_hbm: "#1f6fd0",
    Memory.private_hbm: "#1f6fd0",
    Memory.sbuf: "#4b5563",
    Memory.psum: "#d1500f",
    Memory.register: "#9333ea",
}
_HEADER_WIDTH = 48
_LONGEST_TOOLTIP = 1000  # Graphviz refuses a very long string, such as a table of addresses.
# A larger graph is laid out in program order, and an edge over more than `_FAR` nodes is written in its sink's label.
_MOST_FREE_NODES, _FAR, _MOST_NAMED = 120, 12, 4


def to_dot(graph: Graph) -> str:
    """Only the edges along which values pass: the others would triple the lines, and hide these."""
    wording = Wording(graph)
    edges = [edge for edge in graph.edges if edge.kind.carries_values]
    connected = {statement for edge in edges for statement in (edge.source, edge.sink)}
    # A loop that reads a tile needs a node for the edge to end at.
    drawn = (s for s in graph.statements if s in connected or not (s.blocks or is_declaration(s)))
    nodes = {statement: position for position, statement in enumerate(drawn)}
    is_large = len(nodes) > _MOST_FREE_NODES
    near: list[Edge] = []
    far: dict[Statement, list[Edge]] = defaultdict(list)
    for edge in edges:
        (far[edge.sink] if is_large and abs(nodes[edge.sink] - nodes[edge.source]) > _FAR else near).append(edge)

    def cluster(name: str, header: str, owner: Statement, inside: list[str]) -> Iterator[str]:
        style = "rounded,dashed" if isinstance(owner, If | Region) else "rounded,filled"
        yield f"subgraph cluster_{name} {{"
        label = _quoted(*textwrap.wrap(header, _HEADER_WIDTH))
        yield f'  graph [label={label}, style="{style}", color="#94a3b8", fillcolor="#64748b12", fontsize=11];'
        yield from (f"  {line}" for line in inside)
        yield "}"

    def lines(block: Block) -> Iterator[str]:
        for statement in graph.within(block):
            own = [_node(wording, statement, far[statement])] if statement in nodes else []
            if not statement.blocks:
                yield from own
            for position, nested in enumerate(statement.blocks):
                if inside := own + list(lines(nested)):
                    header = "else, of " * position + wording.title(statement)
                    yield from cluster(f"{graph.ids[statement]}_{position}", header, statement, inside)

    body = [
        f'graph [label={_quoted(wording.heading())}, labelloc=t, labeljust=l, fontname="Helvetica", '
        "nodesep=0.2, ranksep=0.3, newrank=true];",
        'node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=10, margin="0.1,0.04", height=0.3];',
        "edge [arrowsize=0.6];",
        *lines(graph.body),
        *dict.fromkeys(_edge(graph, edge) for edge in near),
        *(_program_order(graph, list(nodes)) if is_large else ()),
        _legend(graph),
    ]
    return "\n".join([f"digraph {_quoted(graph.function.name)} {{", *(f"  {line}" for line in body), "}", ""])


def _program_order(graph: Graph, nodes: list[Statement]) -> Iterator[str]:
    """Unseen edges that put each node below the one before. Left alone, Graphviz sets unrelated work side by side."""
    for earlier, later in itertools.pairwise(nodes):
        yield f"n{graph.ids[earlier]} -> n{graph.ids[later]} [style=invis];"


def _node(wording: Wording, statement: Statement, far: list[Edge]) -> str:
    graph = wording.graph
    is_instruction = isinstance(statement, Instruction)
    tiles = statement.written() if isinstance(statement, Instruction) else written_by(statement)
    rows = [f"{graph.ids[statement]}: {wording.title(statement)}"]
    rows += [wording.subject(statement) + "".join(f" {tile.dtype}{list(tile.shape)}" for tile in tiles[:1])]
    sources: dict[str, dict[int, None]] = defaultdict(dict)
    for edge in far:
        sources[graph.name(edge.tensor)][graph.ids[edge.source]] = None
    for name, ids in sources.items():
        listed = ["…"] * (len(ids) > _MOST_NAMED) + [str(number) for number in ids][-_MOST_NAMED:]
        rows.append(f"{name} from {', '.join(listed)}")
    fill = _ENGINE_FILLS.get(engine_of(statement), "white") if isinstance(statement, Instruction) else "white"
    color = next((_MEMORY_COLORS[tensor.memory] for tensor in written_by(statement)), "black")
    tooltip = _quoted(
        wording.statement(statement)[:_LONGEST_TOOLTIP], *[str(statement.source)] * bool(statement.source)
    )
    style = "" if is_instruction else ", style=filled"
    label = _quoted(*filter(None, rows))
    return f'n{graph.ids[statement]} [label={label}, fillcolor="{fill}", color="{color}", tooltip={tooltip}{style}];'


def _edge(graph: Graph, edge: Edge) -> str:
    attributes = [f'color="{_MEMORY_COLORS[edge.tensor.memory]}"', f"tooltip={_quoted(graph.name(edge.tensor))}"]
    attributes += ["penwidth=2"] * (edge.kind is Kind.accumulator)
    attributes += ["style=dashed"] * (edge.carrier is not None)
    source, sink = graph.ids[edge.source], graph.ids[edge.sink]
    if source > sink:  # Written forwards and drawn backwards, so that ranks follow the program.
        source, sink = sink, source
        attributes.append("dir=back")
    return f"n{source} -> n{sink} [{', '.join(attributes)}];"


def _legend(graph: Graph) -> str:
    engines = {engine_of(statement) for statement in graph.statements if isinstance(statement, Instruction)}
    rows = [f'<td bgcolor="{fill}">{engine.name}</td>' for engine, fill in _ENGINE_FILLS.items() if engine in engines]
    memories = {"HBM": Memory.shared_hbm, "SBUF": Memory.sbuf, "PSUM": Memory.psum, "registers": Memory.register}
    rows += [f'<td><font color="{_MEMORY_COLORS[memory]}">— {name}</font></td>' for name, memory in memories.items()]
    rows += ["<td>dashed: from an earlier iteration</td>", "<td>thick: accumulates</td>"]
    table = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'legend [shape=plain, style="", label=<<table border="0" cellspacing="1">{table}</table>>];'


def _quoted(*lines: str) -> str:
    """Graphviz gives a meaning to backslashes and to HTML entities, even in plain labels."""
    escaped = (one_line(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped) + '"'
