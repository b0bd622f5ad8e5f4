"""Recovered loops unroll to exactly the flat trace, and have the shape that a reader expects."""

import contextlib
import re
from unittest import mock

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nki_roundtrip as rt
from nki_roundtrip.frontends.current import repeats
from penguin_ir import Access, Alloc, If, Instruction, Loop, verify, walk
from penguin_ir.affine import Expr, Predicate, tile_index
from penguin_ir.passes.loops import FlatTrace
from penguin_ir.tensor import Lookup, Text


class Listing:
    """Writes instructions out with tensors numbered by first use, so that only their identity counts."""

    def __init__(self):
        self.lines = []
        self.numbers = {}

    def add(self, op, values, instances):
        fields = [self.show(getattr(op, name), values, instances) for name in op.defaults]
        self.lines.append((type(op).__name__, fields, [self.show(hint, values, instances) for hint in op.hints]))

    def show(self, value, values, instances):
        if isinstance(value, Access):
            tensor, index = value.tensor, value.index[-1]
            slot = value.index[0].evaluate(values) if tensor.par_dim else 0
            own = values | dict.fromkeys(tile_index(0, tensor.shape[0]).variables(), slot)
            number = self.numbers.setdefault((tensor, instances.get(tensor), slot), len(self.numbers))
            place = tensor.placement and [self.show(v, own, instances) for v in vars(tensor.placement).values()]
            origin, steps = index.split_tile_axes()
            whole = number, tensor.shape[tensor.par_dim :], self.show(tensor.label, own, instances), place
            return whole, value.shape, origin.evaluate(values), steps
        if isinstance(value, Text):
            return "".join(str(self.show(part, values, instances)) for part in value.parts)
        if isinstance(value, Lookup):
            return value.values[value.index.evaluate(values)]
        if isinstance(value, tuple):
            return [self.show(item, values, instances) for item in value]
        return value.evaluate(values) if isinstance(value, Expr | Predicate) else value

    def unroll(self, block, values, instances):
        for statement in block:
            if isinstance(statement, Instruction):
                self.add(statement, values, instances)
            elif isinstance(statement, Alloc):
                instances[statement.tensor] = object()
            elif isinstance(statement, Loop):
                for value in range(statement.axis.start.evaluate(values), statement.axis.stop.evaluate(values)):
                    self.unroll(statement.body, values | {statement.axis.var: value}, instances)
            elif isinstance(statement, If):
                self.unroll(statement.blocks[not statement.condition.evaluate(values)], values, instances)
        return self.lines


@contextlib.contextmanager
def flat_listings():
    listings, add = [Listing(), Listing()], FlatTrace.add

    def recording(trace, instruction):
        listings[trace.core].add(instruction, {}, {})
        return add(trace, instruction)

    with mock.patch.object(FlatTrace, "add", recording), mock.patch.object(repeats, "_remember"):
        yield listings


# An integer is `(constant + Σ coefficient · index) % modulus`, over the core and the enclosing loops.
INTEGERS = st.tuples(st.integers(0, 3), st.lists(st.integers(0, 2), max_size=4), st.sampled_from([2, 3, 5, 64, 64]))
STEPS = st.tuples(
    st.sampled_from(["load", "placed", "named", "add", "scale", "matmul", "store", "forget"]), INTEGERS, INTEGERS
)
# A loop runs from and to `constant + slope · index`, of the loop around it.
BOUNDS = st.tuples(st.integers(0, 2), st.integers(0, 1), st.integers(0, 7), st.sampled_from([0, 0, 0, 1, 1, 2, -1]))
PROGRAMS = st.recursive(
    st.lists(STEPS, min_size=1, max_size=4),
    lambda body: st.lists(
        STEPS | st.tuples(st.just("for"), BOUNDS, body) | st.tuples(st.just("if"), INTEGERS, body),
        min_size=1,
        max_size=4,
    ),
    max_leaves=5,
)


