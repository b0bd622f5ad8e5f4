"""Two four-bit weights from each byte, with a scale for each group of eight."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def unpack_int4(packed, scales):
    octets, levels = nl.load(packed), nl.ndarray((6, 8, 2), nl.uint8)
    nisa.tensor_scalar(levels[:, :, 0], octets, nl.bitwise_and, 15)
    nisa.tensor_scalar(levels[:, :, 1], octets, nl.right_shift, 4)
    centred = nl.subtract(levels.reshape((6, 2, 8)), 8.0, dtype=nl.float32)
    weights = nl.multiply(centred, nl.load(scales).expand_dim(2).broadcast(2, 8)).reshape((6, 16))
    out = nl.ndarray(weights.shape, weights.dtype, buffer=nl.shared_hbm)
    nl.store(out, weights)
    return out


def reference(packed, scales):
    return (np.stack([packed % 16, packed // 16], 2).reshape(6, 16) - 8.0) * scales.repeat(8, 1)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    unpack_int4(random.integers(0, 256, (6, 8), np.uint8), random.random((6, 2), np.float32))
