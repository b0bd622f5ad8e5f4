import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def median_filter(x: "uint8[6, 14]"):
    out = nl.ndarray((6, 12), dtype=nl.uint8, buffer=nl.shared_hbm)
    tile = nl.ndarray((6, 14), dtype=nl.uint8)
    nisa.dma_copy(dst=tile, src=x)
    minimum_result = nl.ndarray((6, 12), dtype=nl.uint8)
    nisa.tensor_tensor(dst=minimum_result, data1=tile[:, 0:12], data2=tile[:, 1:13], op=nl.minimum)
    maximum_result = nl.ndarray((6, 12), dtype=nl.uint8)
    nisa.tensor_tensor(dst=maximum_result, data1=tile[:, 0:12], data2=tile[:, 1:13], op=nl.maximum)
    minimum_result_1 = nl.ndarray((6, 12), dtype=nl.uint8)
    nisa.tensor_tensor(dst=minimum_result_1, data1=maximum_result, data2=tile[:, 2:14], op=nl.minimum)
    median = nl.ndarray((6, 12), dtype=nl.uint8)
    nisa.tensor_tensor(dst=median, data1=minimum_result, data2=minimum_result_1, op=nl.maximum)
    nisa.dma_copy(dst=out, src=median)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((6, 14), dtype=np.uint8)
    nki.simulate(median_filter[1])(x)
