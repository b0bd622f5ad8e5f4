"""Registers and scalars, and what can take one as an offset."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np

COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")


def stored(tile):
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, tile)
    return out


def arithmetic(a, b):
    return [a + b, 3 - a, a * 100_000_000, a // b, a % b, a < b, a <= 47, a > b, a >= 48, a == 47, a != b]


@nki.jit
def isa_scalars(numbers, values):
    x = nl.load(values)
    a = nisa.scalar_load(numbers[0, 0])
    b = nisa.scalar_load(numbers[0, 1])
    scalars = nl.ndarray((1, 14), nl.int32)
    for at, value in enumerate(
        [*arithmetic(a, b), nisa.scalar_alu(a, b, nl.maximum), nisa.scalar_alu(a, b, nl.minimum)]
    ):
        nisa.scalar_store(scalars[0, at], value)

    loaded, offset = nisa.register_alloc(0), nisa.register_alloc()
    nisa.register_load(loaded, numbers[0, 2])
    nisa.register_move(offset, loaded)
    nisa.register_store(scalars[0, 13], offset)
    results = nl.ndarray((8, 8, 8), nl.float32)
    nisa.iota(results[:, 0], [[2, 8]], offset, channel_multiplier=-1)
    nisa.iota(results[:, 1], [[10, 2], [1, 4]], 5)
    for at, name in enumerate(COMPARISONS, 2):
        nisa.affine_select(results[:, at], [[2, 8]], -1, x, -1.0, getattr(nl, name), offset)

    window = nl.zeros((8, 8), nl.float32)
    nisa.tensor_copy(window[:, 0:2], x[:, nl.ds(b, 2)])
    nisa.tensor_copy(window[:, nl.ds(b, 3)], x[:, 0:3])
    return stored(scalars), stored(results), stored(window)


def reference(numbers, values):
    a, b, offset = numbers[0].tolist()
    p, f = np.mgrid[:8, :8]
    ramp = offset + 2 * f - p
    selected = [np.where(getattr(np, name)(ramp, 0), values, -1) for name in COMPARISONS]
    window = np.concatenate([values[:, b : b + 2], np.zeros((8, b - 2)), values[:, :3]], axis=1)
    scalars = np.array([[*arithmetic(a, b), a, b, offset]]).astype(np.int32)
    return scalars, np.stack([ramp, 5 + f // 4 * 10 + f % 4, *selected], 1), window


if __name__ == "__main__":
    nki.simulate(isa_scalars)(np.array([[47, 5, -3]], np.int32), np.random.default_rng(0).random((8, 8), np.float32))
