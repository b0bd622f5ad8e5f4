import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def group_norm(x: nt.tensor[[4, 3, 10], np.float32], gain: nt.tensor[[4, 3, 1], np.float32]):
    tile = nl.load(x)
    sum = nisa.tensor_reduce(nl.add, data=tile, axis=[1, 2], keepdims=True)
    multiply_result = nisa.tensor_scalar(data=sum, op0=nl.multiply, operand0=0.03333333333333333)
    centred = nisa.tensor_scalar(data=tile, op0=nl.subtract, operand0=multiply_result[:, 0, 0])
    square_result = nisa.activation(op=nl.square, data=centred)
    sum_1 = nisa.tensor_reduce(nl.add, data=square_result, axis=[1, 2], keepdims=True)
    multiply_result_1 = nisa.tensor_scalar(data=sum_1, op0=nl.multiply, operand0=0.03333333333333333)
    add_result = nisa.tensor_scalar(data=multiply_result_1, op0=nl.add, operand0=1e-05)
    scale = nisa.activation(op=nl.rsqrt, data=add_result)
    multiply_result_2 = nisa.tensor_scalar(data=centred, op0=nl.multiply, operand0=scale[:, 0, 0])
    gain_tile = nl.load(gain)
    normed = nisa.tensor_tensor(multiply_result_2, gain_tile.broadcast_to((4, 3, 10)), op=nl.multiply)
    out = nl.ndarray((4, 3, 10), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=normed)
    return out


if __name__ == "__main__":
    x = np.zeros((4, 3, 10), dtype=np.float32)
    gain = np.zeros((4, 3, 1), dtype=np.float32)
    nki.simulate_kernel(nki.jit(group_norm, platform_target="trn1"), x, gain)
