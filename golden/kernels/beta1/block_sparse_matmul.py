"""A sparsity pattern known while tracing decides which products are issued."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

PATTERN = ((0, 2), (1,), (0, 1, 3))


@nki.jit
def block_sparse_matmul(blocks, x):
    out = nl.ndarray((len(PATTERN), 8, x.shape[2]), x.dtype, buffer=nl.shared_hbm)
    for row, columns in enumerate(PATTERN):
        total = nl.zeros((8, x.shape[2]), nl.float32, buffer=nl.psum)
        for column in columns:
            total += nisa.nc_matmul(nl.load(blocks[row, column]), nl.load(x[column]))
        nl.store(out[row], total)
    return out


def reference(blocks, x):
    return np.einsum("rc,rckm,ckn->rmn", [[c in row for c in range(4)] for row in PATTERN], blocks, x)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    block_sparse_matmul(random.standard_normal((3, 4, 8, 8), np.float32), random.standard_normal((4, 8, 5), np.float32))
