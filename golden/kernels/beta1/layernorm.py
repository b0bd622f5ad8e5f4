"""Layer normalisation of rows that are too long for one `bn_stats`, and do not divide into its tiles."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def layernorm(activations, gamma, beta, epsilon=1e-5):
    rows, width = activations.shape
    out = nl.ndarray(activations.shape, activations.dtype, buffer=nl.shared_hbm)
    x = nl.load(activations)
    chunks = (width + 511) // 512
    i_p, i_f = nl.mgrid[0:rows, 0:512]
    stats = nl.ndarray((rows, 6 * 4), np.float32)
    for chunk in nl.affine_range(chunks):
        column = 512 * chunk + i_f
        stats[:, nl.ds(6 * chunk, 6)] = nisa.bn_stats(x[i_p, column], mask=column < width)
    moments = nisa.bn_aggr(stats, mask=nl.arange(6 * 4)[None, :] < 6 * chunks)
    scale = nl.rsqrt(moments[:, 1] + epsilon)
    normed = nisa.tensor_scalar(x, nl.subtract, moments[:, 0], op1=nl.multiply, operand1=scale)
    weight = nl.broadcast_to(nl.load(gamma), shape=x.shape)
    bias = nl.broadcast_to(nl.load(beta), shape=x.shape)
    nl.store(out, normed * weight + bias)
    return out


def reference(activations, gamma, beta, epsilon=1e-5):
    x = activations.astype(np.float64)
    return (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + epsilon) * gamma + beta


if __name__ == "__main__":
    random = np.random.default_rng(0)
    layernorm(random.standard_normal((16, 700), np.float32) + 3, *random.random((2, 1, 700), np.float32))
