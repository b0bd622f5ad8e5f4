"""The `_x4` types: four small floats in each element, the first in the lowest bits."""

from __future__ import annotations

import functools

import numpy as np

from penguin_ir.dtypes import Array, DType

LANES = 4


@functools.cache
def _values_of_bytes(dtype: DType) -> Array:
    """For each of the 256 bytes, the one or two values that it holds."""
    codes = np.arange(256, dtype=np.uint8)[:, None]
    if dtype.itemsize < LANES:
        codes = np.hstack([codes & 0xF, codes >> 4])
    return codes.view(dtype.lane).astype(np.float32)


def unpack(words: Array, dtype: DType) -> Array:
    """float32 values, with a last axis four times as long."""
    codes = np.ascontiguousarray(words).view(np.uint8)
    return _values_of_bytes(dtype).take(codes, axis=0).reshape(*words.shape[:-1], -1)


def pack(values: Array, dtype: DType) -> Array:
    """Rounds to nearest even, and makes one element of every four values of the last axis."""
    codes = values.astype(dtype.lane, order="C").view(np.uint8)
    if dtype.itemsize < LANES:
        codes = codes[..., 0::2] | codes[..., 1::2] << 4
    return codes.view(dtype.storage)
