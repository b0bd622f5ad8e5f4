import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def sharded_softmax(logits: "float32[4, 32]"):
    core = nl.program_id(0)
    out = nl.ndarray((4, 32), dtype=nl.float32, buffer=nl.shared_hbm)
    logits_tile = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.dma_copy(dst=logits_tile, src=logits[:, nl.ds(16 * core, 16)])
    tile = nl.ndarray((4, 16), dtype=nl.float32)
    tile_1 = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.activation_reduce(dst=tile, op=nl.exp, data=logits_tile, reduce_op=nl.add, reduce_res=tile_1)
    theirs = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.sendrecv(dst=theirs, src=tile_1, send_to_rank=1 - core, recv_from_rank=1 - core, pipe_id=0)
    add_result = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.tensor_tensor(dst=add_result, data1=tile_1, data2=theirs, op=nl.add)
    reciprocal_result = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.reciprocal(dst=reciprocal_result, data=add_result)
    multiply_result = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=tile, op0=nl.multiply, operand0=reciprocal_result)
    nisa.dma_copy(dst=out[:, nl.ds(16 * core, 16)], src=multiply_result)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    logits = np.zeros((4, 32), dtype=np.float32)
    nki.simulate(sharded_softmax[2])(logits)
