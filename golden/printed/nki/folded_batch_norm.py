import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def folded_batch_norm(images: "float32[4, 6, 10]", statistics: "float32[6, 4]"):
    out = nl.ndarray((4, 6, 10), dtype=nl.float32, buffer=nl.shared_hbm)
    stats = nl.ndarray((6, 4), dtype=nl.float32)
    nisa.dma_copy(dst=stats, src=statistics)
    add_result = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=add_result, data=stats[:, 1], op0=nl.add, operand0=0.001)
    rsqrt_result = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.activation(dst=rsqrt_result, op=nl.rsqrt, data=add_result)
    scale = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_tensor(dst=scale, data1=stats[:, 2], data2=rsqrt_result, op=nl.multiply)
    multiply_result = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=stats[:, 0], data2=scale, op=nl.multiply)
    bias = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_tensor(dst=bias, data1=stats[:, 3], data2=multiply_result, op=nl.subtract)
    for n in range(4):
        tile = nl.ndarray((6, 10), dtype=nl.float32)
        nisa.dma_copy(dst=tile, src=images[n, :, :])
        nisa.activation(dst=tile, op=nl.relu, data=tile, bias=bias, scale=scale)
        nisa.dma_copy(dst=out[n, :, :], src=tile)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    images = np.zeros((4, 6, 10), dtype=np.float32)
    statistics = np.zeros((6, 4), dtype=np.float32)
    nki.simulate(folded_batch_norm[1])(images, statistics)