@nki.jit
def generated(x, program):
    out = nl.ndarray(x.shape, x.dtype, nl.shared_hbm)
    tiles, total = [nl.zeros((4, 4), x.dtype)], nl.ndarray((4, 4), nl.float32, nl.psum)

    def value(integer, indices):
        constant, coefficients, modulus = integer
        return (constant + sum(c * i for c, i in zip(coefficients, indices, strict=False))) % modulus

    def step(kind, a, b):
        older = tiles[-1 - a % len(tiles)]
        if kind in ("load", "placed", "named"):
            extra = {"placed": {"address": (0, 16 * b)}, "named": {"name": f"t{a}_{b}"}}.get(kind, {})
            tiles.append(nl.ndarray((4, 4), x.dtype, **extra))
            nisa.dma_copy(tiles[-1], x[:, nl.ds(4 * a, 4)], name=f"load{b}" if kind == "named" else None)
        elif kind == "add":
            nisa.tensor_tensor(tiles[-1], older, tiles[b % len(tiles)], nl.add)
        elif kind == "scale":
            nisa.tensor_scalar(older, older, nl.multiply, b)
        elif kind == "matmul":
            nisa.nc_matmul(total, older, tiles[-1], accumulate=b > 0)
        elif kind == "store":
            width = min(4, 1 + b)
            nisa.dma_copy(out[:, nl.ds(4 * b, width)], older[:, :width])
        else:
            del tiles[1:]

    def run(block, indices):
        for kind, first, second in block:
            if kind == "for":
                start, start_slope, stop, stop_slope = first
                for index in range(start + start_slope * indices[0], stop + stop_slope * indices[0]):
                    run(second, (index, *indices))
            elif kind == "if":
                run(second if value(first, indices) else [], indices)
            else:
                step(kind, value(first, indices), value(second, indices))

    run(program, (nl.program_id(0),))
    return out


# Nests whose integers are all affine, so that most of their triangles fold.
EVEN_STEPS = st.lists(
    st.tuples(
        st.sampled_from(["load", "placed", "named", "scale", "matmul"]),
        st.tuples(st.just(0), st.just([]), st.just(64)),
        st.tuples(st.integers(0, 3), st.lists(st.integers(0, 2), max_size=3), st.just(10**6)),
    ),
    max_size=2,
)


def nests(inside):
    return st.builds(lambda a, bounds, body, b: [*a, ("for", bounds, body), *b], EVEN_STEPS, BOUNDS, inside, EVEN_STEPS)


@settings(max_examples=200)
@given(st.integers(1, 6), PROGRAMS | nests(EVEN_STEPS) | nests(nests(EVEN_STEPS)), st.sampled_from([1, 2]))
def test_unrolling_gives_back_the_flat_trace(trips, body, cores):
    x, program = np.arange(1024, dtype=np.float32).reshape(4, 256) % 7, [("for", (0, 0, trips, 0), body)]
    with flat_listings() as flat:
        function = rt.trace(generated[cores], x, program)
    for core in range(cores):
        assert Listing().unroll(function.body, {function.grid[0].var: core}, {}) == flat[core].lines
    assert rt.first_difference(function, rt.trace(generated[cores], x, program)) is None  # With calls remembered.
    rt.check(generated[cores], x, program)
    verify(function)


def body_of(kernel, *shape):
    text = rt.to_source(rt.trace(kernel, rt.spec(shape)))
    return text[text.index("def ") : text.index("if __name__")]


