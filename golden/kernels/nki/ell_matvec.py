"""A sparse matrix with a fixed number of entries in each row, times a vector."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def ell_matvec(values, columns, x):
    spread = nl.broadcast_to(nl.load(x), (values.shape[0], x.shape[1]))
    product = nl.sum(nl.multiply(nl.gather_flattened(spread, nl.load(columns)), nl.load(values)), axis=1, keepdims=True)
    out = nl.ndarray(product.shape, product.dtype, buffer=nl.shared_hbm)
    nl.store(out, product)
    return out


def reference(values, columns, x):
    return (values * x[0, columns]).sum(axis=1, keepdims=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    ell_matvec(
        random.standard_normal((12, 3), np.float32),
        random.integers(0, 20, (12, 3), np.uint32),
        random.standard_normal((1, 20), np.float32),
    )
