import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def sobel(image: nt.tensor[[12, 14], np.uint8]):
    image_tile = nl.load(image[0:10, :], dtype=np.float32)
    image_tile_1 = nl.load(image[1:11, :], dtype=np.float32)
    image_tile_2 = nl.load(image[2:12, :], dtype=np.float32)
    multiply_result = nisa.tensor_scalar(data=image_tile_1, op0=nl.multiply, operand0=2.0, reverse0=True)
    add_result = nisa.tensor_tensor(image_tile, multiply_result, op=nl.add)
    smooth = nisa.tensor_tensor(add_result, image_tile_2, op=nl.add)
    rise = nisa.tensor_tensor(image_tile_2, image_tile, op=nl.subtract)
    across = nisa.tensor_tensor(smooth[:, 2:14], smooth[:, 0:12], op=nl.subtract)
    multiply_result_1 = nisa.tensor_scalar(data=rise[:, 1:13], op0=nl.multiply, operand0=2.0, reverse0=True)
    add_result_1 = nisa.tensor_tensor(rise[:, 0:12], multiply_result_1, op=nl.add)
    down = nisa.tensor_tensor(add_result_1, rise[:, 2:14], op=nl.add)
    multiply_result_2 = nisa.tensor_tensor(across, across, op=nl.multiply)
    multiply_result_3 = nisa.tensor_tensor(down, down, op=nl.multiply)
    add_result_2 = nisa.tensor_tensor(multiply_result_2, multiply_result_3, op=nl.add)
    strength = nisa.activation(op=nl.sqrt, data=add_result_2)
    out = nl.ndarray((10, 12), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=strength)
    return out


if __name__ == "__main__":
    image = np.zeros((12, 14), dtype=np.uint8)
    nki.simulate_kernel(nki.jit(sobel, platform_target="trn1"), image)
