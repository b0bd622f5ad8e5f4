"""Sums made by DMA: of whole tensors, of gathered rows, and into scattered rows."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def dma_sums(a, b, rows):
    out = nl.ndarray((2, 8, 16), nl.float32, buffer=nl.shared_hbm)
    total = nl.ndarray((8, 16), nl.float32)
    picks = nl.ndarray((8, 1), nl.int32)
    nisa.dma_copy(picks, rows)
    nisa.dma_compute(total, [a, b, a], nl.add, scales=[1.0, 1.0, 1.0])
    gathered = b.ap([[16, 8], [1, 16]], vector_offset=picks)
    nisa.dma_compute(total, [gathered, total], nl.add, oob_mode=nisa.oob_mode.skip)
    nisa.dma_compute(out[0], [total, a], nl.add, scales=[0.5, 2.0], unique_indices=False)
    nisa.dma_copy(out[1], a)
    scattered = out.ap([[16, 8], [1, 16]], offset=128, vector_offset=picks, indirect_dim=1)
    nisa.dma_compute(scattered, [scattered, total], nl.add, oob_mode=nisa.oob_mode.skip)
    return out


def reference(a, b, rows):
    valid = rows[:, 0] < 8
    total, scattered = 2 * a + b, a.copy()
    total[valid] += b[rows[valid, 0]]
    scattered[rows[valid, 0]] += total[valid]
    return np.stack([0.5 * total + 2 * a, scattered])


if __name__ == "__main__":
    a, b = np.random.default_rng(0).random((2, 8, 16), np.float32)
    nki.simulate(dma_sums)(a, b, np.array([[3], [99], [0], [7], [1], [99], [2], [5]], np.int32))
