"""One new token against a cache, of which a length that is data says how much counts."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def decode_attention(query, keys, values, lengths):
    scores, masked = (
        nl.copy(nl.matmul(nl.load(query), nl.load(keys), transpose_x=True)),
        nl.ndarray((4, 24), nl.float32),
    )
    peak = nl.ndarray((4, 1), nl.float32)
    nisa.range_select(
        masked, scores, nl.greater_equal, nl.less, nl.zeros((4, 1), nl.float32), nl.load(lengths), reduce_res=peak
    )
    powers, total = nl.ndarray((4, 24), nl.float32), nl.ndarray((4, 1), nl.float32)
    nisa.activation_reduce(powers, nl.exp, masked, nl.add, total, bias=nl.negative(peak))
    attended = nl.multiply(nl.matmul(powers, nl.load(values)), nl.reciprocal(total))
    out = nl.ndarray(attended.shape, attended.dtype, buffer=nl.shared_hbm)
    nl.store(out, attended)
    return out


def reference(query, keys, values, lengths):
    powers = np.exp(query.T @ keys) * (np.arange(24) < lengths)
    return powers @ values / powers.sum(axis=1, keepdims=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    decode_attention(
        random.standard_normal((6, 4), np.float32),
        random.standard_normal((6, 24), np.float32),
        random.standard_normal((24, 6), np.float32),
        np.float32([[5], [24], [1], [17]]),
    )
