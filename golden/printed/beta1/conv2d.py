import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def conv2d(image: nt.tensor[[4, 7, 8], np.float32], filters: nt.tensor[[3, 3, 4, 5], np.float32]):
    pixels = nl.load(image)
    total = nl.zeros((5, 5, 6), dtype=np.float32, buffer=nl.psum)
    for down in nl.affine_range(3):
        for across in nl.affine_range(3):
            filters_tile = nl.load(filters[down, across, :, :])
            total[...] += nisa.nc_matmul(filters_tile, pixels[:, nl.ds(down, 5), nl.ds(across, 6)])
    out = nl.ndarray((5, 5, 6), dtype=np.float32, buffer=nl.shared_hbm)
    total_sbuf = nl.copy(total)
    nl.store(out, value=total_sbuf)
    return out


if __name__ == "__main__":
    image = np.zeros((4, 7, 8), dtype=np.float32)
    filters = np.zeros((3, 3, 4, 5), dtype=np.float32)
    nki.simulate_kernel(nki.jit(conv2d, platform_target="trn1"), image, filters)
