import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def causal_block_sums(x: nt.tensor[[5, 4, 6], np.float32]):
    out = nl.ndarray((5, 4, 6), dtype=np.float32, buffer=nl.shared_hbm)
    for i in nl.affine_range(5):
        total = nl.zeros((4, 6), dtype=np.float32)
        for j in nl.affine_range(5):
            x_tile = nl.load(x[j, :, :], mask=i >= j)
            total[...] = nl.loop_reduce(x_tile, op=np.add, loop_indices=[j], mask=i >= j)
        nl.store(out[i, :, :], value=total)
    return out


if __name__ == "__main__":
    x = np.zeros((5, 4, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(causal_block_sums, platform_target="trn1"), x)
