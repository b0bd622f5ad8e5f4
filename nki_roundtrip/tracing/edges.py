"""Scheduling edges between instructions, which `depends_on` adds after both have been traced."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from penguin_ir.function import Hints


class Edge(NamedTuple):
    """Instructions are given by their positions in one core's flat trace."""

    consumer: int
    producer: int
    kind: str


def edge_hints(edges: Collection[Edge]) -> dict[int, Hints]:
    """A `handle` for each instruction at the end of an edge, and on the later of the two, the edge itself.

    An edge's hint is named `after` or `before`, then its kind if it has one, and holds the other's handle.
    """
    ends = sorted({position for edge in edges for position in edge[:2]})
    handles = {position: f"op{number}" for number, position in enumerate(ends)}
    hints: dict[int, Hints] = {position: (("handle", handle),) for position, handle in handles.items()}
    for consumer, producer, kind in sorted(edges):
        name = ("after" if consumer > producer else "before") + f"_{kind}" * bool(kind)
        hints[max(consumer, producer)] += ((name, handles[min(consumer, producer)]),)
    return hints
