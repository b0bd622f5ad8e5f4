import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def checkpoint_average(checkpoints_0: "float32[6, 10]", checkpoints_1: "float32[6, 10]", checkpoints_2: "float32[6, 10]", checkpoints_3: "float32[6, 10]"):
    out = nl.ndarray((6, 10), dtype=nl.float32, buffer=nl.shared_hbm)
    total = nl.ndarray((6, 10), dtype=nl.float32)
    nisa.dma_compute(dst=total, srcs=[checkpoints_0, checkpoints_1, checkpoints_2, checkpoints_3], reduce_op=nl.add)
    mean = nl.ndarray((6, 10), dtype=nl.float32)
    nisa.tensor_scalar(dst=mean, data=total, op0=nl.multiply, operand0=0.25)
    nisa.dma_copy(dst=out, src=mean)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    checkpoints_0 = np.zeros((6, 10), dtype=np.float32)
    checkpoints_1 = np.zeros((6, 10), dtype=np.float32)
    checkpoints_2 = np.zeros((6, 10), dtype=np.float32)
    checkpoints_3 = np.zeros((6, 10), dtype=np.float32)
    nki.simulate(checkpoint_average[1])(checkpoints_0, checkpoints_1, checkpoints_2, checkpoints_3)
