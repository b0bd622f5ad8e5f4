"""What holds of any generator: a seed or a saved state repeats its stream, and values keep to their range."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def random_streams(seed, bounds):
    out = nl.ndarray((8, 5, 16), nl.float32, buffer=nl.shared_hbm)
    results = nl.ndarray(out.shape, nl.float32)
    first, again = nl.ndarray((8, 16), nl.uint16), nl.ndarray((8, 16), nl.uint16)
    start, limits = nl.load(seed), nl.load(bounds)
    nisa.set_rng_seed(start)
    nisa.rng(first)
    nisa.set_rng_seed(start)
    nisa.rng(again)
    nisa.tensor_tensor(results[:, 0], first, again, nl.equal)
    for row, engine, words in (1, nisa.engine.gpsimd, 6), (2, nisa.engine.vector, 24):
        state = nl.ndarray((8, words), nl.uint32)
        nisa.rand_get_state(state, engine)
        nisa.rng(first, engine)
        nisa.rand_set_state(state, engine)
        nisa.rng(again, engine)
        nisa.tensor_tensor(results[:, row], first, again, nl.equal)
    nisa.rand2(results[:, 3], 2.0, 2.001)
    nisa.rand2(results[:, 4], limits[:, 0:1], limits[:, 1:2])
    nisa.dma_copy(out, results)
    return out


def reference(seed, bounds):
    ones = np.ones((8, 16))
    return np.stack([ones, ones, ones, 2 * ones, bounds[:, :1] * ones], axis=1)


TOLERANCE = 1e-3

if __name__ == "__main__":
    bounds = (np.arange(1, 9)[:, None] + [0, 0.001]).astype(np.float32)
    nki.simulate(random_streams)(np.array([[7]], np.uint32), bounds)
