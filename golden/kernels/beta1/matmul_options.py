"""Hints to the Tensor engine, a tiled array, masked operands, and float8 at two rows a partition."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit(platform_target="trn2")
def matmul_options(lhs_t, rhs, narrow):
    left, right, doubled = nl.load(lhs_t), nl.load(rhs), nl.load(narrow)
    identity = nl.load(nl.shared_identity_matrix(16, np.float32))
    i_p, i_f = nl.arange(16)[:, None], nl.arange(16)[None, :]
    results = nl.zeros((16, 5, 16), np.float32, buffer=nl.psum)
    results[:, 0] = nisa.nc_matmul(left, identity, is_moving_onezero=True, is_transpose=True)
    results[:, 1] = nisa.nc_matmul(identity, right, is_stationary_onezero=True)
    for k in nl.affine_range(2):
        results[:, 2] += nisa.nc_matmul(left, right, tile_position=(64 * k, 0), tile_size=(64, 128))
    results[:, 3] = nisa.nc_matmul(left[(i_p < 12) & (i_f < 10)], right[(i_p < 12) & (i_f < 6)])
    results[:, 4] = nisa.nc_matmul(doubled, doubled, perf_mode="double_row_gen3")
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(lhs_t, rhs, narrow):
    masked = np.pad(lhs_t[:12, :10].T @ rhs[:12, :6], ((0, 6), (0, 10)))
    rows = narrow.astype(np.float64).reshape(32, 16)
    return np.stack([lhs_t.T, rhs, 2 * lhs_t.T @ rhs, masked, rows.T @ rows], axis=1)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    matmul_options(*random.random((2, 16, 16), np.float32), random.random((16, 2, 16)).astype(nl.float8_e4m3))