@nki.jit
def product(x):
    total = nl.ndarray((128, 128), nl.float32, nl.psum)
    tiles = [nl.ndarray((128, 128), x.dtype, name=f"tile_{k}") for k in range(x.shape[0] // 128)]
    for k in range(len(tiles)):
        nisa.dma_copy(tiles[k], x[nl.ds(128 * k, 128)])
    for k in range(len(tiles)):
        nisa.nc_matmul(total, tiles[k], tiles[k], accumulate=k > 0)
    return nl.copy(total)


@nki.jit
def rotating_copy(x):
    out = nl.ndarray(x.shape, x.dtype, nl.shared_hbm)
    share = x.shape[0] // nl.num_programs(0)
    for at, row in enumerate(range(0, share, 128)):
        rows = nl.ds(nl.program_id(0) * share + row, min(128, share - row))
        tile = nl.ndarray((rows.stop - rows.start, 8), x.dtype, address=(0, 32 * (at % 3)))
        nisa.dma_copy(tile, x[rows])
        nisa.dma_copy(out[rows], tile)
    return out


def test_a_first_iteration_a_list_and_names_fold():
    text = body_of(product, 128 * 9, 128)
    assert text.count("nisa.nc_matmul") == text.count("nisa.dma_copy") == 1
    assert re.search(r"accumulate=k (> 0|>= 1)", text)
    assert 'name=f"tile_{slot}"' in text


@pytest.mark.parametrize("cores", [1, 2])
def test_rotating_addresses_a_short_last_tile_and_two_cores_fold(cores):
    text = body_of(rotating_copy[cores], cores * (128 * 10 + 5), 8)
    assert text.count("nisa.dma_copy") == 4
    assert "% 3" in text
    assert "if " not in text


def test_the_length_does_not_grow_with_the_size():
    assert body_of(product, 128 * 5, 128).count("\n") == body_of(product, 128 * 500, 128).count("\n")


@nki.jit
def causal_scores(x, is_lower=True):
    """The sum of each block's products with those before it, or with those after."""
    blocks = x.shape[1] // 8
    out = nl.ndarray((8, 8 * blocks), x.dtype, nl.shared_hbm)
    for row in range(blocks):
        own = nl.load(x[:, nl.ds(8 * row, 8)])
        total = nl.ndarray((8, 8), nl.float32, nl.psum)
        for count, column in enumerate(range(row + 1) if is_lower else range(row, blocks)):
            other = nl.load(x[:, nl.ds(8 * column, 8)])
            nisa.nc_matmul(total, own, other, accumulate=count > 0, name=f"product_{row}_{column}")
        nisa.dma_copy(out[:, nl.ds(8 * row, 8)], nl.copy(total))
    return out


@pytest.mark.parametrize("blocks", [5, 40])
@pytest.mark.parametrize(("is_lower", "inner"), [(True, "range(row + 1)"), (False, "range(row, {blocks})")])
def test_a_triangle_folds_whole(is_lower, inner, blocks):
    x = (np.arange(16 * 8 * blocks, dtype=np.float32).reshape(16, -1) ** 2) % 7
    function = rt.trace(causal_scores, x, is_lower)
    text = rt.to_source(function)
    assert text.count("nisa.nc_matmul") == 1
    assert f"for row in range({blocks}):" in text
    assert f" in {inner.format(blocks=blocks)}:" in text
    products = (x.T @ x).reshape(blocks, 8, blocks, 8)
    chosen = np.tri(blocks) if is_lower else np.tri(blocks).T
    expected = np.einsum("rick,rc->irk", products, chosen).reshape(8, -1)
    np.testing.assert_array_equal(rt.simulate(function, x), expected)
    rt.check(causal_scores, x, is_lower)


@nki.jit
def halves(x, is_alike):
    """Each core sums a different pair of tiles, and does so with another instruction unless `is_alike`."""
    core, out = nl.program_id(0), nl.ndarray((2, 5, 4, 4), x.dtype, nl.shared_hbm)
    for block in range(5):
        tiles = [nl.load(x[block, n]) for n in range(3)]
        total = nl.ndarray((4, 4), x.dtype)
        nisa.tensor_tensor(total, tiles[core], tiles[2], nl.add if is_alike or core else nl.subtract)
        nisa.dma_copy(out[core, block], total)
    return out


@pytest.mark.parametrize("is_alike", [True, False])
def test_each_cores_tiles_stay_in_their_loop(is_alike):
    x = np.arange(240, dtype=np.float32).reshape(5, 3, 4, 4)
    function = rt.trace(halves[2], x, is_alike)
    allocations = [statement.tensor for statement in walk(function.body) if isinstance(statement, Alloc)]
    assert {tensor.shape[0] for tensor in allocations if tensor.par_dim} == {3}
    assert ("if core" not in rt.to_source(function)) == is_alike
    expected = [x[:, 0] + x[:, 2] * (1 if is_alike else -1), x[:, 1] + x[:, 2]]
    np.testing.assert_array_equal(rt.simulate(function, x), expected)
    rt.check(halves[2], x, is_alike)


@nki.jit
def with_a_region(x):
    tile = nl.load(x)
    for row in range(3):
        with nl.no_reorder():
            for column in range(4):
                nisa.memset(tile[:, row, column], 0.0)
    return tile


def test_loops_keep_their_names_across_a_region():
    assert re.findall(r"for (\w+) in range\((\d)", body_of(with_a_region, 2, 3, 4)) == [("row", "3"), ("column", "4")]
    rt.check(with_a_region, rt.spec((2, 3, 4)))
