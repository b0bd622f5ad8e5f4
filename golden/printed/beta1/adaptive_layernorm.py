import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def adaptive_layernorm(x: nt.tensor[[2, 6, 8], np.float32], modulation: nt.tensor[[2, 16], np.float32]):
    sample = nl.program_id(0)
    tile = nl.load(x[sample, :, :])
    sum = nisa.tensor_reduce(nl.add, data=tile, axis=[1], keepdims=True)
    multiply_result = nisa.tensor_scalar(data=sum, op0=nl.multiply, operand0=0.125)
    subtract_result = nisa.tensor_scalar(data=tile, op0=nl.subtract, operand0=multiply_result)
    sum_1 = nisa.tensor_reduce(nl.add, data=tile, axis=[1], keepdims=True)
    mean = nisa.tensor_scalar(data=sum_1, op0=nl.multiply, operand0=0.125)
    centred = nisa.tensor_scalar(data=tile, op0=nl.subtract, operand0=mean)
    squares = nisa.activation(op=nl.square, data=centred)
    sum_2 = nisa.tensor_reduce(nl.add, data=squares, axis=[1])
    multiply_result_1 = nisa.tensor_scalar(data=sum_2, op0=nl.multiply, operand0=0.125)
    add_result = nisa.tensor_scalar(data=multiply_result_1, op0=nl.add, operand0=1e-06)
    rsqrt_result = nisa.activation(op=nl.rsqrt, data=add_result)
    normed = nisa.tensor_scalar(data=subtract_result, op0=nl.multiply, operand0=rsqrt_result)
    modulation_tile = nl.load(modulation[nl.ds(sample, 1), :])
    out = nl.ndarray((2, 6, 8), dtype=np.float32, buffer=nl.shared_hbm)
    add_result_1 = nisa.tensor_scalar(data=modulation_tile[:, 0:8].broadcast_to((6, 8)), op0=nl.add, operand0=1.0, reverse0=True)
    multiply_result_2 = nisa.tensor_tensor(normed, add_result_1, op=nl.multiply)
    add_result_2 = nisa.tensor_tensor(multiply_result_2, modulation_tile[:, 8:16].broadcast_to((6, 8)), op=nl.add)
    nl.store(out[sample, :, :], value=add_result_2)
    return out


if __name__ == "__main__":
    x = np.zeros((2, 6, 8), dtype=np.float32)
    modulation = np.zeros((2, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(adaptive_layernorm, platform_target="trn1")[2], x, modulation)
