"""Every way to view a tensor, against numpy's views. Every kernel also makes the round trip."""

import math

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import as_strided

import nki_roundtrip as rt

X = np.arange(4 * 6 * 8, dtype=np.int32).reshape(4, 6, 8) * 65539
BUFFERS = pytest.mark.parametrize("buffer", [nl.sbuf, nl.shared_hbm])


def run(function, *arrays):
    rt.check(nki.jit(function), *arrays)
    return nki.simulate(function)(*arrays)


def stored(view):
    out = nl.ndarray(view.shape, view.dtype, nl.shared_hbm)
    nisa.dma_copy(out, view)
    return out


def read(view_of, buffer, *indices):
    """What a view of X holds. The view may use index tiles."""

    def kernel(x, *indices):
        return stored(view_of(nl.load(x) if buffer == nl.sbuf else x, *map(nl.load, indices)))

    return run(kernel, X, *[np.array(index, np.int32) for index in indices])


def assert_same(result, expected):
    np.testing.assert_array_equal(result, expected, strict=True)


def strided(array, pattern, offset=0):
    steps, counts = zip(*pattern, strict=True)
    return as_strided(array.reshape(-1)[offset:], counts, [step * array.itemsize for step in steps])


VIEWS = {
    "slices": (lambda t: t[1:3, ::2, 3:], X[1:3, ::2, 3:]),
    "negative": (lambda t: t[:, -1, -3:-1], X[:, -1, -3:-1]),
    "ellipsis": (lambda t: t[..., 2], X[..., 2]),
    "ds": (lambda t: t[nl.ds(1, 2), nl.ds(2, 3)], X[1:3, 2:5]),
    "slice": (lambda t: t.slice(2, 1, 8, 3), X[:, :, 1:8:3]),
    "select": (lambda t: t.select(1, 4), X[:, 4]),
    "permute": (lambda t: t.permute((0, 2, 1)), X.transpose(0, 2, 1)),
    "broadcast": (lambda t: t[:, 2:3].broadcast(1, 5), X[:, [2] * 5]),
    "expand_dim": (lambda t: t.expand_dim(1).expand_dim(4), X[:, None, :, :, None]),
    "squeeze_dim": (lambda t: t[:, 2:3].squeeze_dim(1), X[:, 2]),
    "reshape_dim": (lambda t: t[..., ::2].reshape_dim(2, (-1, 2)), X[..., ::2].reshape(4, 6, 2, 2)),
    "flatten_dims": (lambda t: t[..., ::2].flatten_dims(1, 2), X[..., ::2].reshape(4, 24)),
    "reshape": (lambda t: t[:, 1:5].reshape((4, 2, 16)), X[:, 1:5].reshape(4, 2, 16)),
    "rearrange splits": (
        lambda t: t.rearrange(("p", ("a", "b"), "c"), ("p", "b", "c", "a"), {"a": 2}),
        X.reshape(4, 2, 3, 8).transpose(0, 2, 3, 1),
    ),
    "rearrange joins": (
        lambda t: t.rearrange(("p", ("a", "b"), "c"), ("p", ("b", "c"), "a"), {"b": 3}),
        X.reshape(4, 2, 24).transpose(0, 2, 1),
    ),
    "view as wide": (lambda t: t[:, 1::2].view(nl.float32), X[:, 1::2].view(np.float32)),
    "view narrower": (lambda t: t[:, 1:, 2:5].view(nl.uint8), X[:, 1:, 2:5].view(np.uint8)),
    "reinterpret_cast": (lambda t: t.reinterpret_cast(nl.int16), X.view(np.int16)),
    "view wider": (lambda t: t.view(nl.int16)[..., 2:10].view(nl.uint32), X[..., 1:5].view(np.uint32)),
    "ap": (lambda t: t.ap([[48, 3], [1, 4], [9, 2]], offset=50), strided(X, [[48, 3], [1, 4], [9, 2]], 50)),
    "ap repeats": (lambda t: t.ap([[48, 4], [0, 3], [1, 2]]), X[:, [0, 0, 0], :2]),
    "ap backwards": (lambda t: t.ap([[48, 4], [-1, 8]], offset=7), X[:, 0, ::-1]),
    "ap overlaps": (lambda t: t.ap([[48, 4], [1, 5], [1, 3]]), strided(X, [[48, 4], [1, 5], [1, 3]])),
    "ap keeps only the offset": (lambda t: t[:, 1::2].ap([[48, 4], [1, 16]], offset=2), X.reshape(4, 48)[:, 10:26]),
    "ap reinterprets": (
        lambda t: t.ap([[96, 4], [2, 5]], offset=3, dtype=nl.uint16),
        X.view(np.uint16).reshape(4, 96)[:, 3:13:2],
    ),
    "get_pattern": (lambda t: t.ap(t[:, ::2, :3].get_pattern()), X[:, ::2, :3]),
}


