import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def block_sparse_matmul(blocks: nt.tensor[[3, 4, 8, 8], np.float32], x: nt.tensor[[4, 8, 5], np.float32]):
    out = nl.ndarray((3, 8, 5), dtype=np.float32, buffer=nl.shared_hbm)
    total = nl.zeros((8, 5), dtype=np.float32, buffer=nl.psum)
    blocks_tile = nl.load(blocks[0, 0, :, :])
    x_tile = nl.load(x[0, :, :])
    total[...] += nisa.nc_matmul(blocks_tile, x_tile)
    blocks_tile_1 = nl.load(blocks[0, 2, :, :])
    x_tile_1 = nl.load(x[2, :, :])
    total[...] += nisa.nc_matmul(blocks_tile_1, x_tile_1)
    total_sbuf = nl.copy(total)
    nl.store(out[0, :, :], value=total_sbuf)
    total_1 = nl.zeros((8, 5), dtype=np.float32, buffer=nl.psum)
    blocks_tile_2 = nl.load(blocks[1, 1, :, :])
    x_tile_2 = nl.load(x[1, :, :])
    total_1[...] += nisa.nc_matmul(blocks_tile_2, x_tile_2)
    total_sbuf_1 = nl.copy(total_1)
    nl.store(out[1, :, :], value=total_sbuf_1)
    total_2 = nl.zeros((8, 5), dtype=np.float32, buffer=nl.psum)
    blocks_tile_3 = nl.load(blocks[2, 0, :, :])
    x_tile_3 = nl.load(x[0, :, :])
    total_2[...] += nisa.nc_matmul(blocks_tile_3, x_tile_3)
    blocks_tile_4 = nl.load(blocks[2, 1, :, :])
    x_tile_4 = nl.load(x[1, :, :])
    total_2[...] += nisa.nc_matmul(blocks_tile_4, x_tile_4)
    blocks_tile_5 = nl.load(blocks[2, 3, :, :])
    x_tile_5 = nl.load(x[3, :, :])
    total_2[...] += nisa.nc_matmul(blocks_tile_5, x_tile_5)
    total_sbuf_2 = nl.copy(total_2)
    nl.store(out[2, :, :], value=total_sbuf_2)
    return out


if __name__ == "__main__":
    blocks = np.zeros((3, 4, 8, 8), dtype=np.float32)
    x = np.zeros((4, 8, 5), dtype=np.float32)
    nki.simulate_kernel(nki.jit(block_sparse_matmul, platform_target="trn1"), blocks, x)
