"""Statistics gathered over a batch, which also move the running averages in place."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np


@nki.jit
def batch_norm_training(x, running: nt.mutable_tensor):
    batch, channels, _ = x.shape
    stats = nl.ndarray((channels, 6 * batch), nl.float32)
    for n in nl.affine_range(batch):
        stats[:, nl.ds(6 * n, 6)] = nisa.bn_stats(nl.load(x[n]))
    moments = nisa.bn_aggr(stats)
    scale = nl.rsqrt(moments[:, 1:2] + 1e-5)
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    for n in nl.affine_range(batch):
        nl.store(
            out[n], nisa.tensor_scalar(nl.load(x[n]), nl.subtract, moments[:, 0:1], op1=nl.multiply, operand1=scale)
        )
    nl.store(running, 0.9 * nl.load(running) + 0.1 * moments)
    return out, running


def reference(x, running):
    mean, variance = x.mean((0, 2))[:, None], x.var((0, 2))[:, None]
    return (x - mean) / np.sqrt(variance + 1e-5), 0.9 * running + 0.1 * np.hstack([mean, variance])


if __name__ == "__main__":
    random = np.random.default_rng(0)
    batch_norm_training(random.standard_normal((3, 8, 12), np.float32), random.random((8, 2), np.float32))
