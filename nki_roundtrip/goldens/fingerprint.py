"""A few numbers that stand for an output of any size.

The output is cut into runs, and each run is summed four times with fixed random signs. Rounding errors mostly cancel
in such a sum, while a tile that is wrong, missing or in the wrong place does not.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from nki_roundtrip.goldens import tolerance as tolerances
from nki_roundtrip.goldens.inputs import random_words
from nki_roundtrip.tracing.arguments import spec
from penguin_ir.dtypes import Array

Fingerprint = dict[str, Any]

_SUMS = 4
_PERIOD = 65_521  # A prime, so that no two tiles get the same signs.
_MARGIN = 16
_SHORTEST_RUN = 1024
_MOST_RUNS = 384  # For all outputs together.


def take_fingerprints(outputs: Mapping[str, Array], nearby: Mapping[str, Array], drift: float) -> list[Fingerprint]:
    """`nearby` has the outputs as other rounding leaves them, which must pass with room to spare."""
    size = sum(output.size for output in outputs.values())
    run = max(_SHORTEST_RUN, math.ceil(size / _MOST_RUNS))
    return [_take(name, output, nearby[name], min(run, output.size), drift) for name, output in outputs.items()]


def _take(name: str, output: Array, nearby: Array, run: int, drift: float) -> Fingerprint:
    values = tolerances.numbers(output)
    step = tolerances.tolerance_of(output, drift)
    scale = tolerances.typical_size(values) if step else None
    if not step and drift and output.size > _SHORTEST_RUN:
        step = 1.0  # Among many integers that come from floats, another machine rounds a few the other way.
    sums = _sums(values, run, scale)
    allowed = min(step, tolerances.MOST_DRIFT) * math.sqrt(run) + 2 * step
    if step and nearby is not output:
        allowed = max(allowed, _MARGIN * np.abs(_sums(tolerances.numbers(nearby), run, scale) - sums).max())
    allowed = float(f"{allowed:.2g}")
    digits = math.ceil(1 - math.log10(allowed)) if allowed else 0
    return {
        "name": name,
        "tensor": repr(spec(output.shape, output.dtype)),
        "range": _range(values),
        "scale": scale,
        "run": run,
        "allowed": allowed,
        "sums": " ".join(f"{round(total, digits) + 0.0:.15g}" for total in sums.ravel().tolist()),
    }


def _range(values: Array) -> str:
    """For people to read."""
    low, high, nans = math.inf, -math.inf, 0
    for chunk in tolerances.chunks(values):
        low, high = np.fmin.reduce(chunk, initial=low), np.fmax.reduce(chunk, initial=high)
        nans += int(np.isnan(chunk).sum())
    return "all NaN" if nans == values.size else f"{low:.4g} to {high:.4g}" + f", {nans} NaN" * (nans > 0)


@functools.cache
def _signs() -> Array:
    return (random_words(0, _SUMS * _PERIOD) >> 31).reshape(_SUMS, _PERIOD) * 2.0 - 1.0


def _sums(values: Array, run: int, scale: float | None) -> Array:
    sums = np.zeros((math.ceil(values.size / run), _SUMS))
    for number, row in enumerate(sums):
        for chunk in tolerances.chunks(values[number * run : (number + 1) * run], _PERIOD):
            row += _signs()[:, : chunk.size] @ tolerances.levelled(chunk, scale)
    return sums


def compare_fingerprint(stored: Fingerprint, output: Array) -> tuple[bool, str]:
    """Whether the values agree, and a sentence that says how well."""
    if stored["tensor"] != (tensor := repr(spec(output.shape, output.dtype))):
        return False, f"it was {stored['tensor']}, and is {tensor}"
    values, run, scale = tolerances.numbers(output), stored["run"], stored["scale"]
    shifts = _sums(values, run, scale) - np.array(stored["sums"].split(), np.float64).reshape(-1, _SUMS)
    moved = np.flatnonzero(np.abs(shifts).max(axis=1) > stored["allowed"])
    if not moved.size:
        return True, "as recorded"
    first = tolerances.position_in(output, moved[0] * run)
    last = tolerances.position_in(output, min((moved[-1] + 1) * run, output.size) - 1)
    typical = math.sqrt(np.square(shifts[moved]).mean() / run)
    amount = f"{typical:.2g}" if scale is None else f"{typical:.2g} of their size"
    ranges = f"the range was {stored['range']}, and is {_range(values)}"
    return False, f"elements between {first} and {last} moved, by roughly {amount}; {ranges}"
