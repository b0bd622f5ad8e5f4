import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def roll_rows(x: nt.tensor[[20, 4], np.float16]):
    out = nl.ndarray((20, 4), dtype=np.float16, buffer=nl.shared_hbm)
    nisa.dma_copy(dst=out[7:20, :], src=x[0:13, :])
    nisa.dma_copy(dst=out[0:7, :], src=x[13:20, :])
    return out


if __name__ == "__main__":
    x = np.zeros((20, 4), dtype=np.float16)
    nki.simulate_kernel(nki.jit(roll_rows, platform_target="trn1"), x)
