"""Finds a formula for a sequence of integers, such as the addresses of rotating buffers."""

from __future__ import annotations

import operator
from collections.abc import Sequence

import numpy as np

from penguin_ir.access import row_major_strides
from penguin_ir.affine import ZERO, Expr
from penguin_ir.dtypes import Array
from penguin_ir.tensor import Lookup


def formula(values: Array, index: Expr) -> Expr | None:
    """An expression that is `values[index]`: a line, a rotation, or lines within lines."""
    position, steps = np.arange(len(values)), np.diff(values)
    if not steps.size or (steps == steps[0]).all():
        return index * int(steps[0] if steps.size else 0) + int(values[0])
    for slope in dict.fromkeys(steps[:2].tolist()):
        breaks = np.flatnonzero(steps != slope) + 1
        for length in dict.fromkeys([int(breaks[0]), *np.diff(breaks[:2]).tolist()]):
            phase = -int(breaks[0]) % length
            rest = values - slope * ((position + phase) % length)
            row = (position + phase) // length
            rows = rest[np.searchsorted(row, np.arange(row[-1] + 1))]
            is_shorter = length > 1 and len(rows) < len(values)
            if is_shorter and (rest == rows[row]).all() and (outer := formula(rows, (index + phase) // length)):
                return outer + (index + phase) % length * int(slope)
    return _rotation(values, index)


def generalised(values: Array, indices: Sequence[Expr]) -> Expr | Lookup:
    """What gives `values[indices]`. Axes along which the values only climb evenly are taken apart first."""
    linear, index, rest = ZERO, ZERO, values
    for axis, own in enumerate(indices):
        steps = set(np.diff(rest, axis=axis).ravel().tolist())
        if len(steps) == 1:
            linear, rest = linear + own * steps.pop(), rest.take([0], axis)
        elif len(steps):
            index = index * values.shape[axis] + own
    if (found := formula(rest.ravel(), index)) is not None:
        return linear + found
    if linear == ZERO:
        return _table(rest.ravel(), index)
    return _table(values.ravel(), sum(map(operator.mul, indices, row_major_strides(values.shape)), ZERO))


def _table(values: Array, index: Expr) -> Lookup:
    """`values[index]`, written out for one period only."""
    periods = np.flatnonzero(values == values[0])[1:].tolist()
    period = next((p for p in periods if (values[p:] == values[:-p]).all()), len(values))
    return Lookup(tuple(values[:period].tolist()), index % period)


def _rotation(values: Array, index: Expr) -> Expr | None:
    base = int(values.min())
    unit = int(np.gcd.reduce(values - base))
    slots = (values - base) // unit
    count, first = int(slots.max()) + 1, int(slots[0])
    stride = (int(slots[1]) - first) % count
    if (slots != (first + stride * np.arange(len(values))) % count).any():
        return None
    return (index * stride + first) % count * unit + base
