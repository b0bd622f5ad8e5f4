"""Loops whose trip count the device reads from a tile."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
import pytest
from tracing_support import X, gives, refuses


def count(value):
    return np.array([[value]], np.int32)


@pytest.mark.parametrize("trips", [0, 1, 5, 8])
def test_a_bound_read_at_run_time(trips):
    @nki.jit
    def kernel(out, x, n):
        for i in range(nt.scalar(nl.load(n))):
            nl.store(out[:, i], nl.load(x[:, i]))

    gives(X * (np.arange(8) < trips), kernel, X, count(trips))


def test_a_start_a_step_and_arithmetic_on_the_bound():
    @nki.jit
    def kernel(out, x, n):
        for i in nl.sequential_range(1, 2 * nt.scalar(nl.load(n)) + 1, 2):
            if i > 1:
                nl.store(out[:, i], nl.load(x[:, i]))

    gives(X * np.isin(np.arange(8), [3, 5]), kernel, X, count(3))


def test_the_bound_is_read_once():
    @nki.jit
    def kernel(out, x, n):
        bound = nl.load(n)
        for i in range(nt.scalar(bound)):
            bound[...] = 0
            nl.store(out[:, i], nl.load(x[:, i]))

    gives(X * (np.arange(8) < 3), kernel, X, count(3))


def test_running_past_the_end_is_caught_when_it_happens():
    @nki.jit
    def kernel(out, x, n):
        for i in range(nt.scalar(nl.load(n))):
            nl.store(out[:, i], 1)

    with pytest.raises(IndexError, match=r"index 8 is out of bounds.*`out`.*i = 8"):
        kernel(np.zeros_like(X), X, count(9))


@pytest.mark.parametrize(("limit", "trips"), [(0, 1), (4, 4)])
def test_a_do_while_runs_at_least_once(limit, trips):
    @nki.jit
    def kernel(out, x, n):
        tile, left = nl.load(x), nl.load(n)
        again = nt.scalar(True)
        while again:
            tile[...] = tile * 2
            left[...] = left - 1
            again = nt.scalar(left) > 0
        nl.store(out, tile)

    gives(X * 2**trips, kernel, X, count(limit))


def test_a_tile_rebound_in_a_do_while():
    @nki.jit
    def kernel(out, x, n):
        left = nl.load(n)
        again = nt.scalar(True)
        while again:
            left = left - 1  # here
            again = nt.scalar(left)

    refuses("local-variable-used-out-of-scope", "`left`", kernel, X, X, count(2))


def test_a_scalar_whose_tile_has_changed_since():
    @nki.jit
    def kernel(out, x, n):
        tile = nl.load(n)
        bound = nt.scalar(tile)
        tile[...] = 0
        for _ in range(bound):  # here
            pass

    refuses("unsupported-feature", "`tile`", kernel, X, X, count(2))
