"""Square and multiply, by the bits of an exponent that is known while tracing."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def matrix_power(matrix, exponent):
    base, power = nl.load(matrix), nl.load(matrix)
    for bit in bin(exponent)[3:]:
        power = nl.copy(nl.matmul(power, power))
        if bit == "1":
            power = nl.copy(nl.matmul(power, base))
    out = nl.ndarray(power.shape, power.dtype, buffer=nl.shared_hbm)
    nl.store(out, power)
    return out


def reference(matrix, exponent):
    return np.linalg.matrix_power(matrix, exponent)


if __name__ == "__main__":
    matrix_power(np.random.default_rng(0).random((6, 6), np.float32) / 3, 11)
