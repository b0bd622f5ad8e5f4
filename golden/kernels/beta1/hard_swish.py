"""Hard swish over a flat tensor, reshaped into tiles of which the last is partly empty."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def hard_swish(x):
    rows = x.shape[0] // 8
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    source, target = x.reshape((rows, 8)), out.reshape((rows, 8))
    p, f = nl.mgrid[0:16, 0:8]
    for block in nl.affine_range((rows + 15) // 16):
        row = 16 * block + p
        tile = nl.load(source[row, f], mask=row < rows)
        ramp = nisa.tensor_scalar(tile, nl.add, 3.0, op1=nl.maximum, operand1=0.0, mask=row < rows)
        gate = nisa.tensor_scalar(ramp, nl.minimum, 6.0, op1=nl.multiply, operand1=1 / 6, mask=row < rows)
        nl.store(target[row, f], nl.multiply(tile, gate, mask=row < rows), mask=row < rows)
    return out


def reference(x):
    return x * np.clip(x + 3, 0, 6) / 6


if __name__ == "__main__":
    hard_swish(3 * np.random.default_rng(0).standard_normal((296,), np.float32))
