"""A piecewise linear function, from two gathers in each partition's own table."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def table_interpolation(x, table):
    scaled, knots = nl.load(x) * 8.0, nl.load(table)
    whole = nl.floor(scaled)
    left = nl.gather_flattened(knots, nl.copy(whole, dtype=nl.uint32))
    right = nl.gather_flattened(knots, nl.add(whole, 1.0, dtype=nl.uint32))
    value = left + (right - left) * (scaled - whole)
    out = nl.ndarray(value.shape, value.dtype, buffer=nl.shared_hbm)
    nl.store(out, value)
    return out


def reference(x, table):
    return np.array([np.interp(row, np.linspace(0, 1, 9), knots) for row, knots in zip(x, table, strict=True)])


if __name__ == "__main__":
    random = np.random.default_rng(0)
    table_interpolation(random.random((4, 12), np.float32), random.standard_normal((4, 9), np.float32))
