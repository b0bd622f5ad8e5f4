import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def online_softmax(x: nt.tensor[[8, 64], np.float32]):
    peak = nl.full((8, 1), -1e30, dtype=np.float32)
    total = nl.zeros((8, 1), dtype=np.float32)
    for chunk in nl.sequential_range(4):
        tile = nl.load(x[:, nl.ds(16 * chunk, 16)])
        maximum_result = nisa.tensor_reduce(nl.maximum, data=tile, axis=[1], keepdims=True)
        higher = nisa.tensor_tensor(peak, maximum_result, op=nl.maximum)
        subtract_result = nisa.tensor_tensor(peak, higher, op=nl.subtract)
        exp_result = nisa.activation(op=nl.exp, data=subtract_result)
        multiply_result = nisa.tensor_tensor(total, exp_result, op=nl.multiply)
        subtract_result_1 = nisa.tensor_scalar(data=tile, op0=nl.subtract, operand0=higher)
        exp_result_1 = nisa.activation(op=nl.exp, data=subtract_result_1)
        add_result = nisa.tensor_reduce(nl.add, data=exp_result_1, axis=[1], keepdims=True)
        total[...] = nisa.tensor_tensor(multiply_result, add_result, op=nl.add)
        peak[...] = nl.copy(higher)
    out = nl.ndarray((8, 64), dtype=np.float32, buffer=nl.shared_hbm)
    for chunk in nl.affine_range(4):
        x_tile = nl.load(x[:, nl.ds(16 * chunk, 16)])
        subtract_result = nisa.tensor_scalar(data=x_tile, op0=nl.subtract, operand0=peak)
        exp_result = nisa.activation(op=nl.exp, data=subtract_result)
        divide_result = nl.divide(exp_result, total, dtype=np.float32)
        nl.store(out[:, nl.ds(16 * chunk, 16)], value=divide_result)
    return out


if __name__ == "__main__":
    x = np.zeros((8, 64), dtype=np.float32)
    nki.simulate_kernel(nki.jit(online_softmax, platform_target="trn1"), x)
