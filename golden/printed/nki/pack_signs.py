import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np

POWERS_VALUES = np.array([[1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0]], dtype=np.float32)


@nki.jit
def pack_signs(x: "float32[4, 24]"):
    powers = nl.shared_constant(POWERS_VALUES)
    out = nl.ndarray((4, 3), dtype=nl.uint8, buffer=nl.shared_hbm)
    x_tile = nl.ndarray((4, 24), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile, src=x)
    greater_result = nl.ndarray((4, 24), dtype=nl.float32)
    nisa.tensor_scalar(dst=greater_result, data=x_tile, op0=nl.greater, operand0=0.0)
    powers_tile = nl.ndarray((1, 8), dtype=nl.float32)
    nisa.dma_copy(dst=powers_tile, src=powers)
    powers_rows = nl.ndarray((4, 8), dtype=nl.float32)
    nisa.nc_stream_shuffle(dst=powers_rows, src=powers_tile, shuffle_mask=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    multiply_result = nl.ndarray((4, 3, 8), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=greater_result.reshape((4, 3, 8)), data2=powers_rows.ap([[8, 4], [0, 3], [1, 8]]), op=nl.multiply)
    packed = nl.ndarray((4, 3), dtype=nl.uint8)
    nisa.tensor_reduce(dst=packed, op=nl.add, data=multiply_result, axis=(2,))
    nisa.dma_copy(dst=out, src=packed)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((4, 24), dtype=np.float32)
    nki.simulate(pack_signs[1])(x)
