import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def copies_and_fills(values: nt.tensor[[32, 4], np.float32]):
    p32 = nl.arange(32)[:, None]
    f4 = nl.arange(4)[None, :]
    x = nl.load(values)
    results = nl.zeros((32, 11, 4), dtype=np.float32)
    results[:, 0, :] = nisa.tensor_copy(x, engine=nisa.engine.vector)
    results[:, 1, :] = nisa.tensor_copy(x, engine=nisa.engine.scalar)
    results[:, 2, :] = nisa.tensor_copy(x, engine=nisa.engine.gpsimd)
    results[:, 3, :] = nl.copy(x, mask=f4 < 3)
    results[:, 4, :] = nisa.memset(shape=(32, 4), value=1.5, engine=nisa.engine.vector, dtype=np.float32)
    results[:, 5, :] = nisa.memset(shape=(32, 4), value=-2, engine=nisa.engine.gpsimd, dtype=np.float32, mask=f4 < 3)
    results[:, 6, :] = nisa.iota(4 * p32 + f4, dtype=np.float32, mask=f4 < 3)
    results[:, 7, :] = nl.broadcast_to(x[0:1, :], shape=(32, 4), mask=f4 < 3)
    nisa.nc_stream_shuffle(dst=results[:, 8, :], src=x, shuffle_mask=[31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 255], mask=f4 < 3)
    for k in nl.affine_range(2):
        results[:, k + 9, :] = nisa.memset(shape=(32, 4), value=k, dtype=np.float32)
    out = nl.ndarray((32, 11, 4), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    values = np.zeros((32, 4), dtype=np.float32)
    nki.simulate_kernel(nki.jit(copies_and_fills, platform_target="trn1"), values)
