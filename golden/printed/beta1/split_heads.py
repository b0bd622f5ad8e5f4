import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def split_heads(projected: nt.tensor[[6, 24], nl.bfloat16]):
    projected_tile = nl.load(projected)
    tile = nl.ndarray((2, 6, 4), dtype=nl.bfloat16, buffer=nl.shared_hbm)
    tile_1 = nl.ndarray((2, 6, 4), dtype=nl.bfloat16, buffer=nl.shared_hbm)
    tile_2 = nl.ndarray((2, 6, 4), dtype=nl.bfloat16, buffer=nl.shared_hbm)
    for head in nl.affine_range(2):
        nl.store(tile[head, :, :], value=projected_tile.reshape((6, 3, 2, 4))[:, 0, head, :])
        nl.store(tile_1[head, :, :], value=projected_tile.reshape((6, 3, 2, 4))[:, 1, head, :])
        nl.store(tile_2[head, :, :], value=projected_tile.reshape((6, 3, 2, 4))[:, 2, head, :])
    return tile, tile_1, tile_2


if __name__ == "__main__":
    projected = np.zeros((6, 24), dtype=nl.bfloat16)
    nki.simulate_kernel(nki.jit(split_heads, platform_target="trn1"), projected)
