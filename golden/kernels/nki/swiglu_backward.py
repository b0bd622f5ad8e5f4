"""The gradients of a gated SiLU with respect to both of its inputs."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def swiglu_backward(gate, up, upstream):
    g, dy = nl.load(gate), nl.load(upstream)
    dgate = nl.multiply(nl.multiply(nl.silu_dx(g), nl.load(up)), dy)
    dup = nl.multiply(nl.silu(g), dy)
    dgate_out = nl.ndarray(dgate.shape, dgate.dtype, buffer=nl.shared_hbm)
    nl.store(dgate_out, dgate)
    dup_out = nl.ndarray(dup.shape, dup.dtype, buffer=nl.shared_hbm)
    nl.store(dup_out, dup)
    return dgate_out, dup_out


def reference(gate, up, upstream):
    opening = 1 / (1 + np.exp(-gate))
    return upstream * up * opening * (1 + gate * (1 - opening)), upstream * gate * opening


if __name__ == "__main__":
    swiglu_backward(*np.random.default_rng(0).standard_normal((3, 8, 12), np.float32))
