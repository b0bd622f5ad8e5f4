import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def views(images: "float32[5, 4, 6]", order: "int32[3, 1]"):
    out = nl.ndarray((3, 2, 3), dtype=nl.float32, buffer=nl.shared_hbm)
    out_1 = nl.ndarray((3, 22), dtype=nl.float32, buffer=nl.shared_hbm)
    out_2 = nl.ndarray((3, 4, 6), dtype=nl.float32, buffer=nl.shared_hbm)
    out_3 = nl.ndarray((3, 6), dtype=nl.uint16, buffer=nl.shared_hbm)
    rows = nl.ndarray((3, 1), dtype=nl.int32)
    nisa.dma_copy(dst=rows, src=order)
    image = nl.ndarray((3, 4, 6), dtype=nl.float32)
    nisa.dma_copy(dst=image, src=images.ap([[24, 3], [6, 4], [1, 6]], vector_offset=rows, indirect_dim=0))
    pooled = nl.ndarray((3, 2, 3), dtype=nl.float32)
    nisa.tensor_reduce(dst=pooled, op=nl.maximum, data=image.ap([[24, 3], [12, 2], [2, 3], [6, 2], [1, 2]]), axis=(3, 4))
    moving = nl.ndarray((3, 22), dtype=nl.float32)
    nisa.tensor_reduce(dst=moving, op=nl.add, data=image.ap([[24, 3], [1, 22], [1, 3]]), axis=(2,))
    relative = nl.ndarray((3, 4, 6), dtype=nl.float32)
    nisa.tensor_tensor(dst=relative, data1=image, data2=image.ap([[24, 3], [0, 4], [1, 6]]), op=nl.subtract)
    high_halves = nl.ndarray((3, 6), dtype=nl.uint16)
    nisa.tensor_copy(dst=high_halves, src=image.view(nl.uint16)[:, 0, 1:12:2])
    nisa.dma_copy(dst=out, src=pooled)
    nisa.dma_copy(dst=out_1, src=moving)
    nisa.dma_copy(dst=out_2, src=relative)
    nisa.dma_copy(dst=out_3, src=high_halves)
    return [out, out_1, out_2, out_3]


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    images = np.zeros((5, 4, 6), dtype=np.float32)
    order = np.zeros((3, 1), dtype=np.int32)
    nki.simulate(views[1])(images, order)
