import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def min_p_filter(logits: "float32[6, 16]"):
    out = nl.ndarray((6, 16), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((6, 16), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=logits)
    tile_max = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=tile_max, op=nl.maximum, data=tile, axis=(1,), keepdims=True)
    floor = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=floor, data=tile_max, op0=nl.add, operand0=-2.3025850929940455)
    greater_equal_result = nl.ndarray((6, 16), dtype=nl.uint8)
    nisa.tensor_scalar(dst=greater_equal_result, data=tile, op0=nl.greater_equal, operand0=floor)
    kept = nl.ndarray((6, 16), dtype=nl.float32)
    nisa.select_reduce(dst=kept, predicate=greater_equal_result, on_true=tile, on_false=-float("inf"))
    nisa.dma_copy(dst=out, src=kept)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    logits = np.zeros((6, 16), dtype=np.float32)
    nki.simulate(min_p_filter[1])(logits)
