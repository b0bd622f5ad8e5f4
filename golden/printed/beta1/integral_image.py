import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim

CONSTANT_VALUES = np.array([[1.0, 1.0, 1.0, 1.0, 1.0, 1.0], [0.0, 1.0, 1.0, 1.0, 1.0, 1.0], [0.0, 0.0, 1.0, 1.0, 1.0, 1.0], [0.0, 0.0, 0.0, 1.0, 1.0, 1.0], [0.0, 0.0, 0.0, 0.0, 1.0, 1.0], [0.0, 0.0, 0.0, 0.0, 0.0, 1.0]], dtype=np.float32)


@trace
def integral_image(image: nt.tensor[[6, 11], np.float32]):
    tile = nl.load(image)
    tile_1 = nl.ones((6, 11), dtype=np.float32)
    along = nisa.tensor_tensor_scan(data0=tile_1, data1=tile, initial=0.0, op0=nl.multiply, op1=nl.add)
    constant = nl.shared_constant(CONSTANT_VALUES, dtype=np.float32)
    triangle = nl.load(constant)
    area = nisa.nc_matmul(triangle, along)
    out = nl.ndarray((6, 11), dtype=np.float32, buffer=nl.shared_hbm)
    area_sbuf = nl.copy(area)
    nl.store(out, value=area_sbuf)
    return out


if __name__ == "__main__":
    image = np.zeros((6, 11), dtype=np.float32)
    nki.simulate_kernel(nki.jit(integral_image, platform_target="trn1"), image)
