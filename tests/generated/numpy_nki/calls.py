"""Makes tiles, and turns a function of arrays into an instruction of either dialect."""

from types import SimpleNamespace

import numpy as np

from .programs import program
from .tiles import Tile, launch


def ndarray(shape, dtype, buffer="sbuf", address=None):
    tile = Tile.of(np.full(shape, 4 if dtype.kind in "iu" or dtype.names else np.nan, dtype), buffer)
    tile.written[:] = False
    if buffer != "shared_hbm":
        return tile
    program.allocated += 1
    if program.allocated > len(launch.shared):
        launch.shared.append(tile)
    return launch.shared[program.allocated - 1]  # Every program gets the first program's.


def instruction(compute, folds=False):
    """Beta 1 returns a new tile, and `nki` writes to `dst`."""

    def call(*, dst=None, dtype=None, mask=True, **operands):
        dtype = dst.dtype if dst else dtype
        values = np.asarray(compute(SimpleNamespace(dst=dst, dtype=dtype, mask=mask), **operands))
        if dst:
            return dst.write(values, mask)
        result = ndarray(values.shape, dtype or values.dtype)
        result.mask = mask.any(1, keepdims=True) if folds and np.shape(mask) else mask
        result.write(values, result.mask)
        return result

    return call


def plain(compute):
    return instruction(lambda _, **operands: compute(**operands))
