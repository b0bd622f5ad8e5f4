import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def device_loops(pages: "float32[16, 1, 8]", used: "int32[1, 1]"):
    out = nl.ndarray((1, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    used_tile = nl.ndarray((1, 1), dtype=nl.int32)
    nisa.dma_copy(dst=used_tile, src=used)
    count = nisa.register_alloc()
    nisa.register_load(dst=count, src=used_tile)
    total = nl.ndarray((1, 8), dtype=nl.float32)
    nisa.memset(dst=total, value=0)

    def loop_body(page):
        pages_tile = nl.ndarray((1, 8), dtype=nl.float32)
        nisa.dma_copy(dst=pages_tile, src=pages.ap([[1, 1], [1, 8]], scalar_offset=page, indirect_dim=0))
        nisa.tensor_tensor(dst=total, data1=total, data2=pages_tile, op=nl.add)

    nl.fori_loop(0, count, loop_body)
    total_max = nl.ndarray((1, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=total_max, op=nl.maximum, data=total, axis=(1,))
    greater_result = nl.ndarray((1, 1), dtype=nl.int32)
    nisa.tensor_scalar(dst=greater_result, data=total_max, op0=nl.greater, operand0=1.0)
    starts_large = nisa.register_alloc()
    nisa.register_load(dst=starts_large, src=greater_result)

    def loop_body_1(is_large):
        nisa.tensor_scalar(dst=total, data=total, op0=nl.multiply, operand0=0.5)
        total_max_1 = nl.ndarray((1, 1), dtype=nl.float32)
        nisa.tensor_reduce(dst=total_max_1, op=nl.maximum, data=total, axis=(1,))
        greater_result_1 = nl.ndarray((1, 1), dtype=nl.int32)
        nisa.tensor_scalar(dst=greater_result_1, data=total_max_1, op0=nl.greater, operand0=1.0)
        nisa.register_load(dst=is_large, src=greater_result_1)
        return is_large

    nl.while_loop(starts_large, loop_body_1)
    nisa.dma_copy(dst=out, src=total)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    pages = np.zeros((16, 1, 8), dtype=np.float32)
    used = np.zeros((1, 1), dtype=np.int32)
    nki.simulate(device_loops[1])(pages, used)
