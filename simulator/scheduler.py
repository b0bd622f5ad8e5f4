"""Runs the programs of a grid one at a time, switching only where one waits for others or gives way."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from typing import Any

from penguin_ir import KernelError, Shape
from simulator.executor import Run
from simulator.program import Rendezvous

Ids = tuple[int, ...]


def run_programs(programs: Iterator[tuple[Ids, Run]], grid: Shape) -> None:
    meetings: dict[Any, dict[Ids, tuple[Run, Rendezvous]]] = {}
    for first in programs:
        ready: deque[tuple[Ids, Run, Any]] = deque([(*first, None)])
        while ready:
            ids, run, answer = ready.popleft()
            try:
                rendezvous = run.send(answer)
            except StopIteration:
                continue
            if rendezvous is None:
                ready += [*((*other, None) for other in programs), (ids, run, None)]
                continue
            group = tuple(None if axis in rendezvous.axes else id_ for axis, id_ in enumerate(ids))
            key = type(rendezvous.instruction), group
            meeting = meetings.setdefault(key, {})
            meeting[ids] = run, rendezvous
            if len(meeting) == math.prod(grid[axis] for axis in rendezvous.axes):
                members = sorted(meetings.pop(key).items())
                values = [waiting.value for _, (_, waiting) in members]
                ready.extend((member, resumed, values) for member, (resumed, _) in members)
    if meetings:
        raise _deadlock({ids: waiting for meeting in meetings.values() for ids, (_, waiting) in meeting.items()})


def _deadlock(waiting: dict[Ids, Rendezvous]) -> KernelError:
    places = {rendezvous.instruction: ids for ids, rendezvous in sorted(waiting.items(), reverse=True)}
    described = [f"program {list(ids)} waits at {at.mnemonic} ({at.source})" for at, ids in reversed(places.items())]
    return KernelError(
        "deadlock",
        f"{'; '.join(described)}; no other program will arrive",
        "make every program of the group reach the same barriers in the same order",
        next(reversed(places)).source,
    )
