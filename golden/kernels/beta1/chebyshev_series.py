"""Clenshaw's recurrence, unrolled over coefficients that are given as a tuple."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def chebyshev_series(x, coefficients):
    tile = nl.load(x)
    newer, older = nl.zeros(x.shape, nl.float32), nl.zeros(x.shape, nl.float32)
    for coefficient in reversed(coefficients[1:]):
        newer, older = 2.0 * tile * newer - older + coefficient, newer
    value = tile * newer - older + coefficients[0]
    out = nl.ndarray(value.shape, value.dtype, buffer=nl.shared_hbm)
    nl.store(out, value)
    return out


def reference(x, coefficients):
    return np.polynomial.chebyshev.chebval(x, coefficients)


if __name__ == "__main__":
    chebyshev_series(np.random.default_rng(0).random((4, 10), np.float32), (0.5, -1.25, 0.75, 0.3, -0.1))
