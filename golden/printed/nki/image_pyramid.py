import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def image_pyramid(image: "float32[3, 8, 8]"):
    outputs = nl.ndarray((3, 4, 4), dtype=nl.float32, buffer=nl.shared_hbm)
    outputs_1 = nl.ndarray((3, 2, 2), dtype=nl.float32, buffer=nl.shared_hbm)
    outputs_2 = nl.ndarray((3, 1, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    level = nl.ndarray((3, 8, 8), dtype=nl.float32)
    nisa.dma_copy(dst=level, src=image)
    level_sum = nl.ndarray((3, 4, 4), dtype=nl.float32)
    nisa.tensor_reduce(dst=level_sum, op=nl.add, data=level.ap([[64, 3], [16, 4], [2, 4], [8, 2], [1, 2]]), axis=(3, 4))
    level_1 = nl.ndarray((3, 4, 4), dtype=nl.float32)
    nisa.tensor_scalar(dst=level_1, data=level_sum, op0=nl.multiply, operand0=0.25)
    nisa.dma_copy(dst=outputs, src=level_1)
    level_sum_1 = nl.ndarray((3, 2, 2), dtype=nl.float32)
    nisa.tensor_reduce(dst=level_sum_1, op=nl.add, data=level_1.ap([[16, 3], [8, 2], [2, 2], [4, 2], [1, 2]]), axis=(3, 4))
    level_2 = nl.ndarray((3, 2, 2), dtype=nl.float32)
    nisa.tensor_scalar(dst=level_2, data=level_sum_1, op0=nl.multiply, operand0=0.25)
    nisa.dma_copy(dst=outputs_1, src=level_2)
    level_sum_2 = nl.ndarray((3, 1, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=level_sum_2, op=nl.add, data=level_2.reshape((3, 1, 1, 2, 2)), axis=(3, 4))
    level_3 = nl.ndarray((3, 1, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=level_3, data=level_sum_2, op0=nl.multiply, operand0=0.25)
    nisa.dma_copy(dst=outputs_2, src=level_3)
    return [outputs, outputs_1, outputs_2]


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    image = np.zeros((3, 8, 8), dtype=np.float32)
    nki.simulate(image_pyramid[1])(image)
