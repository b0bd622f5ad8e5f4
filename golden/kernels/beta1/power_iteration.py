"""The leading eigenvector, normalised by a product of the vector with itself."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def power_iteration(matrix):
    a = nl.load(matrix)
    vector = nl.ones((matrix.shape[0], 1), nl.float32)
    for _ in nl.sequential_range(6):
        image = nl.copy(nisa.nc_matmul(a, vector))
        vector[...] = image * nl.rsqrt(nisa.nc_matmul(image, image)).broadcast_to(image.shape)
    out = nl.ndarray(vector.shape, vector.dtype, buffer=nl.shared_hbm)
    nl.store(out, vector)
    return out


def reference(matrix):
    vector = np.linalg.matrix_power(matrix.T, 6).sum(axis=1, keepdims=True)
    return vector / np.linalg.norm(vector)


if __name__ == "__main__":
    power_iteration(np.random.default_rng(0).random((10, 10), np.float32))
