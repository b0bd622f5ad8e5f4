import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def mu_law(samples: "int16[4, 16]"):
    out = nl.ndarray((4, 16), dtype=nl.float32, buffer=nl.shared_hbm)
    samples_tile = nl.ndarray((4, 16), dtype=nl.int16)
    nisa.dma_copy(dst=samples_tile, src=samples)
    x = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=x, data=samples_tile, op0=nl.multiply, operand0=3.0517578125e-05)
    abs_result = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.activation(dst=abs_result, op=nl.abs, data=x)
    tile = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.memset(dst=tile, value=1)
    size = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.activation(dst=size, op=nl.log, data=abs_result, bias=tile, scale=255.0)
    sign_result = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.activation(dst=sign_result, op=nl.sign, data=x)
    nisa.scalar_tensor_tensor(dst=size, data=size, op0=nl.multiply, operand0=0.18033688011112042, op1=nl.multiply, operand1=sign_result)
    nisa.dma_copy(dst=out, src=size)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    samples = np.zeros((4, 16), dtype=np.int16)
    nki.simulate(mu_law[1])(samples)
