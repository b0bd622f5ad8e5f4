import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def merge_attention(partials: "float32[5, 6, 8]", log_sums: "float32[6, 5]"):
    out = nl.ndarray((6, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    log_sums_tile = nl.ndarray((6, 5), dtype=nl.float32)
    nisa.dma_copy(dst=log_sums_tile, src=log_sums)
    shares_max = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=shares_max, op=nl.maximum, data=log_sums_tile, axis=(1,), keepdims=True)
    shares_shifted = nl.ndarray((6, 5), dtype=nl.float32)
    nisa.tensor_scalar(dst=shares_shifted, data=log_sums_tile, op0=nl.subtract, operand0=shares_max)
    shares_exp = nl.ndarray((6, 5), dtype=nl.float32)
    nisa.activation(dst=shares_exp, op=nl.exp, data=shares_shifted)
    shares_sum = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=shares_sum, op=nl.add, data=shares_exp, axis=(1,), keepdims=True)
    shares_scale = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.reciprocal(dst=shares_scale, data=shares_sum)
    shares = nl.ndarray((6, 5), dtype=nl.float32)
    nisa.tensor_scalar(dst=shares, data=shares_exp, op0=nl.multiply, operand0=shares_scale)
    merged = nl.ndarray((6, 8), dtype=nl.float32)
    nisa.memset(dst=merged, value=0)
    for part in range(5):
        partials_tile = nl.ndarray((6, 8), dtype=nl.float32)
        nisa.dma_copy(dst=partials_tile, src=partials[part, :, :])
        nisa.scalar_tensor_tensor(dst=merged, data=partials_tile, op0=nl.multiply, operand0=shares[:, part], op1=nl.add, operand1=merged)
    nisa.dma_copy(dst=out, src=merged)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    partials = np.zeros((5, 6, 8), dtype=np.float32)
    log_sums = np.zeros((6, 5), dtype=np.float32)
    nki.simulate(merge_attention[1])(partials, log_sums)
