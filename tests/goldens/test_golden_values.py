"""Inputs are the same everywhere, and tolerances pass rounding and catch one wrong tile."""

import ml_dtypes
import numpy as np
import pytest

from nki_roundtrip.goldens.fingerprint import compare_fingerprint, take_fingerprints
from nki_roundtrip.goldens.inputs import choose_recipes, make_inputs, random_words
from nki_roundtrip.goldens.record import Record
from nki_roundtrip.goldens.tolerance import compare_elements
from penguin_ir import Dialect, Function, Memory, Tensor
from penguin_ir.dtypes import as_dtype
from penguin_ir.targets import TARGETS

FLOATS = [np.float32, np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3, ml_dtypes.float8_e5m2]
EXACT = np.random.default_rng(0).standard_normal((1024, 1024), np.float32) * 10
TILE, OTHER_TILE = np.s_[128:160, 64:128], np.s_[128:160, 192:256]


def verdicts(old, new, drift=1e-4):
    """By the record, and element by element."""
    (stored,) = take_fingerprints({"out": old}, {"out": old}, drift)
    return compare_fingerprint(stored, new)[0], compare_elements(old, new, drift)[0]


def taking(*arrays):
    parameters = tuple(Tensor(array.shape, as_dtype(array.dtype), Memory.shared_hbm) for array in arrays)
    return Function("f", Dialect.beta1, TARGETS["trn1"], (), parameters, [])


def imitate(array):
    function = taking(array)
    (made,) = make_inputs(function, choose_recipes(function, [array]))
    assert (made.shape, made.dtype) == (array.shape, array.dtype)
    return made


@pytest.mark.parametrize("dtype", FLOATS)
def test_another_machines_rounding_passes(dtype):
    noisy = EXACT + np.random.default_rng(1).standard_normal(EXACT.shape, np.float32) * 1e-4
    assert verdicts(EXACT.astype(dtype), noisy.astype(dtype)) == (True, True)


@pytest.mark.parametrize("dtype", [*FLOATS, np.int8])
@pytest.mark.parametrize("fault", ["zeroed", "swapped", "reversed"])
def test_one_wrong_tile_in_512_fails(dtype, fault):
    old = EXACT.astype(dtype)
    new = old.copy()
    new[TILE] = {"zeroed": 0, "swapped": old[OTHER_TILE], "reversed": old[TILE][::-1]}[fault]
    if fault == "swapped":
        new[OTHER_TILE] = old[TILE]
    assert verdicts(old, new) == (False, False)


@pytest.mark.parametrize("special", [np.nan, np.inf, -np.inf])
def test_a_special_value_agrees_only_with_itself(special):
    old = EXACT[:64].astype(ml_dtypes.bfloat16)
    new = old.copy()
    new[3, 5] = special
    assert verdicts(old, new) == verdicts(new, old) == (False, False)
    assert verdicts(new, new.copy()) == (True, True)


def test_a_masks_fill_value_hides_nothing():
    old = np.where(np.tri(256, k=-64, dtype=bool), EXACT[:256, :256], np.float32(-3e38))
    new = old.copy()
    new[200, :8] *= 1.1
    assert verdicts(old, new) == (False, False)


def test_integers_are_exact_unless_many_come_from_floats():
    old = (EXACT[:64] * 1e7).astype(np.int32)
    new = old.copy()
    new[0, 0] += 1
    assert verdicts(old, new, drift=0) == verdicts(old[:1], new[:1]) == (False, False)
    assert verdicts(old, new) == (True, False)


def test_a_kernel_that_magnifies_rounding_gets_room_for_it():
    here, nearby, elsewhere = (EXACT[:8] + EXACT[start : start + 8] * 1e-3 for start in (8, 16, 24))
    assert verdicts(here, elsewhere) == (False, False)
    (stored,) = take_fingerprints({"out": here}, {"out": nearby}, 0)
    assert compare_fingerprint(stored, elsewhere)[0] and not compare_fingerprint(stored, -here)[0]


def test_a_failure_says_where():
    new = EXACT.copy()
    new[TILE] += 100
    assert "2048 of 1048576 elements moved, from [128, 64] to [159, 127]" in compare_elements(EXACT, new, 0)[1]
    (stored,) = take_fingerprints({"out": EXACT}, {"out": EXACT}, 0)
    assert "between [128, 16] and [160, 19]" in compare_fingerprint(stored, new)[1]  # Runs of 2,731 elements.


def test_the_record_of_64_large_tensors_is_under_64_kib():
    random = np.random.default_rng(0)
    inputs = [random.integers(0, 2**31, size, np.int32) for size in [5000, 200, 100_000, 100_000] * 8]
    outputs = {f"output_{n}": random.integers(2**30, 2**31, 50_000, np.int32) for n in range(32)}
    recipes = choose_recipes(taking(*inputs), inputs, closely=True)
    assert len(Record("k.py", None, "0.7", recipes, take_fingerprints(outputs, outputs, 0)).to_text()) < 64 * 1024


def test_the_random_stream_is_pcg64s():
    """The first output for this seed, from numpy's own test vectors."""
    assert random_words(0xDEADBEAF, 2).view(np.uint64)[0] == 0x60D24054E17A0698


def test_fractions_keep_their_sign_and_nothing_else():
    assert np.array_equal(imitate(EXACT[:8]), imitate(EXACT[8:16]))
    assert -1 < imitate(EXACT[:8]).min() < -0.99 and 0 < imitate(np.abs(EXACT[:8])).min() < 0.01


def test_indices_keep_what_makes_them_valid():
    random = np.random.default_rng(0)
    few, permutation = random.integers(0, 99, 50, np.int32), random.permutation(20_000).astype(np.uint32)
    offsets, blocks = random.integers(0, 90, 20_000).cumsum().astype(np.int32), 128 * random.integers(1, 900, 20_000)
    assert np.array_equal(imitate(few), few)
    assert np.array_equal(np.sort(imitate(permutation)), np.arange(20_000))
    assert (np.diff(imitate(offsets)) >= 0).all() and imitate(offsets).max() <= offsets.max()
    assert set(imitate(blocks.astype(np.int32))) <= set(blocks)


def test_a_float_mask_stays_one():
    mask = np.where(np.tri(64, dtype=bool), np.float32(0), np.float32(-np.inf))
    assert np.array_equal(imitate(mask), mask)
