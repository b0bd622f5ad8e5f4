import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def accepted_drafts(drafted: "int32[16, 4]", verified: "int32[16, 4]"):
    out = nl.ndarray((16, 1), dtype=nl.int32, buffer=nl.shared_hbm)
    drafted_tile = nl.ndarray((16, 4), dtype=nl.int32)
    nisa.dma_copy(dst=drafted_tile, src=drafted)
    verified_tile = nl.ndarray((16, 4), dtype=nl.int32)
    nisa.dma_copy(dst=verified_tile, src=verified)
    matches = nl.ndarray((16, 4), dtype=nl.float32)
    nisa.tensor_tensor(dst=matches, data1=drafted_tile, data2=verified_tile, op=nl.equal)
    unbroken = nl.ndarray((16, 4), dtype=nl.float32)
    nisa.tensor_tensor_scan(dst=unbroken, data0=matches, data1=matches, initial=1.0, op0=nl.multiply, op1=nl.minimum)
    accepted = nl.ndarray((16, 1), dtype=nl.int32)
    nisa.tensor_reduce(dst=accepted, op=nl.add, data=unbroken, axis=(1,), keepdims=True)
    nisa.dma_copy(dst=out, src=accepted)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    drafted = np.zeros((16, 4), dtype=np.int32)
    verified = np.zeros((16, 4), dtype=np.int32)
    nki.simulate(accepted_drafts[1])(drafted, verified)