@BUFFERS
@pytest.mark.parametrize("name", VIEWS)
def test_view(name, buffer):
    view_of, expected = VIEWS[name]
    assert_same(read(view_of, buffer), expected)


@pytest.mark.parametrize(
    "view_of, buffer, expected",
    [
        (lambda t: t[2], nl.sbuf, X[2:3]),
        (lambda t: t[:, 2, 3], nl.sbuf, X[:, 2, 3:4]),
        (lambda t: t[2], nl.shared_hbm, X[2]),
        (lambda t: t[1, 2, 3], nl.shared_hbm, X[1, 2, 3:4]),
        (lambda t: t.permute((2, 0, 1)), nl.shared_hbm, X.transpose(2, 0, 1)),
        (lambda t: t[:1].broadcast(0, 3), nl.shared_hbm, X[[0, 0, 0]]),
        (lambda t: t.reshape((12, 16))[::5], nl.shared_hbm, X.reshape(12, 16)[::5]),
    ],
)
def test_axis_0_is_special_only_on_chip(view_of, buffer, expected):
    assert_same(read(view_of, buffer), expected)


RUN_TIME_VIEWS = {
    "select": (lambda t, i: t.select(1, i), X[:, 2]),
    "subscript": (lambda t, i: t[1:, i, 3:], X[1:, 2, 3:]),
    "ds": (lambda t, i: t[:, 1, nl.ds(i, 4)], X[:, 1, 2:6]),
    "strided": (lambda t, i: t[:, ::2][:, i], X[:, 4]),
    "viewed further": (lambda t, i: t[:, i].reshape((4, 2, 4)).permute((0, 2, 1)), X[:, 2].reshape(4, 2, 4).mT),
    "ap": (lambda t, i: t.ap([[48, 4], [2, 3]], offset=1, scalar_offset=i, indirect_dim=1), X[:, 2, 1:7:2]),
    "ap reinterprets": (
        lambda t, i: t.ap([[96, 4], [1, 6]], scalar_offset=i, indirect_dim=1, dtype=nl.uint16),
        X[:, 2, :3].view(np.uint16),
    ),
}


def in_register(tile):
    register = nisa.register_alloc()
    nisa.register_load(register, tile)
    return register


@BUFFERS
@pytest.mark.parametrize("holder", [nl.copy, in_register])
@pytest.mark.parametrize("name", RUN_TIME_VIEWS)
def test_view_with_a_run_time_index(name, holder, buffer):
    view_of, expected = RUN_TIME_VIEWS[name]
    fetch = nl.copy if buffer == nl.sbuf else nl.load
    assert_same(read(lambda t, i: fetch(view_of(t, holder(i))), buffer, [[2]]), expected)


