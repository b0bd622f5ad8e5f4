import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def ragged_matmul(left: nt.tensor[[19, 13], np.float32], right: nt.tensor[[19, 21], np.float32]):
    p8 = nl.arange(8)[:, None]
    f8 = nl.arange(8)[None, :]
    out = nl.ndarray((13, 21), dtype=np.float32, buffer=nl.shared_hbm)
    for i in nl.affine_range(2):
        for j in nl.affine_range(3):
            total = nl.zeros((8, 8), dtype=np.float32, buffer=nl.psum)
            for k in nl.affine_range(3):
                a = nl.zeros((8, 8), dtype=np.float32)
                b = nl.zeros((8, 8), dtype=np.float32)
                a[...] = nl.load(left[nl.ds(8 * k, 8), nl.ds(8 * i, 8)], mask=(8 * k + p8 < 19) & (8 * i + f8 < 13))
                b[...] = nl.load(right[nl.ds(8 * k, 8), nl.ds(8 * j, 8)], mask=(8 * k + p8 < 19) & (8 * j + f8 < 21))
                total[...] += nisa.nc_matmul(a, b)
            total_sbuf = nl.copy(total, mask=(8 * i + p8 < 13) & (8 * j + f8 < 21))
            nl.store(out[nl.ds(8 * i, 8), nl.ds(8 * j, 8)], value=total_sbuf, mask=(8 * i + p8 < 13) & (8 * j + f8 < 21))
    return out


if __name__ == "__main__":
    left = np.zeros((19, 13), dtype=np.float32)
    right = np.zeros((19, 21), dtype=np.float32)
    nki.simulate_kernel(nki.jit(ragged_matmul, platform_target="trn1"), left, right)
