import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def gumbel_argmax(logits: "float32[6, 20]", uniforms: "float32[6, 20]"):
    out = nl.ndarray((6, 1), dtype=nl.uint32, buffer=nl.shared_hbm)
    logits_tile = nl.ndarray((6, 20), dtype=nl.float32)
    nisa.dma_copy(dst=logits_tile, src=logits)
    uniforms_tile = nl.ndarray((6, 20), dtype=nl.float32)
    nisa.dma_copy(dst=uniforms_tile, src=uniforms)
    log_result = nl.ndarray((6, 20), dtype=nl.float32)
    nisa.activation(dst=log_result, op=nl.log, data=uniforms_tile)
    negative_result = nl.ndarray((6, 20), dtype=nl.float32)
    nisa.tensor_scalar(dst=negative_result, data=log_result, op0=nl.multiply, operand0=-1)
    log_result_1 = nl.ndarray((6, 20), dtype=nl.float32)
    nisa.activation(dst=log_result_1, op=nl.log, data=negative_result)
    noisy = nl.ndarray((6, 20), dtype=nl.float32)
    nisa.tensor_tensor(dst=noisy, data1=logits_tile, data2=log_result_1, op=nl.subtract)
    best = nl.ndarray((6, 8), dtype=nl.float32)
    nisa.max8(dst=best, src=noisy)
    places = nl.ndarray((6, 8), dtype=nl.uint32)
    nisa.nc_find_index8(dst=places, data=noisy, vals=best)
    nisa.dma_copy(dst=out, src=places[:, 0])
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    logits = np.zeros((6, 20), dtype=np.float32)
    uniforms = np.zeros((6, 20), dtype=np.float32)
    nki.simulate(gumbel_argmax[1])(logits, uniforms)
