import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def interleave(x: nt.tensor[[6, 8, 16], np.float32]):
    woven = nl.ndarray((6, 8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    blocks = nl.ndarray((2, 3, par_dim(8), 16), dtype=np.float32)
    for i in nl.affine_range(6):
        blocks[i // 3, i % 3] = nl.load(x[i, :, :])
    for i in nl.affine_range(6):
        nl.store(woven[i, :, :], value=blocks[i % 2, i // 2])
    return woven


if __name__ == "__main__":
    x = np.zeros((6, 8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(interleave, platform_target="trn1"), x)
