"""The `_x4` types: four small floats in each element, the first in the lowest bits."""

from __future__ import annotations

import functools

import numpy as np

from penguin_ir.dtypes import Array, DType

LANES = 4


@functools.cache
def _decoding(dtype: DType) -> Array:
    """For each pattern of 16 bits, the two or four values that it holds."""
    assert dtype.lane is not None
    codes = np.arange(1 << 16, dtype=np.uint16)[:, None].view(np.uint8)
    if dtype.itemsize < LANES:
        codes = np.stack([codes & 0xF, codes >> 4], axis=-1).reshape(-1, LANES)
    return codes.view(dtype.lane).astype(np.float32)


@functools.cache
def _encoding(dtype: DType) -> Array:
    """For each upper half of a float32, the bits of the nearest small float."""
    with np.errstate(invalid="ignore", over="ignore"):
        return (np.arange(1 << 16, dtype=np.uint32) << 16).view(np.float32).astype(dtype.lane).view(np.uint8)


def unpack(words: Array, dtype: DType) -> Array:
    """float32 values, with a last axis four times as long."""
    halves = np.ascontiguousarray(words).view(np.uint16)
    return _decoding(dtype).take(halves, axis=0).reshape(*words.shape[:-1], -1)


def pack(values: Array, dtype: DType) -> Array:
    """Rounds to nearest even, and makes one element of every four values of the last axis."""
    halves = np.ascontiguousarray(values, np.float32).view(np.uint16)
    # The lower half only breaks ties, for which one bit is enough.
    codes: Array = _encoding(dtype).take(halves[..., 1::2] | (halves[..., 0::2] != 0))
    if dtype.itemsize < LANES:
        codes = codes[..., 0::2] | codes[..., 1::2] << 4
    return codes.view(dtype.storage)
