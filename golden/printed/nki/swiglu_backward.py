import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def swiglu_backward(gate: "float32[8, 12]", up: "float32[8, 12]", upstream: "float32[8, 12]"):
    dgate_out = nl.ndarray((8, 12), dtype=nl.float32, buffer=nl.shared_hbm)
    dup_out = nl.ndarray((8, 12), dtype=nl.float32, buffer=nl.shared_hbm)
    g = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.dma_copy(dst=g, src=gate)
    dy = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.dma_copy(dst=dy, src=upstream)
    silu_dx_result = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.activation(dst=silu_dx_result, op=nl.silu_dx, data=g)
    up_tile = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.dma_copy(dst=up_tile, src=up)
    multiply_result = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=silu_dx_result, data2=up_tile, op=nl.multiply)
    dgate = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=dgate, data1=multiply_result, data2=dy, op=nl.multiply)
    silu_result = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.activation(dst=silu_result, op=nl.silu, data=g)
    dup = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=dup, data1=silu_result, data2=dy, op=nl.multiply)
    nisa.dma_copy(dst=dgate_out, src=dgate)
    nisa.dma_copy(dst=dup_out, src=dup)
    return dgate_out, dup_out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    gate = np.zeros((8, 12), dtype=np.float32)
    up = np.zeros((8, 12), dtype=np.float32)
    upstream = np.zeros((8, 12), dtype=np.float32)
    nki.simulate(swiglu_backward[1])(gate, up, upstream)
