"""One half of each row, through the tanh form of GELU, gates the other."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def geglu(x):
    halves = nl.load(x).reshape((x.shape[0], 2, x.shape[1] // 2))
    gated = nl.multiply(nl.gelu_apprx_tanh(halves.select(1, 0)), halves.select(1, 1))
    out = nl.ndarray(gated.shape, gated.dtype, buffer=nl.shared_hbm)
    nl.store(out, gated)
    return out


def reference(x):
    gate, value = np.hsplit(x, 2)
    return gate * (1 + np.tanh(np.sqrt(2 / np.pi) * (gate + 0.044715 * gate**3))) / 2 * value


if __name__ == "__main__":
    geglu(np.random.default_rng(0).standard_normal((8, 24), np.float32))
