"""Copies from and to an offset that is read at run time."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

ENGINES = (nisa.unknown_engine, nisa.vector_engine, nisa.scalar_engine, nisa.gpsimd_engine)


@nki.jit
def dynamic_copies(values, offsets):
    x, offset = nl.load(values), nl.load(offsets)
    i_p, i_f = nl.mgrid[0:8, 0:4]
    gathered = nl.zeros((8, 16), np.float32)
    scattered = nl.zeros((8, 16), np.float32)
    for at, engine in enumerate(ENGINES):
        mask = None if at else i_p < 5
        gathered[:, nl.ds(4 * at, 4)] = nisa.tensor_copy_dynamic_src(
            x[i_p, offset[0, at] + i_f], engine=engine, mask=mask
        )
        nisa.tensor_copy_dynamic_dst(
            dst=scattered[i_p, offset[0, at] + i_f], src=x[:, nl.ds(4 * at, 4)], engine=engine, mask=mask
        )
    gathered_out = nl.ndarray(gathered.shape, gathered.dtype, buffer=nl.shared_hbm)
    nl.store(gathered_out, gathered)
    scattered_out = nl.ndarray(scattered.shape, scattered.dtype, buffer=nl.shared_hbm)
    nl.store(scattered_out, scattered)
    return gathered_out, scattered_out


def reference(values, offsets):
    columns = (offsets.T + np.arange(4)).ravel()
    gathered, scattered = values[:, columns], np.zeros_like(values)
    scattered[:, columns] = values
    gathered[5:, :4] = scattered[5:, columns[:4]] = 0
    return gathered, scattered


if __name__ == "__main__":
    dynamic_copies(np.random.default_rng(0).random((8, 16), np.float32), np.array([[8, 0, 12, 4]], np.int32))
