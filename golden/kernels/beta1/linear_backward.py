"""All three gradients of a linear layer in one pass over the batch."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def linear_backward(x, weight, upstream):
    transposed = nl.load_transpose2d(weight)
    dx = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    dweight, dbias = nl.zeros(weight.shape, nl.float32, buffer=nl.psum), nl.zeros((1, weight.shape[1]), nl.float32)
    for block in nl.sequential_range(x.shape[0] // 8):
        rows = nl.ds(8 * block, 8)
        dy = nl.load(upstream[rows, :])
        nl.store(dx[rows, :], nl.matmul(dy, transposed))
        dweight += nisa.nc_matmul(nl.load(x[rows, :]), dy)
        dbias += nisa.tensor_partition_reduce(nl.add, dy)
    parameters = nl.ndarray((weight.shape[0] + 1, weight.shape[1]), x.dtype, buffer=nl.shared_hbm)
    nl.store(parameters[:-1, :], dweight)
    nl.store(parameters[-1:, :], dbias)
    return dx, parameters


def reference(x, weight, upstream):
    return upstream @ weight.T, np.vstack([x.T @ upstream, upstream.sum(0)])


if __name__ == "__main__":
    random = np.random.default_rng(0)
    linear_backward(
        random.standard_normal((24, 5), np.float32),
        random.standard_normal((5, 7), np.float32),
        random.standard_normal((24, 7), np.float32),
    )
