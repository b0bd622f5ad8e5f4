import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def float_fields(x: "float32[4, 8]"):
    exponent_out = nl.ndarray((4, 8), dtype=nl.int32, buffer=nl.shared_hbm)
    mantissa_out = nl.ndarray((4, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    x_tile = nl.ndarray((4, 8), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile, src=x)
    exponent = nl.ndarray((4, 8), dtype=nl.int32)
    nisa.tensor_scalar(dst=exponent, data=x_tile.view(nl.int32), op0=nl.right_shift, operand0=23, op1=nl.bitwise_and, operand1=255)
    nisa.tensor_scalar(dst=exponent, data=exponent, op0=nl.subtract, operand0=127)
    mantissa = nl.ndarray((4, 8), dtype=nl.float32)
    nisa.tensor_scalar(dst=mantissa.view(nl.int32), data=x_tile.view(nl.int32), op0=nl.bitwise_and, operand0=8388607, op1=nl.bitwise_or, operand1=1065353216)
    nisa.dma_copy(dst=exponent_out, src=exponent)
    nisa.dma_copy(dst=mantissa_out, src=mantissa)
    return exponent_out, mantissa_out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((4, 8), dtype=np.float32)
    nki.simulate(float_fields[1])(x)