@pytest.mark.parametrize(
    "view_of, expected",
    [
        (lambda t, rows: t.vector_select(0, rows), X[[3, 0, 3]]),
        (lambda t, rows: t[:, 1].vector_select(0, rows)[:, 2:], X[[3, 0, 3], 1, 2:]),
        (lambda t, rows: t.ap([[48, 3], [8, 2]], offset=1, vector_offset=rows), X[[3, 0, 3], :2, 1]),
        (lambda t, rows: t.reshape((24, 8)).ap([[8, 2], [1, 8]], vector_offset=rows[1:]), X[0, [0, 3]]),
        (lambda t, rows: t.ap([[96, 3], [1, 4]], vector_offset=rows, dtype=nl.int16), X[[3, 0, 3], 0, :2].view("i2")),
    ],
)
def test_view_with_an_index_for_each_row(view_of, expected):
    assert_same(read(lambda t, rows: nl.load(view_of(t, rows)), nl.shared_hbm, [[3], [0], [3]]), expected)


def test_run_time_views_are_written_through():
    def kernel(x, indices):
        rows, tile, out = nl.load(indices), nl.load(x), stored(nl.zeros_like(x))
        tile[:, rows[0]] = nl.full((4, 8), -1, x.dtype)
        out.vector_select(0, rows)[...] = tile[:2]
        return out

    expected = np.zeros_like(X)
    expected[[3, 1]] = X[:2]
    expected[[3, 1], 3] = -1
    assert_same(run(kernel, X, np.array([[3], [1]], np.int32)), expected)


def test_a_view_describes_itself():
    def kernel(x):
        tile = nl.ndarray((4, 6, 8), nl.float16, name="held")
        view = tile[:, 1:5:2, 2:]
        assert (view.shape, view.strides, view.offset, view.ndim, view.size) == ((4, 2, 6), (48, 16, 1), 10, 3, 48)
        assert (view.dtype, view.buffer, view.name) == (nl.float16, nl.sbuf, "held")
        assert [t.is_contiguous() for t in (view, tile[:, 1:3], x[:, 1:3], x[1:3])] == [False, True, False, True]
        assert [t.is_indirect() for t in (x, x[nisa.register_alloc(0)])] == [False, True]
        return stored(x)

    assert_same(run(kernel, X), X)


@pytest.mark.parametrize(
    "view_of, message",
    [
        (lambda t: t[:, 6], "out of bounds"),
        (lambda t: t[:, 4:7], "out of bounds"),
        (lambda t: t[0, 0, 0, 0], "is given 4 indices"),
        (lambda t: t[:, 1.0], "is indexed by 1.0"),
        (lambda t: t[:, nl.ds(np.int64(-2), 1)], "starts at -2"),
        (lambda t: t.permute((1, 0, 2)), "runs over partitions"),
        (lambda t: t.reshape((8, 24)), "runs over partitions"),
        (lambda t: t[:1].broadcast(0, 4), "runs over partitions"),
        (lambda t: t.broadcast(1, 12), "more than one element"),
        (lambda t: t.reshape_dim(1, (4, -1)), "reshaped"),
        (lambda t: t[..., :4].flatten_dims(1, 2), "not laid out"),
        (lambda t: t[..., ::2].view(nl.uint8), "cannot be viewed"),
        (lambda t: t.ap([[48, 4], [1, 8]], offset=41), "reaches elements"),
        (lambda t: t[:, t[0, 0, 0], t[0, 0, 1]], "already has a run-time index"),
    ],
)
def test_refusal(view_of, message):
    with pytest.raises(rt.KernelError, match=message):
        read(view_of, nl.sbuf)


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        (lambda t: t[:, 2:4].ap([[16, 4], [1, 5]], offset=3), X[:, 2, 3:8]),
        (lambda t: t[1:, 1].ap([[8, 3], [2, 4]]).ap([[48, 2], [1, 2]]), X[1:3, 1, :2]),
        (lambda t: t.ap([[48, 4], [1, 24]], offset=24).ap([[24, 4], [8, 3], [1, 8]]), X[:, 3:]),
        (lambda t: t[:, 5].ap([[16, 4], [1, 16]], dtype=nl.int16), X[:, 5].view(np.int16)),
        (lambda t: t[::2].ap([[48, 2], [1, 8]]), X[:2, 0]),
    ],
)
def test_on_chip_a_pattern_may_step_by_the_width_of_its_view_or_of_its_tensor(view, expected):
    np.testing.assert_array_equal(read(view, nl.sbuf), expected)


