"""A convolution with gaps between its taps and a stride of two."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def dilated_conv1d(x, filters):
    signal, total = nl.load(x), nl.ndarray((filters.shape[2], 8), nl.float32, buffer=nl.psum)
    for tap in range(filters.shape[0]):
        nisa.nc_matmul(total, nl.load(filters[tap]), signal[:, 3 * tap : 3 * tap + 15 : 2], accumulate=tap > 0)
    features = nl.copy(total)
    out = nl.ndarray(features.shape, features.dtype, buffer=nl.shared_hbm)
    nl.store(out, features)
    return out


def reference(x, filters):
    return np.einsum("ctk,kco->ot", x[:, 2 * np.arange(8)[:, None] + 3 * np.arange(4)], filters)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    dilated_conv1d(random.standard_normal((5, 24), np.float32), random.standard_normal((4, 5, 6), np.float32))
