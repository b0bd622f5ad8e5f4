"""The rules follow cells, not elements. Here they must agree with a count over every element."""

import itertools

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import nki_roundtrip as rt
from penguin_ir.analysis import timeline
from penguin_ir.lint import history, stretches

SHAPE = 16, 12


@st.composite
def stores(draw):
    """A loop that stores a strided tile, moving by `slopes`, under a mask `a * p + b * f + c >= 0` at times."""
    trips = draw(st.integers(1, 4))
    sizes = draw(st.sampled_from([1, 2, 4, 8, 16])), draw(st.sampled_from([1, 2, 3, 6, 12]))
    steps = draw(st.sampled_from([1, 1, 2])), draw(st.sampled_from([1, 1, 2, -1]))
    slopes = [draw(st.sampled_from([0, 1, size])) for size in sizes]
    starts = [draw(st.sampled_from([0, 0, size, limit - 1])) for size, limit in zip(sizes, SHAPE, strict=True)]
    small = st.integers(-2, 2)
    return trips, sizes, steps, slopes, starts, draw(st.none() | st.tuples(small, small, st.integers(-3, 9)))


def place(store, i, p, f):
    """The row, the column and the mask, for numpy's indices and for NKI's alike."""
    _, _, steps, slopes, starts, line = store
    row, column = (s + slope * i + step * at for s, slope, step, at in zip(starts, slopes, steps, (p, f), strict=True))
    mask = (row < SHAPE[0]) & (column < SHAPE[1]) & (column >= 0)
    return row, column, mask & (line[0] * p + line[1] * f + line[2] >= 0) if line else mask


def written(store, i):
    row, column, mask = np.broadcast_arrays(*place(store, i, *np.indices(store[1])))
    return set(zip(row[mask].tolist(), column[mask].tolist(), strict=True))


def findings(loops, program=None):
    @nki.jit
    def kernel():
        out = nl.ndarray(SHAPE, np.float32, buffer=nl.shared_hbm)
        for store in loops:
            p, f = nl.mgrid[0 : store[1][0], 0 : store[1][1]]
            for i in [nl.program_id(0)] if program else nl.sequential_range(store[0]):
                row, column, mask = place(store, i, p, f)
                nl.store(out[row, column], nl.full(store[1], i, np.float32), mask=mask)
        return out

    return {found.code: found for found in rt.lint(rt.trace(kernel[program] if program else kernel))}


@settings(max_examples=120)
@given(st.lists(stores(), min_size=1, max_size=3))
def test_the_witness_is_the_first_unwritten_element(loops):
    missing = set(np.ndindex(SHAPE)).difference(*(written(store, i) for store in loops for i in range(store[0])))
    found = findings(loops).get("unwritten-output")
    assert (found and found.message.rpartition("`out")[2]) == (f"{list(min(missing))}`" if missing else None)


@settings(max_examples=80)
@given(stores())
def test_programs_race_exactly_when_their_stores_meet(store):
    parts = [written(store, i) for i in range(store[0])]
    meet = any(one & other for one, other in itertools.combinations(parts, 2))
    assert ("race" in findings([store], program=store[0])) == meet


COLUMNS = 4, (16, 3), (1, 1), (0, 3), (0, 0), None


def test_a_sampled_tensor_says_so_and_gives_no_false_finding(monkeypatch):
    assert findings([COLUMNS]) == {}
    monkeypatch.setattr(history, "_MOST_EVENTS", 24)
    assert list(findings([COLUMNS])) == ["partly-checked"]


def test_a_tensor_in_too_many_pieces_says_so(monkeypatch):
    monkeypatch.setattr(stretches, "MOST_STRETCHES", 3)
    assert list(findings([COLUMNS])) == ["partly-checked"]


def test_a_kernel_too_long_to_unroll_says_so(monkeypatch):
    monkeypatch.setattr(timeline, "_MOST_SLOTS", 64)

    @nki.jit
    def kernel(x):
        out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
        for i in nl.affine_range(x.shape[0]):
            for j in nl.affine_range(x.shape[1]):
                nl.store(out[i, j], nl.load(x[i, j]))
        return out

    (found,) = rt.lint(rt.trace(kernel, rt.spec((100, 2, 1, 1), "int8")))
    assert (found.severity, found.code) == ("warning", "partly-checked")
