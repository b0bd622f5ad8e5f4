"""A scan across tiles, whose initial value is a tile in every iteration but the first."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def running_sum(x):
    sums = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    ones = nl.ones((8, 16), np.float32)
    last = nl.ndarray((8, 1), np.float32)
    for i in range(x.shape[1] // 16):
        part = nl.load(x[:, nl.ds(16 * i, 16)])
        initial = last if i > 0 else 0
        scanned = nisa.tensor_tensor_scan(ones, part, initial, np.multiply, np.add)
        last[...] = scanned[:, 15]
        nl.store(sums[:, nl.ds(16 * i, 16)], scanned)
    return sums


def reference(x):
    return x.cumsum(axis=1)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    running_sum(random.random((8, 48), np.float32))
