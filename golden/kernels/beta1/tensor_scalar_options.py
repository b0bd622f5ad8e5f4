"""Operands as columns, reversed operators, engines, and a whole tile as the second operand."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit(platform_target="trn2")
def tensor_scalar_options(left, right, columns):
    x, y, column = nl.load(left), nl.load(right), nl.load(columns)
    i_f = nl.arange(16)[None, :]
    results = nl.zeros((8, 7, 16), np.float32)
    results[:, 0] = nisa.tensor_scalar(x, nl.subtract, column[:, 0], True, nl.subtract, column[:, 1], True)
    results[:, 1] = nisa.tensor_scalar(x, nl.maximum, 0.5, engine=nisa.vector_engine, mask=i_f < 10)
    results[:, 2] = nisa.tensor_scalar(x, nl.multiply, 3, op1=nl.add, operand1=-1, engine=nisa.scalar_engine)
    results[:, 3] = nisa.tensor_scalar(x, nl.rsqrt, 0.0, engine=nisa.gpsimd_engine)
    results[:, 4] = nisa.scalar_tensor_tensor(data=x, op0=nl.multiply, operand0=2.0, op1=nl.add, operand1=y)
    results[:, 5] = nisa.scalar_tensor_tensor(
        data=x, op0=nl.subtract, operand0=column[:, 0], op1=nl.subtract, operand1=y, reverse0=True, reverse1=True
    )
    results[:, 6] = 1 / x
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(left, right, columns):
    first, second = columns[:, :1], columns[:, 1:]
    clipped = np.where(np.arange(16) < 10, np.maximum(left, 0.5), 0)
    return np.stack(
        [
            second - (first - left),
            clipped,
            left * 3 - 1,
            left**-0.5,
            left * 2 + right,
            right - (first - left),
            1 / left,
        ],
        axis=1,
    )


if __name__ == "__main__":
    random = np.random.default_rng(0)
    tensor_scalar_options(*(random.random(shape, np.float32) + 0.25 for shape in ((8, 16), (8, 16), (8, 2))))
