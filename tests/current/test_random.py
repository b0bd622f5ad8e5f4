"""The generators of the Vector and GpSimd engines."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest

from penguin_ir import KernelError

VECTOR, GPSIMD = nisa.engine.vector, nisa.engine.gpsimd
# The state that Marsaglia's paper "Xorshift RNGs" starts XORWOW from.
PAPER_STATE = [123456789, 362436069, 521288629, 88675123, 5783321, 6615241]


def xorwow(state, count):
    """The paper's generator. Gives its outputs and its last state."""
    (x, y, z, w, v, d), outputs = map(int, state), []
    for _ in range(count):
        t = x ^ (x >> 2)
        x, y, z, w, v = y, z, w, v, (v ^ (v << 4) ^ t ^ (t << 1)) % 2**32
        d = (d + 362437) % 2**32
        outputs.append((d + v) % 2**32)
    return outputs, [x, y, z, w, v, d]


def stored(tile):
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, tile)
    return out


@nki.jit
def from_state(state, engine, dtype=nl.uint32, count=12, first=0):
    held, tile = nl.load(state), nl.ndarray((state.shape[0], count), dtype)[first:]
    nisa.rand_set_state(held, engine)
    if dtype == nl.float32:
        nisa.rand2(tile, -1.0, 3.0)
    else:
        nisa.rng(tile, engine)
    nisa.rand_get_state(held, engine)
    return stored(tile), stored(held)


@nki.jit
def from_seed(seed, between=None):
    tile = nl.ndarray((128, 64), nl.uint32)
    nisa.set_rng_seed(nl.load(seed))
    if between:
        nisa.rng(tile, between)
    nisa.rng(tile)
    return stored(tile)


def states(partitions, words):
    return np.random.default_rng(0).integers(1, 2**32, (partitions, words), np.uint32)


def test_rng_is_xorwow_and_leaves_its_state_behind():
    words, state = from_state(np.array([PAPER_STATE], np.uint32), GPSIMD)
    assert (words[0].tolist(), state[0].tolist()) == xorwow(PAPER_STATE, 12)


@pytest.mark.parametrize("dtype", [nl.uint8, nl.int8, nl.uint16, nl.int16, nl.int32], ids=str)
def test_a_narrow_type_takes_the_low_bits(dtype):
    words, _ = from_state(np.array([PAPER_STATE], np.uint32), GPSIMD, dtype)
    assert words.view(f"u{words.itemsize}")[0].tolist() == [w % 256**words.itemsize for w in xorwow(PAPER_STATE, 12)[0]]


def test_rand2_scales_the_low_23_bits_of_four_generators_in_each_partition():
    state = states(2, 24)
    values, _ = from_state(state, VECTOR, nl.float32)
    for row, generators in zip(values, state.reshape(2, 4, 6), strict=True):
        words = [word for generator in generators for word in xorwow(generator, 3)[0]]
        assert sorted(row) == sorted(-1 + 4 * (word % 2**23) / 2**23 for word in words)


def test_a_tile_draws_from_the_generators_of_its_own_partitions():
    state = states(64, 6)
    words, after = from_state(state, GPSIMD, first=32)
    assert words[0].tolist() == xorwow(state[32], 12)[0]
    np.testing.assert_array_equal(after[:32], state[:32])


@pytest.mark.parametrize(("engine", "size"), [(GPSIMD, 6), (VECTOR, 24), (nisa.engine.unknown, 24)])
def test_a_saved_state_resumes_the_stream_in_another_launch(engine, size):
    first, saved = from_state(states(4, size), engine, count=8)
    second, _ = from_state(saved, engine, count=7)
    np.testing.assert_array_equal(np.hstack([first, second]), from_state(states(4, size), engine, count=15)[0])


def test_a_seed_repeats_its_stream_and_another_seed_does_not():
    one, other = (np.array([[seed]], np.float32) for seed in (0.25, 0.5))
    words = from_seed(one)
    np.testing.assert_array_equal(words, from_seed(one))
    assert (words != from_seed(other)).all()
    # Each bit is set in half of 8192 words, to within five standard deviations.
    assert all(abs(np.count_nonzero(words >> bit & 1) - 4096) < 5 * 45.3 for bit in range(32))


def test_each_engine_has_a_stream_of_its_own():
    seed = np.array([[1]], np.uint32)
    assert (from_seed(seed, GPSIMD) == from_seed(seed)).all()
    assert (from_seed(seed, VECTOR) != from_seed(seed)).all()


@pytest.mark.parametrize(
    ("target", "launch", "message"),
    [
        ("trn3", lambda: from_state(states(1, 6), VECTOR), "must have 24"),
        ("trn3", lambda: from_state(states(1, 6), GPSIMD, nl.bfloat16), "is bfloat16"),
        ("trn3", lambda: from_state(states(1, 6), nisa.engine.scalar), "cannot be scalar"),
        ("trn3", lambda: from_seed(np.ones((1, 2), np.uint32)), "not one seed"),
        ("trn2", lambda: from_state(states(1, 24), VECTOR), "needs trn3"),
        ("trn2", lambda: from_state(states(1, 6), GPSIMD, nl.float32), "rand2: it needs trn3"),
        ("trn1", lambda: from_seed(np.ones((1, 1), np.uint32), GPSIMD), "needs trn2"),
    ],
)
def test_what_the_pages_rule_out_is_refused(target, launch, message, monkeypatch):
    monkeypatch.setenv("NEURON_PLATFORM_TARGET_OVERRIDE", target)
    with pytest.raises(KernelError, match=message):
        launch()
