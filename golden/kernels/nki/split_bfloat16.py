"""A float32 as three bfloat16 terms, each holding what those before it lost."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np

TOLERANCE = 1e-7


@nki.jit
def split_bfloat16(x):
    rest, terms = nl.load(x), nl.ndarray((x.shape[0], 3, x.shape[1]), nl.bfloat16)
    for term in range(3):
        nisa.tensor_copy(terms[:, term], rest)
        nisa.tensor_tensor(rest, rest, terms[:, term], nl.subtract)
    whole = nl.sum(terms.permute((0, 2, 1)), axis=2, dtype=nl.float32)
    whole_out = nl.ndarray(whole.shape, whole.dtype, buffer=nl.shared_hbm)
    nl.store(whole_out, whole)
    rest_out = nl.ndarray(rest.shape, rest.dtype, buffer=nl.shared_hbm)
    nl.store(rest_out, rest)
    return whole_out, rest_out


def reference(x):
    return x, np.zeros_like(x)


if __name__ == "__main__":
    split_bfloat16(np.random.default_rng(0).standard_normal((4, 10), np.float32))
