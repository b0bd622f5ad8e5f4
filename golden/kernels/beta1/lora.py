"""A frozen layer and a low-rank adapter, which accumulate in one PSUM tile."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def lora(x, weight, down, up):
    tokens = nl.load(x)
    narrow = nisa.nc_matmul(nl.load(down), tokens) * 0.25
    total = nl.zeros((weight.shape[1], x.shape[1]), nl.float32, buffer=nl.psum)
    total += nisa.nc_matmul(nl.load(weight), tokens)
    total += nisa.nc_matmul(nl.load(up), narrow)
    out = nl.ndarray(total.shape, total.dtype, buffer=nl.shared_hbm)
    nl.store(out, total)
    return out


def reference(x, weight, down, up):
    return (weight + down @ up / 4).T @ x


if __name__ == "__main__":
    random = np.random.default_rng(0)
    lora(
        random.standard_normal((16, 10), np.float32),
        random.standard_normal((16, 12), np.float32),
        random.standard_normal((16, 2), np.float32),
        random.standard_normal((2, 12), np.float32),
    )
