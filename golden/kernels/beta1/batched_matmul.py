"""A product for each cell of a grid of batches and heads, with the left operand transposed as it loads."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def batched_matmul(left, right):
    batch, head = nl.program_id(0), nl.program_id(1)
    out = nl.ndarray((*left.shape[:3], right.shape[3]), left.dtype, buffer=nl.shared_hbm)
    nl.store(out[batch, head], nisa.nc_matmul(nl.load_transpose2d(left[batch, head]), nl.load(right[batch, head])))
    return out


def reference(left, right):
    return left @ right


if __name__ == "__main__":
    random = np.random.default_rng(0)
    batched_matmul[2, 3](
        random.standard_normal((2, 3, 5, 7), np.float32), random.standard_normal((2, 3, 7, 4), np.float32)
    )
