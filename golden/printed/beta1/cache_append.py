import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def cache_append(cache: nt.mutable_tensor[[3, 10, 4], np.float32], fresh: nt.tensor[[3, 4], np.float32], lengths: nt.tensor[[3, 1], np.int32]):
    f4 = nl.arange(4)[None, :]
    for sequence in nl.affine_range(3):
        lengths_tile = nl.load(lengths[sequence, 0])
        fresh_tile = nl.load(fresh[nl.ds(sequence, 1), :])
        nl.store(cache[sequence, lengths_tile, f4], value=fresh_tile)
    return cache


if __name__ == "__main__":
    cache = np.zeros((3, 10, 4), dtype=np.float32)
    fresh = np.zeros((3, 4), dtype=np.float32)
    lengths = np.zeros((3, 1), dtype=np.int32)
    nki.simulate_kernel(nki.jit(cache_append, platform_target="trn1"), cache, fresh, lengths)
