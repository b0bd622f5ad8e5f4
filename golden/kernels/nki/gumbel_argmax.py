"""Sampling by adding Gumbel noise and taking the place of the maximum."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def gumbel_argmax(logits, uniforms):
    noisy = nl.subtract(nl.load(logits), nl.log(nl.negative(nl.log(nl.load(uniforms)))))
    best, places = nl.ndarray((6, 8), nl.float32), nl.ndarray((6, 8), nl.uint32)
    nisa.max8(best, noisy)
    nisa.nc_find_index8(places, noisy, best)
    token = places[:, :1]
    out = nl.ndarray(token.shape, token.dtype, buffer=nl.shared_hbm)
    nl.store(out, token)
    return out


def reference(logits, uniforms):
    return (-np.log(uniforms) / np.exp(logits)).argmin(axis=1, keepdims=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    gumbel_argmax(random.standard_normal((6, 20), np.float32), random.random((6, 20), np.float32))
