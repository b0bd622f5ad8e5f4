"""What `analysis.layout` proves about an index is so by brute force."""

import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from penguin_ir.affine import Expr, Var, tile_index
from penguin_ir.analysis.layout import are_apart, solve

OUTER, LOOP, INNER = Var("outer", 0, 1), Var("loop", 0, 3), Var("inner", 0, 2)
(AXIS,) = tile_index(0, 2).variables()
VARIABLES = OUTER, LOOP, INNER, AXIS
STEPS = st.sampled_from([0, 0, 1, 1, 2, 3, 4, 6, 8, 12, 24, 48, -1, -2, -8])


def index_of(const, steps):
    return Expr.sum(const, zip(VARIABLES, steps, strict=True))


def points(*variables):
    for values in itertools.product(*(range(var.high + 1) for var in variables)):
        yield dict(zip(variables, values, strict=True))


@settings(max_examples=1500)
@given(
    STEPS,
    STEPS,
    st.lists(st.tuples(st.integers(0, 30), STEPS, STEPS, st.sampled_from([1, 1, 2])), min_size=1, max_size=2),
)
def test_iterations_said_to_be_apart_share_no_byte(outer, slope, uses):
    spans = [(index_of(const, (outer, slope, inner, axis)), size) for const, inner, axis, size in uses]
    if are_apart(spans, LOOP, {INNER}):
        owners = {}
        for (index, size), point in itertools.product(spans, points(*VARIABLES)):
            for byte in range(size):
                assert owners.setdefault((point[OUTER], index.evaluate(point) + byte), point[LOOP]) == point[LOOP]


def test_tiles_side_by_side_are_apart_and_overlapping_ones_are_not():
    assert are_apart([(index_of(0, (0, 3, 1, 12)), 1)], LOOP, {INNER})
    assert not are_apart([(index_of(0, (0, 2, 1, 12)), 1)], LOOP, {INNER})


@settings(max_examples=500)
@given(st.permutations([LOOP, INNER, AXIS]), st.integers(1, 2), st.integers(0, 8), STEPS, STEPS)
def test_a_solution_is_in_range_and_gives_the_wanted_index(order, gap, const, first, second):
    strides = itertools.accumulate([1, *((var.high + 1) * gap for var in order[:-1])], int.__mul__)
    index = Expr.sum(0, zip(order, strides, strict=True))
    readers = Var("a", 0, 2), Var("b", 0, 1)
    wanted = Expr.sum(const, zip(readers, (first, second), strict=True))
    solution = solve(index, {LOOP, INNER}, wanted)
    if gap == 1 and wanted.bounds()[0] >= 0 and wanted.bounds()[1] < 24:
        assert solution is not None
    for point in points(*readers) if solution else ():
        found = {var: expr.evaluate(point) for var, expr in solution.items()}
        assert all(0 <= value <= var.high for var, value in found.items())
        assert index.evaluate(found) == wanted.evaluate(point)
