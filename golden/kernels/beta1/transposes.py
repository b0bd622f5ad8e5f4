"""Transposes by DMA, by the Tensor engine and by the Vector engine."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit(platform_target="trn2")
def transposes(matrix, cube):
    x = nl.load(matrix)
    i_f = nl.arange(16)[None, :]
    results = nl.zeros((16, 8, 8), np.float16)
    results[:, 0] = nl.load_transpose2d(matrix)
    for at, mode in enumerate((nisa.dge_mode.none, nisa.dge_mode.swdge, nisa.dge_mode.hwdge), 1):
        results[:, at] = nisa.dma_transpose(x, dge_mode=mode)
    results[:, 4] = nisa.nc_transpose(x, engine=nisa.tensor_engine)
    results[:, 5] = nisa.nc_transpose(x, engine=nisa.vector_engine)
    results[:, 6] = nl.transpose(x, mask=i_f < 10)
    results[:, 7] = nl.load_transpose2d(matrix, mask=i_f < 10)
    turned = nisa.dma_transpose(cube, axes=(2, 1, 0))
    results_out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(results_out, results)
    turned_out = nl.ndarray(turned.shape, turned.dtype, buffer=nl.shared_hbm)
    nl.store(turned_out, turned)
    return results_out, turned_out


def reference(matrix, cube):
    masked = (matrix * (np.arange(16) < 10)).T
    return np.stack([matrix.T] * 6 + [masked] * 2, axis=1), cube.transpose(2, 1, 0)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    transposes(random.random((8, 16)).astype(np.float16), random.random((2, 3, 4)).astype(np.float16))