def test_in_hbm_a_pattern_steps_through_the_tensor_whatever_its_view():
    np.testing.assert_array_equal(read(lambda t: t[:, 0].ap([[8, 4], [1, 8]]), nl.shared_hbm), X[0, :4])


def test_a_pattern_may_leave_its_tensor_if_no_instruction_takes_it():
    def first_of_many(t):
        return [t.base_tensor.ap([[48, 4], [1, 8]], offset=offset) for offset in range(0, 96, 8)][0]

    np.testing.assert_array_equal(read(first_of_many, nl.sbuf), X[:, 0])


@st.composite
def steps(draw, array, first):
    """One view method, as its name and arguments, and numpy's view to match. Axes before `first` stay in place."""
    shape, rank = array.shape, array.ndim
    axis = draw(st.integers(first, rank - 1))
    size, before = shape[axis], (slice(None),) * axis
    sliced = draw(st.integers(0, rank - 1))
    start = draw(st.integers(0, shape[sliced] // 2))
    run = start, draw(st.integers(max(start + 1, shape[sliced] - 2), shape[sliced])), draw(st.integers(1, 2))
    order = (*range(first), *draw(st.permutations(range(first, rank))))
    options = [
        ("slice", (sliced, *run), array[(*[slice(None)] * sliced, slice(*run))]),
        ("permute", (order,), array.transpose(order)),
    ]
    if rank > 2:
        options.append(("select", (axis, size // 2), array[(*before, size // 2)]))
    if rank < 5:
        factor = draw(st.sampled_from([n for n in range(1, size + 1) if size % n == 0]))
        split = array.reshape(*shape[:axis], factor, -1, *shape[axis + 1 :])
        options += [("reshape_dim", (axis, (factor, -1)), split), ("expand_dim", (axis,), np.expand_dims(array, axis))]
    if size == 1:
        options.append(("broadcast", (axis, 3), np.broadcast_to(array, (*shape[:axis], 3, *shape[axis + 1 :]))))
        options += [("squeeze_dim", (axis,), array.squeeze(axis))] * (rank > 2)
    joined = array.reshape(*shape[:axis], math.prod(shape[axis : axis + 2]), *shape[axis + 2 :])
    if 2 <= joined.ndim < rank and np.may_share_memory(joined, array):
        options += [("flatten_dims", (axis, axis + 1), joined), ("reshape", (joined.shape,), joined)]
    if array.itemsize == 4 and array.strides[-1] == 4:
        options.append(("view", (nl.int16,), array.view(np.int16)))
    return draw(st.sampled_from(options))


@settings(max_examples=120)
@given(st.data(), st.sampled_from([nl.sbuf, nl.shared_hbm]))
def test_a_chain_of_views_reads_and_writes_as_numpys_does(data, buffer):
    whole = expected = X.copy()
    chain = []
    for _ in range(data.draw(st.integers(2, 6))):
        method, arguments, expected = data.draw(steps(expected, int(buffer == nl.sbuf)))
        chain.append((method, arguments))
    is_writable = expected.flags.writeable

    def kernel(x):
        tensor = view = nl.load(x) if buffer == nl.sbuf else stored(x)
        for method, arguments in chain:
            view = getattr(view, method)(*arguments)
        seen = stored(view)
        if is_writable:
            view[...] = nl.shared_constant(~expected)
        return seen, stored(tensor)

    seen, changed = run(kernel, X)
    assert_same(seen, expected)
    if is_writable:
        expected[...] = ~expected
    assert_same(changed, whole)
