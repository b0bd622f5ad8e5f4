import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def logistic_regression(x: "float32[20, 4]", labels: "float32[20, 1]"):
    out = nl.ndarray((4, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    rows = nl.ndarray((20, 4), dtype=nl.float32)
    nisa.dma_copy(dst=rows, src=x)
    columns = nl.ndarray((4, 20), dtype=nl.float32)
    nisa.dma_transpose(dst=columns, src=x)
    wanted = nl.ndarray((20, 1), dtype=nl.float32)
    nisa.dma_copy(dst=wanted, src=labels)
    weights = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.memset(dst=weights, value=0)
    for i in range(8):
        product = nl.ndarray((20, 1), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(dst=product, stationary=columns, moving=weights)
        sigmoid_result = nl.ndarray((20, 1), dtype=nl.float32)
        nisa.activation(dst=sigmoid_result, op=nl.sigmoid, data=product)
        error = nl.ndarray((20, 1), dtype=nl.float32)
        nisa.tensor_tensor(dst=error, data1=sigmoid_result, data2=wanted, op=nl.subtract)
        product_1 = nl.ndarray((4, 1), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(dst=product_1, stationary=rows, moving=error)
        nisa.scalar_tensor_tensor(dst=weights, data=product_1, op0=nl.multiply, operand0=-0.05, op1=nl.add, operand1=weights)
    nisa.dma_copy(dst=out, src=weights)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((20, 4), dtype=np.float32)
    labels = np.zeros((20, 1), dtype=np.float32)
    nki.simulate(logistic_regression[1])(x, labels)
