"""The values that an index takes over a masked tile, as stretches of consecutive integers.

One axis of unit step becomes the stretch, and a mask only moves its ends. The other axes are enumerated.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from penguin_ir.affine import Expr, Predicate, TileAxis, Var
from penguin_ir.affine.predicate import Clause
from penguin_ir.analysis.layout import is_linear_in
from penguin_ir.dtypes import Array

MOST_STRETCHES = 1 << 23


class TooLargeError(Exception):
    """Following this tensor would take too long."""


class Stretches(NamedTuple):
    case: Array  # Which of the given values of the loop variables each belongs to.
    start: Array
    stop: Array


def stretches(index: Expr, mask: Predicate, cases: Mapping[Var, Array], count: int, row_step: int = 1) -> Stretches:
    """For `count` values of the loop variables. With a `row_step`, tile axis 0 takes only its multiples."""
    masked = mask.tile_axes()
    axes = sorted(index.tile_axes() | masked, key=lambda axis: axis.position)
    exprs = [index, *(constraint.expr for constraint in mask.constraints())]
    linear = [a for a in axes if (a.position or row_step == 1) and all(is_linear_in(expr, a) for expr in exprs)]
    inner = next((axis for axis in linear if index.coefficient(axis) == 1), None)
    length, joined = inner.size if inner else 1, [inner]
    while inner not in masked and (
        outer := next((a for a in linear if a not in masked and index.coefficient(a) == length), None)
    ):
        length *= outer.size
        joined.append(outer)
    listed = [axis for axis in axes if axis not in joined]
    positions = [np.arange(0, axis.size, 1 if axis.position else row_step) for axis in listed]
    shape = (count, *map(len, positions))
    if math.prod(shape) * len(mask.clauses) > MOST_STRETCHES:
        raise TooLargeError
    case, *grids = np.ix_(np.arange(count), *positions)
    values: dict[Any, Any] = {var: column[case] for var, column in cases.items()}
    values |= dict.fromkeys(joined, 0) | dict(zip(listed, grids, strict=True))
    origin = index.evaluate(values)
    table = [np.zeros((3, 0), np.int64)]
    for clause in mask.clauses:
        low, high = _limits(clause, values, inner, length)
        part = np.empty((3, *shape), np.int64)
        part[0], part[1], part[2] = case, origin + low, origin + high
        part = part.reshape(3, -1)
        table.append(part[:, part[1] < part[2]] if clause else part)
    return Stretches(*np.concatenate(table, axis=1))


def _limits(clause: Clause, values: Mapping[Var, Any], inner: TileAxis | None, length: int) -> tuple[Any, Any]:
    """The part of the inner axis where a clause holds. `values` has that axis at 0."""
    low: Any = 0
    high: Any = length
    for expr, is_equality in clause:
        for side in (expr, -expr) if is_equality else (expr,):
            rest, slope = side.evaluate(values), side.coefficient(inner) if inner else 0
            if slope > 0:
                low = np.maximum(low, -(rest // slope))
            else:
                high = np.minimum(high, rest // -slope + 1) if slope else np.where(rest >= 0, high, 0)
    return low, high


def ragged(starts: Array, lengths: Array) -> Array:
    """`range(start, start + length)` for each pair, one after another."""
    ends = np.cumsum(lengths)
    return np.asarray(np.repeat(starts + lengths - ends, lengths) + np.arange(ends[-1] if ends.size else 0))
