"""Small floats, four to an element, that share a power of two in each block of 8 partitions by 4 values."""

import ml_dtypes
import numpy as np

from .arithmetic import nc_matmul
from .tiles import Inexact, Tile, f32


def _lane(dtype):
    """The type of the four values, and how far each is shifted."""
    return getattr(ml_dtypes, dtype.names[0].removesuffix("_x4")), 2 * dtype.itemsize * np.arange(4)


def pack(values, dtype):
    """Packs the last axis, of 4."""
    lane, shifts = _lane(dtype)
    return (values.astype(lane).view(np.uint8) << shifts).sum(-1).astype(dtype[0]).view(dtype)


def unpack(words):
    lane, shifts = _lane(words.dtype)
    return f32((words.view(words.dtype[0])[..., None] >> shifts & (1 << shifts[1]) - 1).astype(np.uint8).view(lane))


def _scale_rows(partitions):
    """The partition that holds each partition's scales."""
    rows = np.arange(partitions)
    return rows // 32 * 32 + rows % 32 // 8


def quantize_mx(dst, src, dst_scale):
    blocks = f32(src).astype(np.float64).reshape(src.shape[0] // 8, 8, -1, 4)
    if not np.isfinite(blocks).all():
        raise Inexact
    largest = np.abs(blocks).max((1, 3), keepdims=True)
    highest = {"float8_e4m3fn_x4": 8, "float8_e5m2_x4": 15}[dst.dtype.names[0]]
    exponents = np.maximum(np.floor(np.log2(largest)) - (highest - 1), -127)
    dst.write(pack(blocks / 2**exponents, dst.dtype))
    dst_scale[_scale_rows(src.shape[0])[::8]] = (exponents + 127).astype(np.uint8).view(dst_scale.dtype)


def nc_matmul_mx(dst, stationary, moving, stationary_scale, moving_scale, accumulate):
    def scaled(data, scale):
        exponents = scale.read().view(np.uint8)[_scale_rows(data.shape[0])].astype(int) - 127
        values = np.ldexp(unpack(data.read()), exponents[..., None])
        return Tile.of(f32(values.transpose(0, 2, 1).reshape(-1, data.shape[1])))

    nc_matmul(scaled(stationary, stationary_scale), scaled(moving, moving_scale), dst, accumulate)
