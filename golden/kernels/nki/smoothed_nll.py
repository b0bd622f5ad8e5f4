"""Label smoothing, with each row's own label gathered along the free axis."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def smoothed_nll(log_probabilities, labels):
    tile, picked = nl.load(log_probabilities), nl.ndarray((8, 1), nl.float32)
    nisa.nc_n_gather(picked, tile, nl.load(labels))
    loss = nl.ndarray((8, 1), nl.float32)
    nisa.scalar_tensor_tensor(
        loss, picked, nl.multiply, -0.9, nl.subtract, nl.multiply(nl.mean(tile, axis=1, keepdims=True), 0.1)
    )
    out = nl.ndarray(loss.shape, loss.dtype, buffer=nl.shared_hbm)
    nl.store(out, loss)
    return out


def reference(log_probabilities, labels):
    return -((0.9 * np.eye(10)[labels[:, 0]] + 0.01) * log_probabilities).sum(axis=1, keepdims=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    smoothed_nll(-random.random((8, 10), np.float32), random.integers(0, 10, (8, 1), np.uint32))
