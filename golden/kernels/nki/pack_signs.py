"""Eight signs to a byte, by a weighted sum."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def pack_signs(x):
    is_positive = nl.greater(nl.load(x), 0.0, dtype=nl.float32).reshape((4, 3, 8))
    powers = nl.broadcast_to(nl.load(nl.shared_constant(2 ** np.arange(8, dtype=np.float32)[None])), (4, 8))
    packed = nl.sum(nl.multiply(is_positive, powers.expand_dim(1).broadcast(1, 3)), axis=2, dtype=nl.uint8)
    out = nl.ndarray(packed.shape, packed.dtype, buffer=nl.shared_hbm)
    nl.store(out, packed)
    return out


def reference(x):
    return np.packbits(x > 0, axis=1, bitorder="little")


if __name__ == "__main__":
    pack_signs(np.random.default_rng(0).standard_normal((4, 24), np.float32))
