"""A kernel's cost as plain data: in all, for each source line and for each loop. docs/cost.md describes the keys."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from penguin_ir.analysis.liveness import Peak, liveness
from penguin_ir.cost.engines import COMPUTE_ENGINES, microseconds
from penguin_ir.cost.load import Load, Loads
from penguin_ir.diagnostics import Source
from penguin_ir.enums import AxisType, Dialect, Engine
from penguin_ir.function import Block, Function, Loop, Statement, walk

# Raised when a key goes or changes its meaning. New keys may come at any time.
VERSION = 1
_TILES_IN_A_ROW = 5

Record = dict[str, Any]


class Cost:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.loads = Loads(function)
        self.liveness = liveness(function)
        self.usages = self.liveness.sbuf, self.liveness.psum
        is_nki = function.dialect is Dialect.nki
        factors = (factor for axis in function.grid for factor in axis.factors)
        self.cores = math.prod(size for size, kind in factors if is_nki or kind is AxisType.Shard)

    def microseconds(self, load: Load) -> dict[Engine, float]:
        """How long each engine is busy, if the cores share the work evenly."""
        engines = (*COMPUTE_ENGINES, Engine.dma)
        return {e: microseconds(self.function.target, e, load.work[e]) / self.cores for e in engines}

    def record(self) -> Record:
        function = self.function
        lines: dict[tuple[str, int], list[Statement]] = defaultdict(list)
        for statement in self.loads.of:
            lines[(statement.source.file, statement.source.line) if statement.source else ("", 0)].append(statement)
        return {
            "format": "nki-cost",
            "version": VERSION,
            "name": function.name,
            "target": function.target.name,
            "programs": math.prod(axis.size for axis in function.grid),
            "cores": self.cores,
            "capacity": {usage.memory.name: usage.capacity for usage in self.usages},
            "total": self._row(self.loads.of, most_tiles=None),
            "lines": [_place(own[0].source) | self._row(own) for _, own in sorted(lines.items())],
            "loops": self._loops(function.body, 0),
            "notes": self.notes(),
        }

    def notes(self) -> list[str]:
        notes = ["These are estimates from AWS's published formulas, not measurements."]
        if self.cores > 1:
            notes.append(f"Counts are for the {self.cores} cores together. Times and memory are for one.")
        places = dict.fromkeys(str(loop.source) for loop in self.loads.unbounded)
        notes += [f"The loop at {place} ends at run time, and is counted as one iteration." for place in places]
        if self.loads.is_sampled:
            notes.append("Some conditions were counted on a sample of the iterations, as there are so many.")
        if trips := self.liveness.timeline.most_trips:
            notes.append(f"Memory was followed for only the first {trips:,} iterations of each loop.")
        return notes

    def _loops(self, block: Block, depth: int) -> list[Record]:
        rows = []
        for statement in block:
            is_loop = statement in self.loads.trips
            if is_loop and (own := [inner for inner in walk([statement]) if inner in self.loads.of]):
                variable = statement.axis.var.name if isinstance(statement, Loop) else None
                head = {"variable": variable, "depth": depth, "iterations": self.loads.trips[statement]}
                rows.append(_place(statement.source) | head | self._row(own))
            for nested in statement.blocks:
                rows += self._loops(nested, depth + is_loop)
        return rows

    def _row(self, statements: Collection[Statement], most_tiles: int | None = _TILES_IN_A_ROW) -> Record:
        load = Load.sum(self.loads.of[statement] for statement in statements)
        times = self.microseconds(load)
        busiest = max(times, key=times.__getitem__)
        return {
            "instructions": load.instructions,
            "cycles": {engine.name: load.work[engine] for engine in COMPUTE_ENGINES},
            "dma_bytes": load.work[Engine.dma],
            "microseconds": {engine.name: time for engine, time in times.items()},
            "busiest": busiest.name if times[busiest] else None,
            "unpriced": dict(load.unpriced),
            **{usage.memory.name: _peak(usage.peak_during(statements), most_tiles) for usage in self.usages},
        }


def _peak(peak: Peak, most_tiles: int | None) -> Record:
    return {
        "peak": peak.amount,
        **_place(peak.statement.source if peak.statement else None),
        "iteration": {var.name: value for var, value in peak.point.items() if var.name and var.high > var.low},
        "tiles": [
            {"name": holder.tensor.name, **_place(holder.source), "count": holder.tiles, "amount": holder.amount}
            for holder in peak.holders[:most_tiles]
        ],
    }


def _place(source: Source | None) -> Record:
    return {"file": source.file if source else None, "line": source.line if source else None}
