import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def transposes(matrix: nt.tensor[[8, 16], np.float16], cube: nt.tensor[[2, 3, 4], np.float16]):
    f16 = nl.arange(16)[None, :]
    x = nl.load(matrix)
    results = nl.zeros((16, 8, 8), dtype=np.float16)
    results[:, 0, :] = nl.load_transpose2d(matrix)
    results[:, 1, :] = nisa.dma_transpose(x, dge_mode=nisa.dge_mode.none)
    results[:, 2, :] = nisa.dma_transpose(x, dge_mode=nisa.dge_mode.swdge)
    results[:, 3, :] = nisa.dma_transpose(x, dge_mode=nisa.dge_mode.hwdge)
    transpose_result = nisa.nc_transpose(x, engine=nisa.engine.tensor)
    results[:, 4, :] = nl.copy(transpose_result)
    results[:, 5, :] = nisa.nc_transpose(x, engine=nisa.engine.vector)
    results[:, 6, :] = nisa.nc_transpose(x, mask=f16 < 10)
    results[:, 7, :] = nl.load_transpose2d(matrix, mask=f16 < 10)
    turned = nisa.dma_transpose(cube)
    results_out = nl.ndarray((16, 8, 8), dtype=np.float16, buffer=nl.shared_hbm)
    nl.store(results_out, value=results)
    turned_out = nl.ndarray((4, 3, 2), dtype=np.float16, buffer=nl.shared_hbm)
    nl.store(turned_out, value=turned)
    return results_out, turned_out


if __name__ == "__main__":
    matrix = np.zeros((8, 16), dtype=np.float16)
    cube = np.zeros((2, 3, 4), dtype=np.float16)
    nki.simulate_kernel(nki.jit(transposes, platform_target="trn2"), matrix, cube)
