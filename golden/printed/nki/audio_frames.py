import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def audio_frames(signal: "float32[40]", window: "float32[1, 8]"):
    out = nl.ndarray((9, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    frames = nl.ndarray((9, 8), dtype=nl.float32)
    nisa.dma_copy(dst=frames, src=signal.ap([[4, 9], [1, 8]]))
    window_tile = nl.ndarray((1, 8), dtype=nl.float32)
    nisa.dma_copy(dst=window_tile, src=window)
    rows = nl.ndarray((9, 8), dtype=nl.float32)
    nisa.nc_stream_shuffle(dst=rows, src=window_tile, shuffle_mask=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    tapered = nl.ndarray((9, 8), dtype=nl.float32)
    nisa.tensor_tensor(dst=tapered, data1=frames, data2=rows, op=nl.multiply)
    nisa.dma_copy(dst=out, src=tapered)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    signal = np.zeros((40,), dtype=np.float32)
    window = np.zeros((1, 8), dtype=np.float32)
    nki.simulate(audio_frames[1])(signal, window)
