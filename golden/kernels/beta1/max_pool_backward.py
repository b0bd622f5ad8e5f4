"""Sends each gradient to the largest element of its window."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def max_pool_backward(x, upstream):
    windows = nl.load(x).reshape((6, 5, 4))
    is_largest = nl.equal(windows, nl.max(windows, axis=2, keepdims=True).broadcast_to(windows.shape), dtype=nl.float32)
    routed = is_largest * nl.load(upstream).reshape((6, 5, 1)).broadcast_to(windows.shape)
    gradient = routed.reshape(x.shape)
    out = nl.ndarray(gradient.shape, gradient.dtype, buffer=nl.shared_hbm)
    nl.store(out, gradient)
    return out


def reference(x, upstream):
    return (np.eye(4)[x.reshape(6, 5, 4).argmax(2)] * upstream[..., None]).reshape(x.shape)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    max_pool_backward(random.standard_normal((6, 20), np.float32), random.standard_normal((6, 5), np.float32))
