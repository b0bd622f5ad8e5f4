"""Front-to-back blending along rays, from a running product of what gets through."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def alpha_compositing(colours, opacities):
    alpha = nl.load(opacities)
    clear, reaching = nl.ndarray(alpha.shape, nl.float32), nl.ones(alpha.shape, nl.float32)
    nisa.tensor_scalar(clear, alpha, nl.subtract, 1.0, reverse0=True)
    nisa.tensor_tensor_scan(reaching[:, 1:], clear[:, :-1], nl.zeros((8, 9), nl.float32), 1.0, nl.multiply, nl.add)
    weights = nl.multiply(alpha, reaching).expand_dim(1).broadcast(1, 3)
    pixel = nl.sum(nl.multiply(nl.load(colours), weights), axis=2)
    out = nl.ndarray(pixel.shape, pixel.dtype, buffer=nl.shared_hbm)
    nl.store(out, pixel)
    return out


def reference(colours, opacities):
    pixel = np.zeros((8, 3))
    for sample in reversed(range(10)):
        pixel += opacities[:, [sample]] * (colours[:, :, sample] - pixel)
    return pixel


if __name__ == "__main__":
    random = np.random.default_rng(0)
    alpha_compositing(random.random((8, 3, 10), np.float32), random.random((8, 10), np.float32))
