"""The values of a random kernel's arguments. The stem of an argument's name says what they are for."""

import math
import re

import numpy as np
from numpy_nki.microscaling import pack
from numpy_nki.tiles import DTYPES


def values(name, shape, dtype, generator):
    stem, dtype = re.match("[a-z]+", name)[0], DTYPES[dtype]
    if dtype.names:
        return pack(generator.integers(-3, 4, (*shape, 4)).astype(np.float32), dtype)
    if stem == "scales":  # A half, one and two.
        return generator.integers(126, 129, shape).astype(np.uint8).view(dtype)
    if stem == "distinct":
        return (0x3F00 + generator.permutation(math.prod(shape))).astype(np.uint16).reshape(shape).view(dtype)
    if stem == "spread":  # Every 8 rows have a size of their own, which may be none.
        sizes = generator.choice([0, 0.001, 0.3, 1, 50, 3000], shape[0] // 8).repeat(8)[:, None]
        return (generator.normal(size=shape) * sizes).astype(np.float32).astype(dtype)
    low, high = {"indices": (0, 3), "flags": (0, 1)}.get(stem, (0 if dtype.kind == "u" else -3, 3))
    return generator.integers(low, high + 1, shape).astype(np.float32).astype(dtype)
