"""Two outputs of a three-tap filter from four products in place of six."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def winograd_conv1d(x, taps):
    signal, g = nl.load(x), nl.load(taps)
    d = [signal[:, start : start + 11 : 2] for start in range(4)]
    ends = nl.add(g[:, :1], g[:, 2:])
    plus = nl.multiply(nl.add(d[1], d[2]), nl.multiply(nl.add(ends, g[:, 1:2]), 0.5))
    minus = nl.multiply(nl.subtract(d[2], d[1]), nl.multiply(nl.subtract(ends, g[:, 1:2]), 0.5))
    y = nl.ndarray((4, 12), nl.float32)
    nisa.scalar_tensor_tensor(y[:, 0::2], nl.subtract(d[0], d[2]), nl.multiply, g[:, :1], nl.add, nl.add(plus, minus))
    nisa.scalar_tensor_tensor(
        y[:, 1::2], nl.subtract(d[3], d[1]), nl.multiply, g[:, 2:], nl.add, nl.subtract(plus, minus)
    )
    out = nl.ndarray(y.shape, y.dtype, buffer=nl.shared_hbm)
    nl.store(out, y)
    return out


def reference(x, taps):
    return np.array([np.correlate(row, filter_) for row, filter_ in zip(x, taps, strict=True)])


if __name__ == "__main__":
    random = np.random.default_rng(0)
    winograd_conv1d(random.standard_normal((4, 14), np.float32), random.standard_normal((4, 3), np.float32))
