"""Sums made by DMA, and the positions of nonzero elements."""

from __future__ import annotations

import functools

import numpy as np

from penguin_ir import Access
from penguin_ir import instructions as ir
from penguin_ir.dtypes import Array
from penguin_ir.targets import GPSIMD_PARTITIONS
from simulator.numerics import f32
from simulator.program import Program
from simulator.semantics.registry import Partial, meaning


@meaning(ir.DMAComputeOp, keeps_axes=True)
def dma_compute(op: ir.DMAComputeOp, program: Program, srcs: list[Array | Partial]) -> Array | Partial:
    def like_dst(array: Array, access: Access) -> Array:
        return array.reshape(array.shape[: -len(access.shape)] + op.dst.shape)

    terms, in_bounds = [], []
    for position, (src, access) in enumerate(zip(srcs, op.srcs, strict=True)):
        if isinstance(src, Partial):
            in_bounds.append(like_dst(src.where, access))
        term = like_dst(f32(src.value if isinstance(src, Partial) else src), access)
        terms.append(term if op.scales is None else term * np.float32(op.scales[position]))
    total = functools.reduce(np.add, terms)
    return Partial(total, functools.reduce(np.logical_and, in_bounds)) if in_bounds else total


@meaning(ir.NonzeroWithCountOp)
def nonzero_with_count(op: ir.NonzeroWithCountOp, program: Program, src: Array, offset: int, padding: int) -> Partial:
    served = np.s_[..., ::GPSIMD_PARTITIONS, :]
    is_zero, size = src[served] == 0, src.shape[-1]
    count = size - is_zero.sum(axis=-1, keepdims=True)
    positions = np.where(np.arange(size) < count, np.argsort(is_zero, axis=-1, kind="stable") + offset, padding)
    result = np.zeros((*src.shape[:-1], size + 1), np.int32)
    where = np.zeros(result.shape, bool)
    result[served], where[served] = np.concatenate([positions, count], axis=-1), True
    return Partial(result, where)
