"""One sum that the Scalar engine carries over the chunks of a row."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def log_sum_exp(x):
    tile, powers, total = nl.load(x), nl.ndarray((8, 12), nl.float32), nl.ndarray((8, 1), nl.float32)
    shift = nl.ndarray((8, 1), nl.float32)
    nisa.tensor_reduce(shift, nl.maximum, tile, axis=1, negate=True, keepdims=True)
    for chunk in range(4):
        command = nisa.reduce_cmd.reduce if chunk else nisa.reduce_cmd.reset_reduce
        result = total if chunk == 3 else None
        nisa.activation(powers, nl.exp, tile[:, nl.ds(12 * chunk, 12)], shift, 1.0, nl.add, result, command)
    answer = nl.subtract(nl.log(total), shift)
    out = nl.ndarray(answer.shape, answer.dtype, buffer=nl.shared_hbm)
    nl.store(out, answer)
    return out


def reference(x):
    return np.logaddexp.reduce(x, axis=1, keepdims=True)


if __name__ == "__main__":
    log_sum_exp(5 * np.random.default_rng(0).standard_normal((8, 48), np.float32))
