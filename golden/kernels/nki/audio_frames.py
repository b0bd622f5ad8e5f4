"""Cuts a signal into frames that overlap, by one access pattern, and tapers each."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def audio_frames(signal, window):
    frames = nl.load(signal.ap([[4, 9], [1, 8]]))
    tapered = nl.multiply(frames, nl.broadcast_to(nl.load(window), frames.shape))
    out = nl.ndarray(tapered.shape, tapered.dtype, buffer=nl.shared_hbm)
    nl.store(out, tapered)
    return out


def reference(signal, window):
    return np.lib.stride_tricks.sliding_window_view(signal, 8)[::4] * window


if __name__ == "__main__":
    audio_frames(np.random.default_rng(0).standard_normal((40,), np.float32), np.hanning(8).astype(np.float32)[None])
