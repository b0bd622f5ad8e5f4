"""Dependence edges, against a run that follows every byte."""

from collections import defaultdict

import pytest
from small_functions import Maker, bytes_of, unrolled

from penguin_ir import Access, Alloc
from penguin_ir.analysis.dependence import Edge, dependences
from penguin_ir.analysis.effects import Kind


def true_edges(function):
    edges, writer, readers = set(), {}, defaultdict(list)

    def connect(earlier, later, kind, tensor):
        (source, source_loops, then), (sink, sink_loops, now) = earlier, later
        common = (loop for loop, other in zip(source_loops, sink_loops, strict=False) if loop is other)
        carrier = next((loop for loop in common if then[loop.axis.var] != now[loop.axis.var]), None)
        if earlier is not later:
            edges.add(Edge(source, sink, kind, tensor, carrier))

    for run in unrolled(function):
        statement, _, values = run
        if isinstance(statement, Alloc):
            for byte in bytes_of(Access.whole(statement.tensor), {}):
                readers[statement.tensor, byte] = []
                writer[statement.tensor, byte] = None if statement.fill is None else run
            continue
        for access in statement.read():
            for byte in bytes_of(access, values, statement.mask):
                if earlier := writer[access.tensor, byte]:
                    connect(earlier, run, Kind.accumulator if access is statement.dst else Kind.flow, access.tensor)
                readers[access.tensor, byte].append(run)
        tensor = statement.dst.tensor
        for byte in bytes_of(statement.dst, values, statement.mask):
            for earlier in readers.pop((tensor, byte), []):
                connect(earlier, run, Kind.anti, tensor)
            if earlier := writer[tensor, byte]:
                connect(earlier, run, Kind.output, tensor)
            writer[tensor, byte] = run
    return edges


@pytest.mark.parametrize("seed", range(20))
def test_straight_code_on_aligned_tiles_has_exactly_the_true_edges(seed):
    function = Maker(seed, plain=True).function
    assert set(dependences(function).edges) == true_edges(function)


def test_no_true_edge_is_missed():
    found, true = set(), set()
    for seed in range(150):
        function = Maker(seed).function
        own, wanted = set(dependences(function).edges), true_edges(function)
        assert wanted <= own, f"seed {seed}"
        found, true = found | own, true | wanted
    assert {(edge.kind, edge.carrier is None) for edge in true} == {(k, c) for k in Kind for c in (True, False)}
    # These indices wrap and overlap far more than a real kernel's. The floor stops "everything depends on everything".
    assert len(true) > len(found) / 3
