import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def byte_swap(words: nt.tensor[[4, 5], np.uint32]):
    p4_3d = nl.arange(4)[:, None, None]
    x5_3d = nl.arange(5)[None, :, None]
    y4_3d = nl.arange(4)[None, None, :]
    words_tile = nl.load(words)
    swapped = nl.ndarray((4, 5), dtype=np.uint32)
    swapped.view(np.uint8)[p4_3d, 4 * x5_3d + y4_3d] = nl.copy(words_tile.view(np.uint8)[p4_3d, 4 * x5_3d + 3 - y4_3d])
    out = nl.ndarray((4, 5), dtype=np.uint32, buffer=nl.shared_hbm)
    nl.store(out, value=swapped)
    return out


if __name__ == "__main__":
    words = np.zeros((4, 5), dtype=np.uint32)
    nki.simulate_kernel(nki.jit(byte_swap, platform_target="trn1"), words)
