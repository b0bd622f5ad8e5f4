import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def gathers(values: nt.tensor[[32, 24], np.float32], shared: nt.tensor[[32, 2], np.uint16], own: nt.tensor[[32, 5], np.uint32]):
    p32 = nl.arange(32)[:, None]
    p32_4d = nl.arange(32)[:, None, None, None]
    x2_4d = nl.arange(2)[None, :, None, None]
    y16_4d = nl.arange(16)[None, None, :, None]
    x = nl.load(values)
    index = nl.load(shared)
    pairs = nisa.local_gather(src_buffer=x, index=index, num_elem_per_idx=2, num_valid_indices=20)
    singles = nl.zeros((32, 32), dtype=np.float32)
    singles[p32_4d, 16 * x2_4d + y16_4d] = nisa.local_gather(src_buffer=x, index=index, mask=p32_4d < 16)
    picked = nl.zeros((32, 5), dtype=np.float32)
    own_tile = nl.load(own)
    picked[...] = nl.gather_flattened(data=x, indices=own_tile, mask=p32 < 20)
    pairs_out = nl.ndarray((32, 20, 2), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(pairs_out, value=pairs)
    singles_out = nl.ndarray((32, 32), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(singles_out, value=singles)
    picked_out = nl.ndarray((32, 5), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(picked_out, value=picked)
    return pairs_out, singles_out, picked_out


if __name__ == "__main__":
    values = np.zeros((32, 24), dtype=np.float32)
    shared = np.zeros((32, 2), dtype=np.uint16)
    own = np.zeros((32, 5), dtype=np.uint32)
    nki.simulate_kernel(nki.jit(gathers, platform_target="trn1"), values, shared, own)
