"""Explicit diffusion that swaps between two blocks, with the ends held fixed."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def heat_equation(rod):
    buffers = nl.ndarray((2, nl.par_dim(4), 12), nl.float32)
    for side in nl.affine_range(2):
        buffers[side] = nl.load(rod)
    for step in nl.sequential_range(5):
        now = buffers[step % 2]
        buffers[(step + 1) % 2, :, 1:11] = 0.5 * now[:, 1:11] + 0.25 * (now[:, 0:10] + now[:, 2:12])
    last = buffers[1]
    out = nl.ndarray(last.shape, last.dtype, buffer=nl.shared_hbm)
    nl.store(out, last)
    return out


def reference(rod):
    for _ in range(5):
        rod[:, 1:-1] += np.diff(rod, 2) / 4
    return rod


if __name__ == "__main__":
    heat_equation(np.random.default_rng(0).random((4, 12), np.float32))
