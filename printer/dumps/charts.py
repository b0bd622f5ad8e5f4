"""What the page's charts of engine load and memory are drawn from. They show the whole kernel, whatever the focus."""

from __future__ import annotations

import numpy as np

from penguin_ir import Alloc
from penguin_ir.analysis.liveness import Usage
from penguin_ir.cost.load import Load
from penguin_ir.cost.report import Cost
from printer.dumps.graph import Graph
from printer.dumps.record import Record

_MOST_COLUMNS = 120


def charts_of(graph: Graph) -> Record:
    cost = Cost(graph.function)
    loads: list[Record] = []
    for statement, load in cost.loads.of.items():
        loads.append({"id": graph.ids[statement], "runs": load.instructions})
        for engine, work in load.work.items():  # One, or none if there is no formula.
            loads[-1].update(engine=engine.name, work=work, time=cost.microseconds(load)[engine])
    total = Load.sum(cost.loads.of.values())
    return {
        "loads": loads,
        "engines": [{"name": e.name, "work": total.work[e], "time": t} for e, t in cost.microseconds(total).items()],
        "unpriced": total.unpriced,
        "memories": [_memory(graph, usage) for usage in cost.usages if usage.lives],
        "notes": cost.notes(),
    }


def _memory(graph: Graph, usage: Usage) -> Record:
    """Over the program that holds the most. Each column is the fullest moment of a stretch of instructions."""
    timeline = usage.timeline
    running = np.full(timeline.length, -1)
    for site in timeline.sites:
        if not isinstance(site.statement, Alloc):
            running[site.times()] = graph.ids[site.statement]
    start = usage.profile.argmax() // timeline.program_length * timeline.program_length
    times = start + np.flatnonzero(running[start : start + timeline.program_length] >= 0)
    fullest = [part[usage.profile[part].argmax()] for part in np.array_split(times, min(len(times), _MOST_COLUMNS))]
    return {
        "name": usage.memory.name,
        "capacity": usage.capacity,
        "peak": usage.peak.amount,
        "columns": [{"amount": int(usage.profile[time]), "id": int(running[time])} for time in fullest],
        "tiles": [{"name": graph.name(h.tensor), "count": h.tiles, "amount": h.amount} for h in usage.peak.holders],
    }
