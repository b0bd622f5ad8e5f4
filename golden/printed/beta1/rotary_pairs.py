import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def rotary_pairs(x: nt.tensor[[8, 12], np.float32], angles: nt.tensor[[8, 6], np.float32]):
    tile = nl.load(x)
    theta = nl.load(angles)
    cos = nl.cos(theta)
    sin = nisa.activation(op=nl.sin, data=theta)
    rotated = nl.ndarray((8, 12), dtype=np.float32)
    multiply_result = nisa.tensor_tensor(tile[:, 0:11:2], cos, op=nl.multiply)
    multiply_result_1 = nisa.tensor_tensor(tile[:, 1:12:2], sin, op=nl.multiply)
    rotated[:, 0:11:2] = nisa.tensor_tensor(multiply_result, multiply_result_1, op=nl.subtract)
    multiply_result_2 = nisa.tensor_tensor(tile[:, 0:11:2], sin, op=nl.multiply)
    multiply_result_3 = nisa.tensor_tensor(tile[:, 1:12:2], cos, op=nl.multiply)
    rotated[:, 1:12:2] = nisa.tensor_tensor(multiply_result_2, multiply_result_3, op=nl.add)
    out = nl.ndarray((8, 12), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=rotated)
    return out


if __name__ == "__main__":
    x = np.zeros((8, 12), dtype=np.float32)
    angles = np.zeros((8, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(rotary_pairs, platform_target="trn1"), x, angles)
