"""A gated feed-forward block whose hidden layer is made and used a slab at a time."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def swiglu(x, gate, up, down):
    tokens = nl.load(x)
    total = nl.zeros((down.shape[1], x.shape[1]), nl.float32, buffer=nl.psum)
    for slab in nl.affine_range(gate.shape[1] // 16):
        units = nl.ds(16 * slab, 16)
        gated = nl.silu(nisa.nc_matmul(nl.load(gate[:, units]), tokens))
        hidden = gated * nisa.nc_matmul(nl.load(up[:, units]), tokens)
        total += nisa.nc_matmul(nl.load(down[units, :]), hidden)
    result = nl.copy(total)
    out = nl.ndarray(result.shape, result.dtype, buffer=nl.shared_hbm)
    nl.store(out, result)
    return out


def reference(x, gate, up, down):
    return down.T @ (gate.T @ x / (1 + np.exp(-gate.T @ x)) * (up.T @ x))


if __name__ == "__main__":
    random = np.random.default_rng(0)
    swiglu(
        random.standard_normal((8, 10), np.float32),
        random.standard_normal((8, 48), np.float32) / 3,
        random.standard_normal((8, 48), np.float32) / 3,
        random.standard_normal((48, 8), np.float32),
    )
