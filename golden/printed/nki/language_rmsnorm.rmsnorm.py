import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def rmsnorm(x: "float32[384, 32]", weight: "float32[1, 32]"):
    out = nl.ndarray((384, 32), dtype=nl.float32, buffer=nl.shared_hbm)
    weight_tile = nl.ndarray((1, 32), dtype=nl.float32)
    nisa.dma_copy(dst=weight_tile, src=weight)
    gain_rows = nl.ndarray((128, 32), dtype=nl.float32)
    for i in range(4):
        nisa.nc_stream_shuffle(dst=gain_rows[nl.ds(32 * i, 32), :], src=weight_tile, shuffle_mask=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    for i in range(3):
        x_tile = nl.ndarray((128, 32), dtype=nl.float32)
        nisa.dma_copy(dst=x_tile, src=x[nl.ds(128 * i, 128), :])
        y_squares = nl.ndarray((128, 32), dtype=nl.float32)
        nisa.activation(dst=y_squares, op=nl.square, data=x_tile)
        y_power = nl.ndarray((128, 1), dtype=nl.float32)
        nisa.tensor_reduce(dst=y_power, op=nl.add, data=y_squares, axis=(1,), keepdims=True)
        nisa.tensor_scalar(dst=y_power, data=y_power, op0=nl.multiply, operand0=0.03125, op1=nl.add, operand1=1e-06)
        y_scale = nl.ndarray((128, 1), dtype=nl.float32)
        nisa.activation(dst=y_scale, op=nl.rsqrt, data=y_power)
        y_normed = nl.ndarray((128, 32), dtype=nl.float32)
        nisa.tensor_scalar(dst=y_normed, data=x_tile, op0=nl.multiply, operand0=y_scale)
        y = nl.ndarray((128, 32), dtype=nl.float32)
        nisa.tensor_tensor(dst=y, data1=y_normed, data2=gain_rows, op=nl.multiply)
        nisa.dma_copy(dst=out[nl.ds(128 * i, 128), :], src=y)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((384, 32), dtype=np.float32)
    weight = np.zeros((1, 32), dtype=np.float32)
    nki.simulate(rmsnorm[1])(x, weight)
