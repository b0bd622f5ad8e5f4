"""Every arithmetic operator between two tiles, then the choice of engine and a mask."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

BINARY = (np.add, np.subtract, np.multiply, np.divide, np.mod, np.fmod, np.power, np.maximum, np.minimum)
BINARY += (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)
BINARY += (np.logical_and, np.logical_or, np.logical_xor)


@nki.jit
def tensor_tensor_operators(left, right):
    x, y = nl.load(left), nl.load(right)
    i_p, i_f = nl.mgrid[0:8, 0:16]
    results = nl.zeros((8, len(BINARY) + 4, 16), np.float32)
    for at, op in enumerate(BINARY):
        results[:, at] = nisa.tensor_tensor(x, y, op)
    results[:, -4] = nisa.tensor_tensor(x, y, nl.add, engine=nisa.vector_engine, name="residual")
    results[:, -3] = nisa.tensor_tensor(x, y, nl.power, engine=nisa.gpsimd_engine)
    results[:, -2] = nisa.tensor_tensor(x, y, nl.subtract, mask=i_f <= i_p)
    results[:, -1] = nisa.reciprocal(y, mask=i_p < 5)
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(left, right):
    i_p, i_f = np.mgrid[0:8, 0:16]
    masked = np.where(i_f <= i_p, left - right, 0), np.where(i_p < 5, 1 / right, 0)
    return np.stack([*(op(left, right) for op in BINARY), left + right, left**right, *masked], axis=1)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    tensor_tensor_operators(
        random.integers(-3, 4, (8, 16)).astype(np.float32), random.integers(1, 4, (8, 16)).astype(np.float32)
    )
