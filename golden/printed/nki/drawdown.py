import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def drawdown(prices: "float32[6, 20]"):
    out = nl.ndarray((6, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((6, 20), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=prices)
    peaks = nl.ndarray((6, 20), dtype=nl.float32)
    nisa.tensor_tensor_scan(dst=peaks, data0=tile, data1=tile, initial=0.0, op0=nl.maximum, op1=nl.maximum)
    subtract_result = nl.ndarray((6, 20), dtype=nl.float32)
    nisa.tensor_tensor(dst=subtract_result, data1=peaks, data2=tile, op=nl.subtract)
    worst = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=worst, op=nl.maximum, data=subtract_result, axis=(1,), keepdims=True)
    nisa.dma_copy(dst=out, src=worst)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    prices = np.zeros((6, 20), dtype=np.float32)
    nki.simulate(drawdown[1])(prices)
