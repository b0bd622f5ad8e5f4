import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def chunked_linear_attention(q: nt.tensor[[24, 4], np.float32], k: nt.tensor[[24, 4], np.float32], v: nt.tensor[[24, 5], np.float32]):
    p8 = nl.arange(8)[:, None]
    f8 = nl.arange(8)[None, :]
    out = nl.ndarray((24, 5), dtype=np.float32, buffer=nl.shared_hbm)
    state = nl.zeros((4, 5), dtype=np.float32)
    for chunk in nl.sequential_range(3):
        queries = nl.load_transpose2d(q[nl.ds(8 * chunk, 8), :])
        values = nl.load(v[nl.ds(8 * chunk, 8), :])
        k_tile = nl.load_transpose2d(k[nl.ds(8 * chunk, 8), :])
        matmul_result = nisa.nc_matmul(k_tile, queries)
        scores = nl.copy(matmul_result)
        mixed = nl.zeros((8, 5), dtype=np.float32, buffer=nl.psum)
        affine_select_result = nisa.affine_select(pred=f8 >= p8, on_true_tile=scores, on_false_value=0.0)
        mixed[...] += nisa.nc_matmul(affine_select_result, values)
        mixed[...] += nisa.nc_matmul(queries, state)
        mixed_sbuf = nl.copy(mixed)
        nl.store(out[nl.ds(8 * chunk, 8), :], value=mixed_sbuf)
        k_tile_1 = nl.load(k[nl.ds(8 * chunk, 8), :])
        matmul_result_1 = nisa.nc_matmul(k_tile_1, values)
        state[...] = nisa.tensor_tensor(state, matmul_result_1, op=nl.add)
    return out


if __name__ == "__main__":
    q = np.zeros((24, 4), dtype=np.float32)
    k = np.zeros((24, 4), dtype=np.float32)
    v = np.zeros((24, 5), dtype=np.float32)
    nki.simulate_kernel(nki.jit(chunked_linear_attention, platform_target="trn1"), q, k, v)
