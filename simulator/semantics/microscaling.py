"""Quantizing to MX blocks, and multiplying them."""

from __future__ import annotations

import ml_dtypes
import numpy as np

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.dtypes import Array, DType
from penguin_ir.instructions.microscaling import BLOCK_PARTITIONS, scale_partitions
from simulator.numerics import f32
from simulator.packed import LANES, pack, unpack
from simulator.program import Program
from simulator.semantics.registry import Partial, meaning

_BIAS = 127
# What each byte of a scale tile multiplies by: 2 ** (byte - 127), and NaN for 255.
_FACTORS = f32(np.arange(256, dtype=np.uint8).view(dtypes.float8_e8m0fnu.storage))
# From this release on a scale is twice that of the OCP's sample algorithm, so that rounding never saturates.
_DOUBLES_SCALES = (0, 5)


@meaning(ir.QuantizeMXOp)
def quantize_mx(op: ir.QuantizeMXOp, program: Program, src: Array) -> tuple[Array, Partial]:
    *batch, partitions, free = src.shape
    limits = ml_dtypes.finfo(op.dst.dtype.lane)
    top_exponent = limits.maxexp - 1 - (program.options.nki_version >= _DOUBLES_SCALES)
    rows = f32(src).reshape(*batch, -1, BLOCK_PARTITIONS, free)
    columns = np.abs(rows).max(axis=-2)
    largest = np.maximum.reduce([columns[..., lane::LANES] for lane in range(LANES)])
    scales = np.maximum((largest.view(np.int32) >> 23 & 0xFF) - top_exponent, 0)
    scaled = rows * _FACTORS[2 * _BIAS - scales].repeat(LANES, axis=-1)[..., None, :]
    data = pack(scaled.clip(float(limits.min), float(limits.max)).reshape(src.shape), op.dst.dtype)

    placed = np.zeros((*batch, op.dst_scale.partitions, free // LANES), np.uint8)
    where, used = np.zeros(placed.shape, bool), scale_partitions(partitions)
    placed[..., used, :], where[..., used, :] = scales, True
    return data, Partial(placed.view(op.dst_scale.dtype.storage), where)


def _dequantized(data: Array, scale: Array, dtype: DType) -> Array:
    """float32 values: a row for each free element, and along it all that is contracted."""
    scale = scale[..., scale_partitions(data.shape[-2]), :].swapaxes(-1, -2)
    factors = _FACTORS[scale] if scale.dtype == np.uint8 else f32(scale)
    values = unpack(data.swapaxes(-1, -2), dtype)
    blocks: Array = values.reshape(*values.shape[:-1], -1, BLOCK_PARTITIONS * LANES) * factors[..., None]
    return blocks.reshape(*blocks.shape[:-2], -1)


@meaning(ir.MatMulMXOp)
def nc_matmul_mx(
    op: ir.MatMulMXOp, program: Program, stationary: Array, moving: Array, stationary_scale: Array, moving_scale: Array
) -> Array:
    left = _dequantized(stationary, stationary_scale, op.stationary.dtype)
    return left @ _dequantized(moving, moving_scale, op.moving.dtype).swapaxes(-1, -2)
