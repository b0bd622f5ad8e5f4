import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def relative_bias(scores: nt.tensor[[2, 8, 8], np.float32], table: nt.tensor[[2, 15], np.float32]):
    p8 = nl.arange(8)[:, None]
    f8 = nl.arange(8)[None, :]
    out = nl.ndarray((2, 8, 8), dtype=np.float32, buffer=nl.shared_hbm)
    for head in nl.affine_range(2):
        scores_tile = nl.load(scores[head, :, :])
        table_tile = nl.load(table[head, p8 + 7 - f8])
        add_result = nisa.tensor_tensor(scores_tile, table_tile, op=nl.add)
        nl.store(out[head, :, :], value=add_result)
    return out


if __name__ == "__main__":
    scores = np.zeros((2, 8, 8), dtype=np.float32)
    table = np.zeros((2, 15), dtype=np.float32)
    nki.simulate_kernel(nki.jit(relative_bias, platform_target="trn1"), scores, table)
