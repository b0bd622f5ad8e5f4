import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def sliding_window_scores(q: nt.tensor[[4, 32], np.float32], k: nt.tensor[[4, 32], np.float32]):
    p8 = nl.arange(8)[:, None]
    f8 = nl.arange(8)[None, :]
    out = nl.ndarray((32, 32), dtype=np.float32, buffer=nl.shared_hbm)
    for i in nl.affine_range(4):
        for j in nl.affine_range(4):
            scores = nl.zeros((8, 8), dtype=np.float32)
            if (i >= j) & (j + 1 >= i):
                q_tile = nl.load(q[:, nl.ds(8 * i, 8)])
                k_tile = nl.load(k[:, nl.ds(8 * j, 8)])
                matmul_result = nisa.nc_matmul(q_tile, k_tile)
                full = nl.copy(matmul_result)
                affine_select_result = nisa.affine_select(pred=8 * i + p8 >= 8 * j + f8, on_true_tile=full, on_false_value=0.0)
                scores[...] = nisa.affine_select(pred=8 * j + f8 + 5 >= 8 * i + p8, on_true_tile=affine_select_result, on_false_value=0.0)
            nl.store(out[nl.ds(8 * i, 8), nl.ds(8 * j, 8)], value=scores)
    return out


if __name__ == "__main__":
    q = np.zeros((4, 32), dtype=np.float32)
    k = np.zeros((4, 32), dtype=np.float32)
    nki.simulate_kernel(nki.jit(sliding_window_scores, platform_target="trn1"), q, k)
