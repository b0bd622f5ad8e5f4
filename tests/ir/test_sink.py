"""Sinking keeps the values, and shrinks a tensor only where no block outlives an iteration."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nki_roundtrip as rt
import simulator.run
from penguin_ir import Alloc, verify, walk
from penguin_ir.passes.sink import sink_allocations

X = np.arange(6 * 2 * 3, dtype=np.float32).reshape(6, 2, 3)


@nki.jit
def staged(x, written, read):
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    blocks = nl.full((48, nl.par_dim(2), 3), -1.0, dtype=x.dtype)
    for i in nl.sequential_range(3):
        for j in nl.sequential_range(2):
            blocks[written(i, j)] = nl.load(x[2 * i + j])
        for j in nl.sequential_range(2):
            nl.store(out[2 * i + j], blocks[read(i, j)])
    return out


def in_numpy(written, read):
    out, blocks = np.empty_like(X), np.full((48, 2, 3), -1.0, np.float32)
    for i in range(3):
        for j in range(2):
            blocks[written(i, j)] = X[2 * i + j]
        for j in range(2):
            out[2 * i + j] = blocks[read(i, j)]
    return out


def blocks_in(function):
    (shape,) = [s.tensor.shape for s in walk(function.body) if isinstance(s, Alloc) and s.tensor.name == "blocks"]
    return shape[0]


def sunk_and_checked(written, read):
    function = rt.trace(staged, X, written, read)
    sunk = sink_allocations(function)
    verify(sunk)
    assert blocks_in(function) == 48
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(simulator.run, "sink_allocations", lambda unchanged: unchanged)
        for version in (function, sunk):
            np.testing.assert_array_equal(rt.simulate(version, X), in_numpy(written, read))
    return sunk


@pytest.mark.parametrize(
    ("written", "read", "blocks"),
    [
        (lambda i, j: 2 * i + j, lambda i, j: 2 * i + 1 - j, 2),
        (lambda i, j: 9 - 4 * i + j, lambda i, j: 9 - 4 * i + 2 * j, 3),
        (lambda i, j: i, lambda i, j: i, 1),
        (lambda i, j: i + 1, lambda i, j: i, 48),  # Reads what the last iteration wrote.
        (lambda i, j: i + j, lambda i, j: i + j, 48),
        (lambda i, j: i % 2, lambda i, j: 1 - i % 2, 48),
        (lambda i, j: 2 * i + j, lambda i, j: j, 48),
    ],
)
def test_size(written, read, blocks):
    assert blocks_in(sunk_and_checked(written, read)) == blocks


@settings(max_examples=60)
@given(st.integers(-4, 4), st.sampled_from([0, 0, 0, 1]), st.lists(st.integers(-2, 2), min_size=3, max_size=3))
def test_values(stride, drift, steps):
    sunk_and_checked(
        lambda i, j: 20 + stride * i + steps[0] * j,
        lambda i, j: 20 + (stride + drift) * i + steps[1] * j + steps[2],
    )


@pytest.mark.parametrize("is_returned", [False, True])
def test_a_tensor_that_is_wanted_after_the_loop_stays(is_returned):
    @nki.jit
    def kept(x):
        blocks = nl.ndarray((6, nl.par_dim(2), 3), dtype=x.dtype)
        for i in nl.affine_range(6):
            blocks[i] = nl.load(x[i])
        return blocks[4] if is_returned else nl.copy(blocks[4])

    function = rt.trace(kept, X)
    assert blocks_in(sink_allocations(function)) == 6
    np.testing.assert_array_equal(rt.simulate(function, X), X[4])
