"""The companding of telephone audio, from 16-bit samples."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def mu_law(samples):
    x = nl.multiply(nl.load(samples), 1 / 32768, dtype=nl.float32)
    size = nl.ndarray(samples.shape, nl.float32)
    nisa.activation(size, nl.log, nl.abs(x), bias=nl.ones((samples.shape[0], 1), nl.float32), scale=255.0)
    nisa.scalar_tensor_tensor(size, size, nl.multiply, float(1 / np.log(256)), nl.multiply, nl.sign(x))
    out = nl.ndarray(size.shape, size.dtype, buffer=nl.shared_hbm)
    nl.store(out, size)
    return out


def reference(samples):
    return np.sign(samples) * np.log2(1 + 255 * abs(samples / 32768)) / 8


if __name__ == "__main__":
    mu_law(np.random.default_rng(0).integers(-32768, 32768, (4, 16), np.int16))
