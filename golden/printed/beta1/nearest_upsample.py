import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def nearest_upsample(image: nt.tensor[[3, 4, 5], np.float32]):
    p3_5d = nl.arange(3)[:, None, None, None, None]
    x4_5d = nl.arange(4)[None, :, None, None, None]
    z5_5d = nl.arange(5)[None, None, None, :, None]
    image_tile = nl.load(image)
    repeated = nl.copy(image_tile[p3_5d, x4_5d, z5_5d].broadcast_to((3, 4, 2, 5, 2)))
    out = nl.ndarray((3, 8, 10), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=repeated.reshape((3, 8, 10)))
    return out


if __name__ == "__main__":
    image = np.zeros((3, 4, 5), dtype=np.float32)
    nki.simulate_kernel(nki.jit(nearest_upsample, platform_target="trn1"), image)
