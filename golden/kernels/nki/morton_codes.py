"""Interleaves the bits of two coordinates."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def morton_codes(points):
    spread = nl.load(points)
    for shift, fields in ((4, 0x0F0F), (2, 0x3333), (1, 0x5555)):
        spread = nl.bitwise_and(nl.bitwise_or(spread, nl.left_shift(spread, shift)), fields)
    code = nl.bitwise_or(spread[:, :, 0], nl.left_shift(spread[:, :, 1], 1))
    out = nl.ndarray(code.shape, code.dtype, buffer=nl.shared_hbm)
    nl.store(out, code)
    return out


def reference(points):
    return sum((points[..., axis] >> bit & 1) << 2 * bit + axis for bit in range(8) for axis in (0, 1))


if __name__ == "__main__":
    morton_codes(np.random.default_rng(0).integers(0, 256, (4, 6, 2), np.uint32))
