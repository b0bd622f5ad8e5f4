"""Two block-diagonal products, with a perfect shuffle through HBM between them."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def monarch_matmul(x, first, second):
    between, out = (
        nl.ndarray(x.shape, x.dtype, buffer=nl.private_hbm),
        nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm),
    )
    for source, weights, target in ((x, first, between), (between, second, out)):
        for block in range(4):
            product = nl.matmul(nl.load(weights[block]), nl.load(source[block]), transpose_x=True)
            nl.store(target[:, block], nl.copy(product))
    return out


def reference(x, first, second):
    return np.einsum("bkn,bkj,jbm->mjn", x, first, second)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    monarch_matmul(
        random.standard_normal((4, 4, 6), np.float32),
        random.standard_normal((4, 4, 4), np.float32),
        random.standard_normal((4, 4, 4), np.float32),
    )
