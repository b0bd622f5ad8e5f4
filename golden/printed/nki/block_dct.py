import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np

CONSTANT_VALUES = np.array([[1.0, 0.98078525, 0.9238795, 0.8314696, 0.70710677, 0.55557024, 0.38268343, 0.19509032], [1.0, 0.8314696, 0.38268343, -0.19509032, -0.70710677, -0.98078525, -0.9238795, -0.55557024], [1.0, 0.55557024, -0.38268343, -0.98078525, -0.70710677, 0.19509032, 0.9238795, 0.8314696], [1.0, 0.19509032, -0.9238795, -0.55557024, 0.70710677, 0.8314696, -0.38268343, -0.98078525], [1.0, -0.19509032, -0.9238795, 0.55557024, 0.70710677, -0.8314696, -0.38268343, 0.98078525], [1.0, -0.55557024, -0.38268343, 0.98078525, -0.70710677, -0.19509032, 0.9238795, -0.8314696], [1.0, -0.8314696, 0.38268343, 0.19509032, -0.70710677, 0.98078525, -0.9238795, 0.55557024], [1.0, -0.98078525, 0.9238795, -0.8314696, 0.70710677, -0.55557024, 0.38268343, -0.19509032]], dtype=np.float32)


@nki.jit
def block_dct(blocks: "float32[3, 8, 8]"):
    constant = nl.shared_constant(CONSTANT_VALUES)
    out = nl.ndarray((3, 8, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    basis = nl.ndarray((8, 8), dtype=nl.float32)
    nisa.dma_copy(dst=basis, src=constant)
    for at in range(3):
        blocks_tile = nl.ndarray((8, 8), dtype=nl.float32)
        nisa.dma_copy(dst=blocks_tile, src=blocks[at, :, :])
        product = nl.ndarray((8, 8), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(dst=product, stationary=blocks_tile, moving=basis)
        half = nl.ndarray((8, 8), dtype=nl.float32)
        nisa.tensor_copy(dst=half, src=product)
        product_1 = nl.ndarray((8, 8), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(dst=product_1, stationary=half, moving=basis)
        product_copy = nl.ndarray((8, 8), dtype=nl.float32)
        nisa.tensor_copy(dst=product_copy, src=product_1)
        nisa.dma_copy(dst=out[at, :, :], src=product_copy)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    blocks = np.zeros((3, 8, 8), dtype=np.float32)
    nki.simulate(block_dct[1])(blocks)
