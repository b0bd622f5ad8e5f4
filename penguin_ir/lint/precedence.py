"""Which runs of instructions must keep their order, however the compiler schedules them."""

from __future__ import annotations

import functools

import numpy as np

from penguin_ir.dtypes import Array
from penguin_ir.lint.history import Unrolled


class Precedence:
    def __init__(self, kernel: Unrolled) -> None:
        self._kernel = kernel

    @functools.cached_property
    def _edges(self) -> tuple[Array, Array]:
        """The later and the earlier time of each two events in one place, one of them a write. Sorted by the later."""
        span, pairs = self._kernel.timeline.length + 1, []
        for history in self._kernel.histories.values():
            time, before, after = history.time, history.previous(history.is_write), history.following(history.is_write)
            both = (time * span + time[before])[before >= 0], (time[after] * span + time)[after >= 0]
            pairs.append(np.unique(np.concatenate(both)))
        return np.divmod(np.unique(np.concatenate(pairs)), span)

    def waits_for(self, later: int, earlier: int) -> bool:
        """Whether a chain of dependences leads from what runs at one time to what runs at a later one."""
        sinks, sources = self._edges
        between = slice(*np.searchsorted(sinks, [earlier, later], "right"))
        reached = {earlier}
        for sink, source in zip(sinks[between].tolist(), sources[between].tolist(), strict=True):
            if source in reached:
                reached.add(sink)
        return later in reached
