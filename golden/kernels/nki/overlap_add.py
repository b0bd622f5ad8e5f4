"""Rebuilds a signal from frames that overlap by half."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def overlap_add(frames):
    channels, count, size = frames.shape
    tile, signal = nl.load(frames), nl.zeros((channels, (count + 1) * size // 2), nl.float32)
    for frame in range(count):
        span = signal[:, nl.ds(frame * size // 2, size)]
        nisa.tensor_tensor(span, span, tile[:, frame], nl.add)
    out = nl.ndarray(signal.shape, signal.dtype, buffer=nl.shared_hbm)
    nl.store(out, signal)
    return out


def reference(frames):
    return sum(np.pad(frames[:, at], ((0, 0), (4 * at, 20 - 4 * at))) for at in range(6))


if __name__ == "__main__":
    overlap_add(np.random.default_rng(0).standard_normal((3, 6, 8), np.float32))
