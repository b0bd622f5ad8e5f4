"""Clocks, value checks and tables."""

import gc
import math
import time
import tracemalloc

import numpy as np

clock = time.perf_counter


def best(*jobs, repeats=5):
    """The least time of each job, and its last result. They take turns, so that a busy moment hits them all."""
    times, results = [math.inf] * len(jobs), [None] * len(jobs)
    for _ in range(repeats):
        for at, job in enumerate(jobs):
            results[at] = None
            gc.collect()
            start = clock()
            results[at] = job()
            times[at] = min(times[at], clock() - start)
    return times, results


def peak_bytes(job):
    """The most that the job has allocated at once, its result included."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def require_close(name, result, expected, tolerance):
    result, expected = (np.asarray(array, np.float32).ravel() for array in (result, expected))
    error = math.sqrt(np.square(result - expected).sum(dtype=np.float64) / np.square(expected).sum(dtype=np.float64))
    if not error <= tolerance:
        raise SystemExit(f"{name}: the relative error is {error:.1e}, and may be {tolerance:.0e}")


def heading(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def ms(seconds):
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def times(ratio):
    return f"{ratio:.{2 if ratio < 10 else 1}f}x"
