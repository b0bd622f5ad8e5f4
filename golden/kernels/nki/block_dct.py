"""The two-dimensional cosine transform of JPEG, as two products with one constant."""

import nki
import nki.language as nl
import numpy as np

BASIS = np.cos(np.pi / 8 * np.outer(np.arange(8) + 0.5, np.arange(8))).astype(np.float32)


@nki.jit
def block_dct(blocks):
    basis, out = nl.load(nl.shared_constant(BASIS)), nl.ndarray(blocks.shape, blocks.dtype, buffer=nl.shared_hbm)
    for at in range(blocks.shape[0]):
        half = nl.copy(nl.matmul(nl.load(blocks[at]), basis, transpose_x=True))
        nl.store(out[at], nl.copy(nl.matmul(half, basis, transpose_x=True)))
    return out


def reference(blocks):
    for axis in (1, 2):
        spectrum = np.fft.fft(blocks.astype("f8").swapaxes(axis, 2), 16)[..., :8]
        blocks = (spectrum * np.exp(-1j * np.pi * np.arange(8) / 16)).real.swapaxes(axis, 2)
    return blocks


if __name__ == "__main__":
    block_dct(np.random.default_rng(0).standard_normal((3, 8, 8), np.float32))
