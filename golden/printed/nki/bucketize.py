import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def bucketize(x: "float32[6, 12]"):
    out = nl.ndarray((6, 12), dtype=nl.uint8, buffer=nl.shared_hbm)
    tile = nl.ndarray((6, 12), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=x)
    bucket = nl.ndarray((6, 12), dtype=nl.float32)
    nisa.memset(dst=bucket, value=0)
    nisa.scalar_tensor_tensor(dst=bucket, data=tile, op0=nl.greater_equal, operand0=-1.5, op1=nl.add, operand1=bucket)
    nisa.scalar_tensor_tensor(dst=bucket, data=tile, op0=nl.greater_equal, operand0=-0.5, op1=nl.add, operand1=bucket)
    nisa.scalar_tensor_tensor(dst=bucket, data=tile, op0=nl.greater_equal, operand0=0.0, op1=nl.add, operand1=bucket)
    nisa.scalar_tensor_tensor(dst=bucket, data=tile, op0=nl.greater_equal, operand0=0.25, op1=nl.add, operand1=bucket)
    nisa.scalar_tensor_tensor(dst=bucket, data=tile, op0=nl.greater_equal, operand0=2.0, op1=nl.add, operand1=bucket)
    index = nl.ndarray((6, 12), dtype=nl.uint8)
    nisa.tensor_copy(dst=index, src=bucket)
    nisa.dma_copy(dst=out, src=index)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((6, 12), dtype=np.float32)
    nki.simulate(bucketize[1])(x)
