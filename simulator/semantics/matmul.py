"""The Tensor engine."""

from __future__ import annotations

import functools
import math

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.dtypes import Array
from simulator.contraction import contract
from simulator.numerics import f32
from simulator.program import Program
from simulator.semantics.registry import meaning


@functools.cache
def _identity(size: int) -> Array:
    return np.identity(size, np.float32)


def _as_matrix(tile: Array, rank: int, contracted: int) -> Array:
    """Merges the contracted axes into rows, and the free axes into columns."""
    batch = tile.ndim - rank
    return tile.reshape(*tile.shape[:batch], math.prod(tile.shape[batch : batch + contracted]), -1)


@meaning(ir.MatMulOp, keeps_axes=True, batches=True)
def matmul(op: ir.MatMulOp, program: Program, stationary: Array, moving: Array) -> Array:
    contracted, rank = op.contracted_rank, len(op.stationary.shape)
    if (active := program.active) is not None:
        stationary = np.where(active.any(axis=tuple(range(rank, active.ndim))), f32(stationary), np.float32(0))
        moving = np.where(active.any(axis=tuple(range(contracted, rank))), f32(moving), np.float32(0))
    left, right = _as_matrix(stationary, rank, contracted), _as_matrix(moving, len(op.moving.shape), contracted)
    if not op.is_transpose or right.shape[-2] != right.shape[-1]:
        return contract(left, right, program.summed)
    # In transpose mode the engine moves values, so one NaN does not spoil its neighbours.
    moved = (left if op.stationary.dtype.is_float else f32(left)).swapaxes(-1, -2)
    is_identity = (f32(right) == _identity(right.shape[-1])).all(axis=(-2, -1), keepdims=True)
    return moved if is_identity.all() else np.where(is_identity, f32(moved), contract(left, right))


@meaning(ir.TransposeOp, batches=True)
def transpose(op: ir.TransposeOp, program: Program, data: Array) -> Array:
    return data.swapaxes(-1, -2)
