import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def row_gradient(x: nt.tensor[[5, 8, 16], np.float32]):
    gradient = nl.ndarray((5, 8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    for row in nl.affine_range(5):
        if row == 0:
            x_tile = nl.load(x[1, :, :])
            x_tile_1 = nl.load(x[0, :, :])
            change = nisa.tensor_tensor(x_tile, x_tile_1, op=nl.subtract)
            nl.store(gradient[row, :, :], value=change)
        elif row < 4:
            x_tile = nl.load(x[row + 1, :, :])
            x_tile_2 = nl.load(x[row - 1, :, :])
            change = nisa.tensor_tensor(x_tile, x_tile_2, op=nl.subtract)
            multiply_result = nisa.tensor_scalar(data=change, op0=nl.multiply, operand0=0.5)
            nl.store(gradient[row, :, :], value=multiply_result)
        else:
            x_tile = nl.load(x[row, :, :])
            x_tile_3 = nl.load(x[row - 1, :, :])
            change = nisa.tensor_tensor(x_tile, x_tile_3, op=nl.subtract)
            nl.store(gradient[row, :, :], value=change)
    return gradient


if __name__ == "__main__":
    x = np.zeros((5, 8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(row_gradient, platform_target="trn1"), x)
