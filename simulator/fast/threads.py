"""Shares the iterations of a loop among the machine's cores. numpy lets go of the GIL while it works."""

from __future__ import annotations

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from simulator.program import Program

# Each thread runs Python for a part of its time and holds tiles of its own, so more would gain little.
_MOST_THREADS = 4
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_blas_lock = threading.Lock()


class Threads(contextlib.ExitStack):
    """The helpers of one simulation. They start when first needed, and end with it."""

    count = min(_CORES, _MOST_THREADS)

    @functools.cached_property
    def _pool(self) -> Any:
        from concurrent.futures import ThreadPoolExecutor  # Small kernels never need it.

        return self.enter_context(ThreadPoolExecutor(self.count - 1))

    def share(self, run: Callable[[Program, int], None], program: Program, items: Sequence[int], blas: bool) -> None:
        """Runs every item, in copies of the program. If any fail, raises the error of the earliest."""
        count, pending = min(self.count, len(items)), iter(range(len(items)))
        errors: dict[int, Exception] = {}

        def work(own: Program) -> None:
            position = -1
            try:
                with np.errstate(all="ignore"):
                    while not errors and (position := next(pending, -1)) >= 0:
                        run(own, items[position])
            except Exception as error:
                errors[position] = error

        forks = [program.forked(is_helper=True) for _ in range(count - 1)]
        with _blas_threads(_CORES // count) if blas else contextlib.nullcontext():
            try:
                helpers = [self._pool.submit(work, fork) for fork in forks]
                work(program.forked(is_helper=False))
                for helper in helpers:
                    helper.result()
            finally:
                # After Ctrl-C, an item may have minutes left to run. Without its tensors it fails at once.
                for fork in forks:
                    del fork.buffers
        if errors:
            raise errors[min(errors)]


@functools.cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController  # It searches the loaded libraries, which takes a while.

    return ThreadpoolController()


@contextlib.contextmanager
def _blas_threads(count: int) -> Iterator[None]:
    """BLAS's own threads would fight ours. Its limit holds for the whole process, so simulations take turns."""
    with _blas_lock, _libraries().limit(limits=count, user_api="blas"):
        yield
