"""Transposes a matrix a block at a time, with a grid over one side and a loop over the other."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def blocked_transpose(x):
    out = nl.ndarray(x.shape[::-1], x.dtype, buffer=nl.shared_hbm)
    rows = nl.ds(8 * nl.program_id(0), 8)
    for block in nl.affine_range(x.shape[1] // 4):
        columns = nl.ds(4 * block, 4)
        nl.store(out[columns, rows], nisa.nc_transpose(nl.load(x[rows, columns]), engine=nisa.engine.vector))
    return out


def reference(x):
    return x.T


if __name__ == "__main__":
    blocked_transpose[3](np.random.default_rng(0).standard_normal((24, 12), np.float32))
