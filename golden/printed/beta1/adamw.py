import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def adamw(weights: nt.tensor[[8, 16], np.float32], gradient: nt.tensor[[8, 16], np.float32], moments: nt.tensor[[2, 8, 16], np.float32]):
    g = nl.load(gradient)
    moments_tile = nl.load(moments[0, :, :])
    multiply_result = nisa.tensor_scalar(data=moments_tile, op0=nl.multiply, operand0=0.9, reverse0=True)
    multiply_result_1 = nisa.tensor_scalar(data=g, op0=nl.multiply, operand0=0.1, reverse0=True)
    first = nisa.tensor_tensor(multiply_result, multiply_result_1, op=nl.add)
    moments_tile_1 = nl.load(moments[1, :, :])
    multiply_result_2 = nisa.tensor_scalar(data=moments_tile_1, op0=nl.multiply, operand0=0.99, reverse0=True)
    multiply_result_3 = nisa.tensor_scalar(data=g, op0=nl.multiply, operand0=0.01, reverse0=True)
    multiply_result_4 = nisa.tensor_tensor(multiply_result_3, g, op=nl.multiply)
    second = nisa.tensor_tensor(multiply_result_2, multiply_result_4, op=nl.add)
    divide_result = nl.divide(first, 0.2709999999999999, dtype=np.float32)
    divide_result_1 = nl.divide(second, 0.029700999999999977, dtype=np.float32)
    sqrt_result = nisa.activation(op=nl.sqrt, data=divide_result_1)
    add_result = nisa.tensor_scalar(data=sqrt_result, op0=nl.add, operand0=1e-08)
    change = nl.divide(divide_result, add_result, dtype=np.float32)
    weights_tile = nl.load(weights)
    multiply_result_5 = nisa.tensor_scalar(data=weights_tile, op0=nl.multiply, operand0=0.999, reverse0=True)
    multiply_result_6 = nisa.tensor_scalar(data=change, op0=nl.multiply, operand0=0.01, reverse0=True)
    updated = nisa.tensor_tensor(multiply_result_5, multiply_result_6, op=nl.subtract)
    updated_out = nl.ndarray((8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(updated_out, value=updated)
    first_out = nl.ndarray((8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(first_out, value=first)
    second_out = nl.ndarray((8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(second_out, value=second)
    return updated_out, first_out, second_out


if __name__ == "__main__":
    weights = np.zeros((8, 16), dtype=np.float32)
    gradient = np.zeros((8, 16), dtype=np.float32)
    moments = np.zeros((2, 8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(adamw, platform_target="trn1"), weights, gradient, moments)
