import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def unpack_int4(packed: "uint8[6, 8]", scales: "float32[6, 2]"):
    out = nl.ndarray((6, 16), dtype=nl.float32, buffer=nl.shared_hbm)
    octets = nl.ndarray((6, 8), dtype=nl.uint8)
    nisa.dma_copy(dst=octets, src=packed)
    levels = nl.ndarray((6, 8, 2), dtype=nl.uint8)
    nisa.tensor_scalar(dst=levels[:, :, 0], data=octets, op0=nl.bitwise_and, operand0=15)
    nisa.tensor_scalar(dst=levels[:, :, 1], data=octets, op0=nl.right_shift, operand0=4)
    centred = nl.ndarray((6, 2, 8), dtype=nl.float32)
    nisa.tensor_scalar(dst=centred, data=levels.reshape((6, 2, 8)), op0=nl.subtract, operand0=8.0)
    scales_tile = nl.ndarray((6, 2), dtype=nl.float32)
    nisa.dma_copy(dst=scales_tile, src=scales)
    multiply_result = nl.ndarray((6, 2, 8), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=centred, data2=scales_tile.ap([[2, 6], [1, 2], [0, 8]]), op=nl.multiply)
    nisa.dma_copy(dst=out, src=multiply_result.reshape((6, 16)))
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    packed = np.zeros((6, 8), dtype=np.uint8)
    scales = np.zeros((6, 2), dtype=np.float32)
    nki.simulate(unpack_int4[1])(packed, scales)
