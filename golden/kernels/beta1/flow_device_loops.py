"""A `for` whose bound is data, then a do-while that halves until every sum is below one."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np


@nki.jit
def shrunken_sum(x, count):
    result = nl.ndarray(x.shape[1:], dtype=x.dtype, buffer=nl.shared_hbm)
    total = nl.zeros(x.shape[1:], np.float32)
    used = nl.load(count)
    for i in range(nt.scalar(used)):
        total += nl.load(x[i])
    is_large = nt.scalar(True)
    while is_large:
        total *= 0.5
        largest = nl.max(total, axis=1)
        is_large = nt.scalar(nl.greater_equal(largest, 1.0, dtype=np.int32))
    nl.store(result, total)
    return result


def reference(x, count):
    total = x[: count.item()].sum(axis=0) / 2
    while total.max() >= 1:
        total /= 2
    return total


if __name__ == "__main__":
    random = np.random.default_rng(0)
    shrunken_sum(random.random((9, 1, 16), np.float32), np.array([[7]], np.int32))
