"""Squeezes logits into a range with tanh, with the rows shared between two cores."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def soft_cap(logits, cap):
    out = nl.ndarray(logits.shape, logits.dtype, buffer=nl.shared_hbm)
    for block in range(nl.program_id(0), logits.shape[0] // 8, nl.num_programs(0)):
        tile = nl.load(logits[nl.ds(8 * block, 8)])
        nisa.activation(tile, nl.tanh, tile, scale=1 / cap)
        nl.store(out[nl.ds(8 * block, 8)], nl.multiply(tile, cap))
    return out


def reference(logits, cap):
    return cap * np.tanh(logits / cap)


if __name__ == "__main__":
    soft_cap[2](9 * np.random.default_rng(0).standard_normal((56, 6), np.float32), 5.0)
