import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def tiled_matmul(lhs_t: nt.tensor[[256, 64], np.float32], rhs: nt.tensor[[256, 48], np.float32]):
    product = nl.ndarray((64, 48), dtype=np.float32, buffer=nl.shared_hbm)
    for m in nl.affine_range(2):
        total = nl.zeros((32, 48), dtype=np.float32, buffer=nl.psum)
        for k in nl.affine_range(2):
            left = nl.load(lhs_t[nl.ds(128 * k, 128), nl.ds(32 * m, 32)])
            right = nl.load(rhs[nl.ds(128 * k, 128), :])
            total[...] += nisa.nc_matmul(left, right)
        total_sbuf = nl.copy(total)
        nl.store(product[nl.ds(32 * m, 32), :], value=total_sbuf)
    return product


if __name__ == "__main__":
    lhs_t = np.zeros((256, 64), dtype=np.float32)
    rhs = np.zeros((256, 48), dtype=np.float32)
    nki.simulate_kernel(nki.jit(tiled_matmul, platform_target="trn1"), lhs_t, rhs)
