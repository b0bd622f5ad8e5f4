import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def pixel_shuffle(planes: nt.tensor[[12, 4, 5], np.float32]):
    p3_3d = nl.arange(3)[:, None, None]
    x4_3d = nl.arange(4)[None, :, None]
    y5_3d = nl.arange(5)[None, None, :]
    out = nl.ndarray((3, 8, 10), dtype=np.float32, buffer=nl.shared_hbm)
    for corner in nl.affine_range(4):
        planes_tile = nl.load(planes[corner + 4 * p3_3d, x4_3d, y5_3d])
        nl.store(out[p3_3d, corner // 2 + 2 * x4_3d, corner % 2 + 2 * y5_3d], value=planes_tile)
    return out


if __name__ == "__main__":
    planes = np.zeros((12, 4, 5), dtype=np.float32)
    nki.simulate_kernel(nki.jit(pixel_shuffle, platform_target="trn1"), planes)
