import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def geglu(x: "float32[8, 24]"):
    out = nl.ndarray((8, 12), dtype=nl.float32, buffer=nl.shared_hbm)
    x_tile = nl.ndarray((8, 24), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile, src=x)
    gelu_apprx_tanh_result = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.activation(dst=gelu_apprx_tanh_result, op=nl.gelu_apprx_tanh, data=x_tile[:, 0:12])
    gated = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=gated, data1=gelu_apprx_tanh_result, data2=x_tile[:, 12:24], op=nl.multiply)
    nisa.dma_copy(dst=out, src=gated)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((8, 24), dtype=np.float32)
    nki.simulate(geglu[1])(x)
