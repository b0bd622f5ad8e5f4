"""Rotary position embedding that pairs the two halves of each head, for all heads at once."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def rotary_halves(x, cos, sin):
    tile = nl.load(x)
    c, s = (nl.load(table).expand_dim(1).broadcast(1, x.shape[1]) for table in (cos, sin))
    first, second, rotated = tile[:, :, :4], tile[:, :, 4:], nl.ndarray(x.shape, nl.float32)
    nisa.tensor_tensor(rotated[:, :, :4], nl.multiply(first, c), nl.multiply(second, s), nl.subtract)
    nisa.tensor_tensor(rotated[:, :, 4:], nl.multiply(second, c), nl.multiply(first, s), nl.add)
    out = nl.ndarray(rotated.shape, rotated.dtype, buffer=nl.shared_hbm)
    nl.store(out, rotated)
    return out


def reference(x, cos, sin):
    turned = (x[..., :4] + 1j * x[..., 4:]) * (cos + 1j * sin)[:, None]
    return np.concatenate([turned.real, turned.imag], 2)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    angles = random.standard_normal((6, 4), np.float32)
    rotary_halves(random.standard_normal((6, 3, 8), np.float32), np.cos(angles), np.sin(angles))
