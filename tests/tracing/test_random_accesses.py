"""Random chains of views must print, trace again, and pick the elements that numpy picks."""

import math
from typing import Any, NamedTuple

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from tracing_support import gives, run, values

SIZES = st.sampled_from([1, 1, 2, 3, 4, 6])
TRIPS = 2


class Step(NamedTuple):
    """One view, as a function of an array and the loop variable, for NKI and for numpy."""

    text: str
    on_tile: Any
    on_array: Any

    def __repr__(self):
        return self.text


@st.composite
def slices(draw, shape, on_chip):
    keys = []
    for axis, size in enumerate(shape):
        length = draw(st.integers(1, size))
        step = 1 if length == 1 else draw(st.integers(1, (size - 1) // (length - 1)))
        slack = size - 1 - step * (length - 1)
        start = draw(st.integers(0, slack))
        moves = draw(st.integers(0, min(1, slack - start)))
        kind = draw(st.sampled_from(["all", "slice", "reversed", "ds", "int"]))
        # NKI would keep or add an axis that numpy drops.
        must_stay = (on_chip and axis == 0) or (axis == len(shape) - 1 and sum(k[0] != "int" for k in keys) < 2)
        keys.append(("ds" if kind == "int" and must_stay else kind, start, moves, length, step))

    def subscript(i, ds):
        def item(kind, start, moves, length, step):
            at = start + moves * i
            return {
                "all": slice(None),
                "slice": slice(at, at + step * (length - 1) + 1, step),
                "reversed": slice(None, None, -step),
                "ds": ds(at, length),
                "int": at,
            }[kind]

        return tuple(item(*key) for key in keys)

    return Step(
        f"slices{keys}", lambda t, i: t[subscript(i, nl.ds)], lambda a, i: a[subscript(i, lambda s, n: slice(s, s + n))]
    )


@st.composite
def aranges(draw, shape, on_chip):
    """Each axis of the new tile walks one axis of the old, forwards or backwards, and may overlap another."""
    new, terms, room = [], [[] for _ in shape], [size - 1 for size in shape]
    for position in range(draw(st.integers(2, 4))):
        dim = 0 if on_chip and position == 0 else draw(st.integers(on_chip, len(shape) - 1))
        stride = draw(st.integers(1, 2))
        new.append(draw(st.integers(1, room[dim] // stride + 1)))
        room[dim] -= stride * (new[-1] - 1)
        terms[dim].append((position, stride))
    moves = [draw(st.integers(0, min(1, left))) for left in room]
    flips = [draw(st.booleans()) for _ in shape]

    def subscript(i, grid):
        axes = grid[tuple(slice(0, size) for size in new)]
        walks = [
            sum(axes[at] * stride for at, stride in own) + move * i for own, move in zip(terms, moves, strict=True)
        ]
        return tuple(size - 1 - walk if flip else walk for walk, size, flip in zip(walks, shape, flips, strict=True))

    text = f"aranges{new, terms, moves, flips}"
    return Step(text, lambda t, i: t[subscript(i, nl.mgrid)], lambda a, i: a[subscript(i, np.mgrid)])


@st.composite
def reshapes(draw, shape, on_chip):
    new = list(shape[:on_chip])
    for _ in range(draw(st.integers(1 - on_chip, 2))):
        left = math.prod(shape) // math.prod(new)
        new.append(draw(st.sampled_from([size for size in range(1, left + 1) if left % size == 0])))
    new.append(math.prod(shape) // math.prod(new))
    return Step(f"reshape{new}", *[lambda t, i: t.reshape(tuple(new))] * 2)


@st.composite
def broadcasts(draw, shape, on_chip):
    new = tuple(draw(SIZES) if size == 1 else size for size in shape)
    return Step(f"broadcast{new}", lambda t, i: t.broadcast_to(new), lambda a, i: np.broadcast_to(a, new))


@st.composite
def chains(draw, shape, on_chip, kinds):
    steps = []
    for _ in range(draw(st.integers(1, 3))):
        steps.append(draw(draw(st.sampled_from(kinds))(shape, on_chip)))
        shape = steps[-1].on_array(np.empty(shape), 0).shape
    return steps


def through(steps, value, i):
    for step in steps:
        value = (step.on_array if isinstance(value, np.ndarray) else step.on_tile)(value, i)
    return value


SHAPES = st.lists(SIZES, min_size=2, max_size=4).map(tuple)


@settings(max_examples=200)
@given(st.data(), SHAPES, st.sampled_from(["hbm", "sbuf", "blocks"]), st.sampled_from([np.uint32, np.int32, np.uint16]))
def test_reading(data, shape, place, dtype):
    x = np.arange(TRIPS * math.prod(shape), dtype=np.uint32).reshape(TRIPS, *shape) * 65539
    steps = data.draw(chains(x[0].view(dtype).shape, place != "hbm", [slices, aranges, reshapes, broadcasts]))
    expected = np.stack([through(steps, x[i].view(dtype), i) for i in range(TRIPS)])
    if expected.shape[1] > 128:
        return

    @nki.jit
    def kernel(x):
        out = nl.ndarray(expected.shape, dtype, buffer=nl.shared_hbm)
        blocks = nl.ndarray((TRIPS, nl.par_dim(shape[0]), *shape[1:]), x.dtype)
        for i in nl.affine_range(TRIPS):
            blocks[i] = nl.load(x[i])
            source = x[i] if place == "hbm" else blocks[i] if place == "blocks" else nl.load(x[i])
            view = through(steps, source.view(dtype), i)
            assert view.shape == expected.shape[1:]
            nl.store(out[i], nl.load(view) if place == "hbm" else nl.copy(view))
        return out

    np.testing.assert_array_equal(run(kernel, x), expected)


@settings(max_examples=150)
@given(st.data(), SHAPES, st.booleans())
def test_writing_under_a_mask(data, shape, on_chip):
    steps = data.draw(chains(shape, on_chip, [slices, aranges, reshapes]))
    places = [through(steps, np.arange(math.prod(shape)).reshape(shape), i) for i in range(TRIPS)]
    tile_shape = places[0].shape
    if tile_shape[0] > 128 or len(np.unique(places[0])) < places[0].size:
        return
    x = values(TRIPS, *tile_shape)
    weights = [data.draw(st.integers(-1, 1)) for _ in tile_shape]

    def mask(grid, i):
        axes = grid[tuple(slice(0, size) for size in tile_shape)]
        return sum(axis * weight for axis, weight in zip(axes, weights, strict=True)) + i >= 0

    @nki.jit
    def kernel(out, x):
        for i in nl.affine_range(TRIPS):
            if on_chip:
                tile = nl.zeros(shape, np.float32)
                through(steps, tile, i)[...] = nl.load(x[i], mask=mask(nl.mgrid, i))
                nl.store(out[i], tile)
            else:
                nl.store(through(steps, out[i], i), nl.load(x[i]), mask=mask(nl.mgrid, i))

    expected = np.zeros((TRIPS, *shape))
    for i in range(TRIPS):
        expected[i].flat[places[i]] = x[i] * mask(np.mgrid, i)
    gives(expected, kernel, x)
