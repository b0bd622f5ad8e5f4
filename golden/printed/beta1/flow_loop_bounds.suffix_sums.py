import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def suffix_sums(x: nt.tensor[[4, 8, 16], np.float32]):
    sums = nl.ndarray((4, 8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    for first in nl.sequential_range(3, -1, -1):
        total = nl.zeros((8, 16), dtype=np.float32)
        for other in nl.sequential_range(first, 4):
            x_tile = nl.load(x[other, :, :])
            total[...] = nisa.tensor_tensor(total, x_tile, op=nl.add)
        nl.store(sums[first, :, :], value=total)
    return sums


if __name__ == "__main__":
    x = np.zeros((4, 8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(suffix_sums, platform_target="trn1"), x)
