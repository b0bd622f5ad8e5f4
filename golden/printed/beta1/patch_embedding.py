import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def patch_embedding(image: nt.tensor[[12, 16], np.float32], weight: nt.tensor[[4, 4, 6], np.float32]):
    p4_3d = nl.arange(4)[:, None, None]
    x3_3d = nl.arange(3)[None, :, None]
    y4_3d = nl.arange(4)[None, None, :]
    total = nl.zeros((6, 3, 4), dtype=np.float32, buffer=nl.psum)
    for line in nl.affine_range(4):
        weight_tile = nl.load(weight[line, :, :])
        image_tile = nl.load(image[line + 4 * x3_3d, p4_3d + 4 * y4_3d])
        total[...] += nisa.nc_matmul(weight_tile, image_tile)
    out = nl.ndarray((6, 3, 4), dtype=np.float32, buffer=nl.shared_hbm)
    total_sbuf = nl.copy(total)
    nl.store(out, value=total_sbuf)
    return out


if __name__ == "__main__":
    image = np.zeros((12, 16), dtype=np.float32)
    weight = np.zeros((4, 4, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(patch_embedding, platform_target="trn1"), image, weight)
