"""The gradients of RMS normalisation, the gain's being summed across partitions."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def rmsnorm_backward(x, gain, upstream):
    tile, dy = nl.load(x), nl.load(upstream)
    scale = nl.rsqrt(nl.mean(tile * tile, axis=1, keepdims=True) + 1e-6)
    unit = tile * scale
    scaled = dy * nl.load(gain).broadcast_to(x.shape)
    dx = (scaled - unit * nl.mean(scaled * unit, axis=1, keepdims=True)) * scale
    dgain = nisa.tensor_partition_reduce(nl.add, dy * unit)
    dx_out = nl.ndarray(dx.shape, dx.dtype, buffer=nl.shared_hbm)
    nl.store(dx_out, dx)
    dgain_out = nl.ndarray(dgain.shape, dgain.dtype, buffer=nl.shared_hbm)
    nl.store(dgain_out, dgain)
    return dx_out, dgain_out


def reference(x, gain, upstream):
    rms, g = np.sqrt((x * x).mean(axis=1, keepdims=True) + 1e-6), upstream * gain
    return g / rms - x * (g * x).mean(axis=1, keepdims=True) / rms**3, (upstream * x / rms).sum(0, keepdims=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    rmsnorm_backward(
        random.standard_normal((16, 24), np.float32),
        random.standard_normal((1, 24), np.float32),
        random.standard_normal((16, 24), np.float32),
    )
