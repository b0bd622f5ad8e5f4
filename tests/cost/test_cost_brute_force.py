"""Counts, times and live memory, against a run of every iteration."""

from collections import Counter

import pytest
from small_functions import Maker, bytes_of, unrolled

from penguin_ir import Alloc, Instruction
from penguin_ir import instructions as ir
from penguin_ir.analysis.liveness import liveness
from penguin_ir.analysis.timeline import Timeline
from penguin_ir.cost.load import Loads
from penguin_ir.enums import Engine

SEEDS = range(60)
BLOCK_BYTES, PARTITION_BYTES = 64, 32


def runs_of(function):
    """Allocations, and the instructions that their masks leave something to do."""
    for statement, _, values in unrolled(function):
        if isinstance(statement, Alloc) or bytes_of(statement.dst, values, statement.mask):
            yield statement, values


@pytest.mark.parametrize("seed", SEEDS)
def test_instructions_and_dma_bytes(seed):
    function = Maker(seed, programs=2).function
    counts, moved = Counter(), Counter()
    for statement, values in runs_of(function):
        if isinstance(statement, Instruction) or statement.fill is not None:
            counts[statement] += 2 if isinstance(statement, Alloc) else 1  # A fill is a memset of each block.
        if isinstance(statement, ir.DMACopyOp):
            moved[statement] += max(len(bytes_of(tile, values, statement.mask)) for tile in statement.accesses())
    loads = Loads(function).of
    assert {statement: load.instructions for statement, load in loads.items()} == counts
    assert Counter({statement: load.work[Engine.dma] for statement, load in loads.items()}) == moved


@pytest.mark.parametrize("seed", SEEDS)
def test_the_timeline_is_the_order_of_the_run(seed):
    function = Maker(seed, programs=2).function
    timeline = Timeline(function)
    times = sorted(time for s in timeline.sites if isinstance(s.statement, Instruction) for time in s.times().tolist())
    found = [(timeline.site_at(time).statement, timeline.site_at(time).point(time)) for time in times]
    assert found == [run for run in runs_of(function) if isinstance(run[0], Instruction)]


@pytest.mark.parametrize("seed", SEEDS)
def test_live_memory_at_every_instruction(seed):
    function = Maker(seed, programs=2).function
    current, lives, count = {}, [], 0
    for statement, values in runs_of(function):
        if isinstance(statement, Alloc):
            current = {tile: life for tile, life in current.items() if tile[0] is not statement.tensor}
            continue
        is_read = any(access.tensor is statement.dst.tensor for access in statement.read())
        for access in statement.accesses():
            touched = bytes_of(access, values)
            tile = access.tensor, min(touched) // BLOCK_BYTES
            is_replaced = access is statement.dst and len(touched) == BLOCK_BYTES and not is_read
            if tile not in current or (is_replaced and statement.mask.decided() is True):
                lives.append([])
                current[tile] = lives[-1]
            current[tile].append(count)
        count += 1
    expected = [PARTITION_BYTES * sum(life[0] <= at <= life[-1] for life in lives) for at in range(count)]

    found = liveness(function)
    sites = [site for site in found.timeline.sites if isinstance(site.statement, Instruction)]
    assert found.sbuf.profile[sorted(time for site in sites for time in site.times().tolist())].tolist() == expected
    peak = found.sbuf.peak
    assert peak.amount == max(expected, default=0) == sum(holder.amount for holder in peak.holders)
    assert found.sbuf.peak_during(site.statement for site in sites) == peak
