"""A matrix product in today's NKI. Python runs its loops while it is traced, and they are recovered for printing."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def tiled_matmul(lhs_t, rhs):
    (depth, rows), columns = lhs_t.shape, rhs.shape[1]
    out = nl.ndarray((rows, columns), dtype=rhs.dtype, buffer=nl.shared_hbm)
    for m in range(rows // 128):
        total = nl.ndarray((128, columns), dtype=nl.float32, buffer=nl.psum)
        for k in range(depth // 128):
            left = nl.load(lhs_t[nl.ds(k * 128, 128), nl.ds(m * 128, 128)])
            right = nl.load(rhs[nl.ds(k * 128, 128), :])
            nisa.nc_matmul(total, left, right, accumulate=k > 0)
        result = nl.copy(total)
        nl.store(out[nl.ds(m * 128, 128), :], result)
    return out


if __name__ == "__main__":
    random = np.random.default_rng(0)
    lhs_t, rhs = random.standard_normal((2, 512, 384), dtype=np.float32)
    assert np.allclose(tiled_matmul(lhs_t, rhs), lhs_t.T @ rhs, atol=1e-3)
    print("tiled_matmul matches numpy")
