import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def matrix_power(matrix: "float32[6, 6]"):
    out = nl.ndarray((6, 6), dtype=nl.float32, buffer=nl.shared_hbm)
    base = []
    for slot in range(2):
        base.append(nl.ndarray((6, 6), dtype=nl.float32))
    nisa.dma_copy(dst=base[0], src=matrix)
    nisa.dma_copy(dst=base[1], src=matrix)
    transposed = []
    for slot in range(3):
        transposed.append(nl.ndarray((6, 6), dtype=nl.float32, buffer=nl.psum))
    nisa.nc_transpose(dst=transposed[0], data=base[1])
    for bit in range(2):
        stationary = nl.ndarray((6, 6), dtype=nl.float32)
        nisa.tensor_copy(dst=stationary, src=transposed[bit])
        product = nl.ndarray((6, 6), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(dst=product, stationary=stationary, moving=base[1 - bit])
        power = nl.ndarray((6, 6), dtype=nl.float32)
        nisa.tensor_copy(dst=power, src=product)
        transposed_1 = nl.ndarray((6, 6), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_transpose(dst=transposed_1, data=power)
        stationary_1 = nl.ndarray((6, 6), dtype=nl.float32)
        nisa.tensor_copy(dst=stationary_1, src=transposed_1)
        product_1 = nl.ndarray((6, 6), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(dst=product_1, stationary=stationary_1, moving=power)
        power_1 = nl.ndarray((6, 6), dtype=nl.float32)
        nisa.tensor_copy(dst=power_1, src=product_1)
        nisa.nc_transpose(dst=transposed[bit + 1], data=power_1)
    stationary = nl.ndarray((6, 6), dtype=nl.float32)
    nisa.tensor_copy(dst=stationary, src=transposed[2])
    product = nl.ndarray((6, 6), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product, stationary=stationary, moving=base[0])
    power = nl.ndarray((6, 6), dtype=nl.float32)
    nisa.tensor_copy(dst=power, src=product)
    nisa.dma_copy(dst=out, src=power)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    matrix = np.zeros((6, 6), dtype=np.float32)
    nki.simulate(matrix_power[1])(matrix)
