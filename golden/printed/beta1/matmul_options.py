import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def matmul_options(lhs_t: nt.tensor[[16, 16], np.float32], rhs: nt.tensor[[16, 16], np.float32], narrow: nt.tensor[[16, 2, 16], nl.float8_e4m3]):
    p16 = nl.arange(16)[:, None]
    f16 = nl.arange(16)[None, :]
    left = nl.load(lhs_t)
    right = nl.load(rhs)
    doubled = nl.load(narrow)
    constant = nl.shared_identity_matrix(16, dtype=np.float32)
    identity = nl.load(constant)
    results = nl.zeros((16, 5, 16), dtype=np.float32, buffer=nl.psum)
    results[:, 0, :] = nisa.nc_matmul(left, identity, is_moving_onezero=True, is_transpose=True)
    results[:, 1, :] = nisa.nc_matmul(identity, right, is_stationary_onezero=True)
    for k in nl.affine_range(2):
        results[:, 2, :] += nisa.nc_matmul(left, right, tile_position=(64 * k, 0), tile_size=(64, 128))
    results[:, 3, :] = nisa.nc_matmul(left[(p16 < 12) & (f16 < 10)], right[f16 < 6])
    results[:, 4, :] = nisa.nc_matmul(doubled, doubled, perf_mode="double_row_gen3")
    out = nl.ndarray((16, 5, 16), dtype=np.float32, buffer=nl.shared_hbm)
    results_sbuf = nl.copy(results)
    nl.store(out, value=results_sbuf)
    return out


if __name__ == "__main__":
    lhs_t = np.zeros((16, 16), dtype=np.float32)
    rhs = np.zeros((16, 16), dtype=np.float32)
    narrow = np.zeros((16, 2, 16), dtype=nl.float8_e4m3)
    nki.simulate_kernel(nki.jit(matmul_options, platform_target="trn2"), lhs_t, rhs, narrow)
