"""Multiplies batches of tiles with as few calls to BLAS as their axes allow."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from penguin_ir.dtypes import Array
from simulator.numerics import f32


def contract(left: Array, right: Array, summed: Sequence[int] = ()) -> Array:
    """`left.T @ right` in float32 over the last two axes, summed also over the `summed` leading ones.

    A leading axis that only one side has becomes more rows or columns of the same product.
    """
    rank = left.ndim - 2
    if not rank:
        return f32(left).T @ f32(right)
    others = [axis for axis in range(rank) if axis not in summed]
    both = [axis for axis in others if left.shape[axis] == right.shape[axis]]
    rows = [axis for axis in others if left.shape[axis] > right.shape[axis]]
    columns = [axis for axis in others if left.shape[axis] < right.shape[axis]]
    product = _merged(left, both, summed, rows).swapaxes(-1, -2) @ _merged(right, both, summed, columns)
    order = [*summed, *both, *rows, rank, *columns, rank + 1]
    sizes = [*map(max, left.shape[:rank], right.shape), left.shape[-1], right.shape[-1]]
    tiles: Array = product.reshape([1 if axis in summed else sizes[axis] for axis in order])
    return tiles.transpose(np.argsort(order))


def _merged(tiles: Array, both: list[int], summed: Sequence[int], own: list[int]) -> Array:
    """Matrices of (contracted, free) elements. If that takes a copy, it runs the way that memory does."""
    rank = tiles.ndim - 2
    groups = [[*summed, rank], [*own, rank + 1]]
    is_turned = tiles.shape[-2] > 1 and abs(tiles.strides[-2]) < abs(tiles.strides[-1])
    first, second = groups[:: -1 if is_turned else 1]
    unused = [axis for axis in range(rank) if axis not in (*both, *first, *second)]
    ordered = tiles.transpose(unused + both + first + second)
    wide = ordered if ordered.dtype == np.float32 else f32(np.ascontiguousarray(ordered))
    matrices = wide.reshape(*(tiles.shape[axis] for axis in both), math.prod(tiles.shape[axis] for axis in first), -1)
    if matrices.strides[-1] != matrices.itemsize or matrices.strides[-2] < matrices.shape[-1] * matrices.itemsize:
        matrices = np.ascontiguousarray(matrices)  # numpy would otherwise not use BLAS.
    return matrices.swapaxes(-1, -2) if is_turned else matrices
