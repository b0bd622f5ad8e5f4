"""Runs a few lines of `nki.isa` on arrays, by way of the round trip."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np
from python_subset import breaches

import nki_roundtrip as rt


def empty(*shape, dtype=nl.float32, buffer=nl.sbuf):
    return nl.ndarray(shape, dtype, buffer)


def stored(tile):
    if tile.buffer == nl.psum:
        tile = nl.copy(tile)
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, tile)
    return out


def as_kernel(body, target="trn3", loads=True):
    """A kernel that passes its arguments to `body`, in SBUF unless told otherwise, and stores what that returns."""

    @nki.jit(platform_target=target)
    def kernel(*tensors):
        results = body(*[nl.load(tensor) if loads else tensor for tensor in tensors])
        return tuple(map(stored, results)) if isinstance(results, tuple) else stored(results)

    return kernel


def launch(kernel, *arrays):
    rt.check(kernel, *arrays)
    assert breaches(rt.to_source(rt.trace(kernel, *arrays))) == []
    return nki.simulate(kernel)(*arrays)


def run(body, *arrays, **options):
    return launch(as_kernel(body, **options), *arrays)


def result_of(function, *arguments, like=None, dtype=None, target="trn3", **keywords):
    """What `function(dst, ...)` writes, with arrays as tiles. `dst` is as the first array, or starts as `like`."""
    arrays = [value for value in (*arguments, *keywords.values(), like) if isinstance(value, np.ndarray)]

    def body(*tiles):
        loaded = iter(tiles)

        def placed(value):
            return next(loaded) if isinstance(value, np.ndarray) else value

        dst = tiles[-1] if like is not None else empty(*tiles[0].shape, dtype=dtype or tiles[0].dtype)
        function(dst, *map(placed, arguments), **{name: placed(value) for name, value in keywords.items()})
        return dst

    return run(body, *arrays, target=target)


def floats(*rows):
    return np.array(rows, np.float32)


def ints(*rows, dtype=np.int32):
    return np.array(rows, dtype)
