import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def two_core_matmul(left: "float32[2, 16, 6]", right: "float32[2, 16, 7]"):
    core = nl.program_id(0)
    out = nl.ndarray((6, 7), dtype=nl.float32, buffer=nl.shared_hbm)
    left_tile = nl.ndarray((16, 6), dtype=nl.float32)
    nisa.dma_copy(dst=left_tile, src=left[core, :, :])
    right_tile = nl.ndarray((16, 7), dtype=nl.float32)
    nisa.dma_copy(dst=right_tile, src=right[core, :, :])
    product = nl.ndarray((6, 7), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product, stationary=left_tile, moving=right_tile)
    product_copy = nl.ndarray((6, 7), dtype=nl.float32)
    nisa.tensor_copy(dst=product_copy, src=product)
    theirs = nl.ndarray((6, 7), dtype=nl.float32)
    nisa.sendrecv(dst=theirs, src=product_copy, send_to_rank=1 - core, recv_from_rank=1 - core, pipe_id=0)
    if core == 0:
        add_result = nl.ndarray((6, 7), dtype=nl.float32)
        nisa.tensor_tensor(dst=add_result, data1=product_copy, data2=theirs, op=nl.add)
        nisa.dma_copy(dst=out, src=add_result)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    left = np.zeros((2, 16, 6), dtype=np.float32)
    right = np.zeros((2, 16, 7), dtype=np.float32)
    nki.simulate(two_core_matmul[2])(left, right)
