import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def doubling_prefix_sum(x: "int32[4, 27]"):
    out = nl.ndarray((4, 27), dtype=nl.int32, buffer=nl.shared_hbm)
    tile = nl.ndarray((4, 27), dtype=nl.int32)
    nisa.dma_copy(dst=tile, src=x)
    summed = nl.ndarray((4, 27), dtype=nl.int32)
    nisa.tensor_copy(dst=summed, src=tile)
    nisa.tensor_tensor(dst=summed[:, 1:27], data1=tile[:, 1:27], data2=tile[:, 0:26], op=nl.add)
    summed_1 = nl.ndarray((4, 27), dtype=nl.int32)
    nisa.tensor_copy(dst=summed_1, src=summed)
    nisa.tensor_tensor(dst=summed_1[:, 2:27], data1=summed[:, 2:27], data2=summed[:, 0:25], op=nl.add)
    summed_2 = nl.ndarray((4, 27), dtype=nl.int32)
    nisa.tensor_copy(dst=summed_2, src=summed_1)
    nisa.tensor_tensor(dst=summed_2[:, 4:27], data1=summed_1[:, 4:27], data2=summed_1[:, 0:23], op=nl.add)
    summed_3 = nl.ndarray((4, 27), dtype=nl.int32)
    nisa.tensor_copy(dst=summed_3, src=summed_2)
    nisa.tensor_tensor(dst=summed_3[:, 8:27], data1=summed_2[:, 8:27], data2=summed_2[:, 0:19], op=nl.add)
    summed_4 = nl.ndarray((4, 27), dtype=nl.int32)
    nisa.tensor_copy(dst=summed_4, src=summed_3)
    nisa.tensor_tensor(dst=summed_4[:, 16:27], data1=summed_3[:, 16:27], data2=summed_3[:, 0:11], op=nl.add)
    nisa.dma_copy(dst=out, src=summed_4)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((4, 27), dtype=np.int32)
    nki.simulate(doubling_prefix_sum[1])(x)
