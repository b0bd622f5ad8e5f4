"""A circular shift down the rows, as two copies from HBM to HBM."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def roll_rows(x, shift):
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(dst=out[shift:, :], src=x[: x.shape[0] - shift, :])
    nisa.dma_copy(dst=out[:shift, :], src=x[x.shape[0] - shift :, :])
    return out


def reference(x, shift):
    return np.roll(x, shift, 0)


if __name__ == "__main__":
    roll_rows(np.random.default_rng(0).standard_normal((20, 4), np.float32).astype(np.float16), 7)
