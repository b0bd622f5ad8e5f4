"""One DDIM step with classifier-free guidance."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def guided_denoising(x, predictions):
    both = nl.load(predictions)
    noise, clean = nl.ndarray(x.shape, nl.float32), nl.ndarray(x.shape, nl.float32)
    nisa.scalar_tensor_tensor(noise, nl.subtract(both[:, 1], both[:, 0]), nl.multiply, 7.5, nl.add, both[:, 0])
    nisa.scalar_tensor_tensor(clean, noise, nl.multiply, -0.8, nl.add, nl.load(x))
    earlier = nl.add(nl.multiply(clean, 0.8 / 0.6), nl.multiply(noise, 0.6))
    out = nl.ndarray(earlier.shape, earlier.dtype, buffer=nl.shared_hbm)
    nl.store(out, earlier)
    return out


def reference(x, predictions):
    noise = 7.5 * predictions[:, 1] - 6.5 * predictions[:, 0]
    return 0.8 * (x - 0.8 * noise) / 0.6 + 0.6 * noise


if __name__ == "__main__":
    random = np.random.default_rng(0)
    guided_denoising(random.standard_normal((4, 16), np.float32), random.standard_normal((4, 2, 16), np.float32))
