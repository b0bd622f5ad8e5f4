import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def gru(x: "float32[5, 6, 3, 3]", recurrent: "float32[6, 3, 6]"):
    out = nl.ndarray((6, 3), dtype=nl.float32, buffer=nl.shared_hbm)
    weights = nl.ndarray((6, 3, 6), dtype=nl.float32)
    nisa.dma_copy(dst=weights, src=recurrent)
    hidden = nl.ndarray((6, 3), dtype=nl.float32)
    nisa.memset(dst=hidden, value=0)
    for t in range(5):
        given = nl.ndarray((6, 3, 3), dtype=nl.float32)
        nisa.dma_copy(dst=given, src=x[t, :, :, :])
        product = []
        for slot in range(3):
            product.append(nl.ndarray((6, 3), dtype=nl.float32, buffer=nl.psum))
        for t_1 in range(3):
            nisa.nc_matmul(dst=product[t_1], stationary=weights[:, t_1, :], moving=hidden)
        add_result = nl.ndarray((6, 3), dtype=nl.float32)
        nisa.tensor_tensor(dst=add_result, data1=product[0], data2=given[:, 0, :], op=nl.add)
        sigmoid_result = nl.ndarray((6, 3), dtype=nl.float32)
        nisa.activation(dst=sigmoid_result, op=nl.sigmoid, data=add_result)
        multiply_result = nl.ndarray((6, 3), dtype=nl.float32)
        nisa.tensor_tensor(dst=multiply_result, data1=sigmoid_result, data2=product[2], op=nl.multiply)
        add_result_1 = nl.ndarray((6, 3), dtype=nl.float32)
        nisa.tensor_tensor(dst=add_result_1, data1=given[:, 2, :], data2=multiply_result, op=nl.add)
        candidate = nl.ndarray((6, 3), dtype=nl.float32)
        nisa.activation(dst=candidate, op=nl.tanh, data=add_result_1)
        add_result_2 = nl.ndarray((6, 3), dtype=nl.float32)
        nisa.tensor_tensor(dst=add_result_2, data1=product[1], data2=given[:, 1, :], op=nl.add)
        sigmoid_result_1 = nl.ndarray((6, 3), dtype=nl.float32)
        nisa.activation(dst=sigmoid_result_1, op=nl.sigmoid, data=add_result_2)
        subtract_result = nl.ndarray((6, 3), dtype=nl.float32)
        nisa.tensor_tensor(dst=subtract_result, data1=hidden, data2=candidate, op=nl.subtract)
        kept = nl.ndarray((6, 3), dtype=nl.float32)
        nisa.tensor_tensor(dst=kept, data1=sigmoid_result_1, data2=subtract_result, op=nl.multiply)
        nisa.tensor_tensor(dst=hidden, data1=candidate, data2=kept, op=nl.add)
    nisa.dma_copy(dst=out, src=hidden)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((5, 6, 3, 3), dtype=np.float32)
    recurrent = np.zeros((6, 3, 6), dtype=np.float32)
    nki.simulate(gru[1])(x, recurrent)
