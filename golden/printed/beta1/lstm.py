import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def lstm(x: nt.tensor[[5, 4, 24], np.float32], recurrent: nt.tensor[[6, 24], np.float32]):
    weights = nl.load(recurrent)
    hidden = nl.zeros((4, 6), dtype=np.float32)
    cell = nl.zeros((4, 6), dtype=np.float32)
    out = nl.ndarray((5, 4, 6), dtype=np.float32, buffer=nl.shared_hbm)
    for t in nl.sequential_range(5):
        x_tile = nl.load(x[t, :, :])
        transposed = nisa.nc_transpose(hidden)
        matmul_result = nisa.nc_matmul(transposed, weights)
        gates = nisa.tensor_tensor(x_tile, matmul_result, op=nl.add)
        opened = nisa.activation(op=nl.sigmoid, data=gates[:, 0:18])
        multiply_result = nisa.tensor_tensor(opened[:, 0:6], cell, op=nl.multiply)
        tanh_result = nisa.activation(op=nl.tanh, data=gates[:, 18:24])
        multiply_result_1 = nisa.tensor_tensor(opened[:, 6:12], tanh_result, op=nl.multiply)
        cell[...] = nisa.tensor_tensor(multiply_result, multiply_result_1, op=nl.add)
        tanh_result_1 = nisa.activation(op=nl.tanh, data=cell)
        hidden[...] = nisa.tensor_tensor(opened[:, 12:18], tanh_result_1, op=nl.multiply)
        nl.store(out[t, :, :], value=hidden)
    return out


if __name__ == "__main__":
    x = np.zeros((5, 4, 24), dtype=np.float32)
    recurrent = np.zeros((6, 24), dtype=np.float32)
    nki.simulate_kernel(nki.jit(lstm, platform_target="trn1"), x, recurrent)
