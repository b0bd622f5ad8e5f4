"""Each program takes part of the contraction, and the parts are summed across the grid."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def split_k_matmul(left, right):
    part = nl.ds(16 * nl.program_id(0), 16)
    partial = nl.copy(nisa.nc_matmul(nl.load(left[part, :]), nl.load(right[part, :])))
    total = nl.all_reduce(partial, nl.add, program_axes=[0])
    out = nl.ndarray(total.shape, total.dtype, buffer=nl.shared_hbm)
    nl.store(out, total)
    return out


def reference(left, right):
    return left.T @ right


if __name__ == "__main__":
    random = np.random.default_rng(0)
    split_k_matmul[4](random.standard_normal((64, 6), np.float32), random.standard_normal((64, 9), np.float32))
