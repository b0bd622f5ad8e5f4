import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def factorisation_machine(embeddings: "float32[6, 5, 4]"):
    out = nl.ndarray((6, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    embeddings_tile = nl.ndarray((6, 5, 4), dtype=nl.float32)
    nisa.dma_copy(dst=embeddings_tile, src=embeddings)
    embeddings_tile_sum = nl.ndarray((6, 4), dtype=nl.float32)
    nisa.tensor_reduce(dst=embeddings_tile_sum, op=nl.add, data=embeddings_tile.ap([[20, 6], [1, 4], [4, 5]]), axis=(2,))
    square_result = nl.ndarray((6, 4), dtype=nl.float32)
    nisa.activation(dst=square_result, op=nl.square, data=embeddings_tile_sum)
    square_result_1 = nl.ndarray((6, 4, 5), dtype=nl.float32)
    nisa.activation(dst=square_result_1, op=nl.square, data=embeddings_tile.ap([[20, 6], [1, 4], [4, 5]]))
    square_result_sum = nl.ndarray((6, 4), dtype=nl.float32)
    nisa.tensor_reduce(dst=square_result_sum, op=nl.add, data=square_result_1, axis=(2,))
    crossed = nl.ndarray((6, 4), dtype=nl.float32)
    nisa.tensor_tensor(dst=crossed, data1=square_result, data2=square_result_sum, op=nl.subtract)
    crossed_sum = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=crossed_sum, op=nl.add, data=crossed, axis=(1,), keepdims=True)
    score = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=score, data=crossed_sum, op0=nl.multiply, operand0=0.5)
    nisa.dma_copy(dst=out, src=score)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    embeddings = np.zeros((6, 5, 4), dtype=np.float32)
    nki.simulate(factorisation_machine[1])(embeddings)
