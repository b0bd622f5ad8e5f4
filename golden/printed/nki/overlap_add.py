import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def overlap_add(frames: "float32[3, 6, 8]"):
    out = nl.ndarray((3, 28), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((3, 6, 8), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=frames)
    signal = nl.ndarray((3, 28), dtype=nl.float32)
    nisa.memset(dst=signal, value=0)
    for frame in range(6):
        nisa.tensor_tensor(dst=signal[:, nl.ds(4 * frame, 8)], data1=signal[:, nl.ds(4 * frame, 8)], data2=tile[:, frame, :], op=nl.add)
    nisa.dma_copy(dst=out, src=signal)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    frames = np.zeros((3, 6, 8), dtype=np.float32)
    nki.simulate(overlap_add[1])(frames)
