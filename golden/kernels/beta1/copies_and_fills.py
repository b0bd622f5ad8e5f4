"""Copies and fills on each engine, indices as values, and moves between partitions."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

ENGINES = (nisa.vector_engine, nisa.scalar_engine, nisa.gpsimd_engine)


@nki.jit
def copies_and_fills(values):
    x = nl.load(values)
    i_p, i_f = nl.mgrid[0:32, 0:4]
    results = nl.zeros((32, 11, 4), np.float32)
    for at, engine in enumerate(ENGINES):
        results[:, at] = nisa.tensor_copy(x, engine=engine)
    results[:, 3] = nl.copy(x, mask=i_f < 3)
    results[:, 4] = nisa.memset((32, 4), 1.5, np.float32, engine=nisa.vector_engine)
    results[:, 5] = nisa.memset((32, 4), -2, np.float32, engine=nisa.gpsimd_engine, mask=i_f < 3)
    results[:, 6] = nisa.iota(4 * i_p + i_f, np.float32, mask=i_f < 3)
    results[:, 7] = nl.broadcast_to(x[0:1], shape=(32, 4), mask=i_f < 3)
    nisa.nc_stream_shuffle(x, results[:, 8], [*range(31, 0, -1), 255], mask=i_f < 3)
    for k in nl.affine_range(2):
        results[:, 9 + k] = k
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(values):
    kept, ones = np.arange(4) < 3, np.ones((32, 4))
    shuffled = np.vstack([values[:0:-1], np.zeros(4)])
    masked = [tile * kept for tile in (-2 * ones, np.arange(128).reshape(32, 4), ones * values[0], shuffled)]
    return np.stack([values, values, values, values * kept, 1.5 * ones, *masked, 0 * ones, ones], axis=1)


if __name__ == "__main__":
    copies_and_fills(np.random.default_rng(0).random((32, 4), np.float32))
