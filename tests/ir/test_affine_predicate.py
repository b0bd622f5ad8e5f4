import operator

from affine_cases import POINTS, VARIABLES, brute_force, everywhere, symbolic, texts
from hypothesis import given
from hypothesis import strategies as st

from penguin_ir.affine import ALWAYS, NEVER, Expr, Predicate, Var, find_point, tile_index


def comparison(text, is_equality):
    return Predicate.of(symbolic(text), is_equality), [v == 0 if is_equality else v >= 0 for v in brute_force(text)]


def combined(combine, left, right):
    return combine(left[0], right[0]), list(map(combine, left[1], right[1]))


# A predicate, with its truth at every point.
cases = st.recursive(
    st.builds(comparison, texts, st.booleans()),
    lambda inner: st.builds(combined, st.sampled_from([operator.and_, operator.or_]), inner, inner),
    max_leaves=3,
)


@given(cases)
def test_truth_negation_and_text(case):
    predicate, truth = case
    assert everywhere(predicate) == truth
    assert everywhere(~predicate) == [not holds for holds in truth]
    assert brute_force(predicate.text()) == truth
    assert predicate.decided() is None or set(truth) == {predicate.decided()}


@given(cases)
def test_find_point_finds_one_exactly_if_there_is_one(case):
    predicate, truth = case
    point = find_point(predicate)
    assert (point is not None) == any(truth)
    if point is not None:
        assert all(holds for at, holds in zip(POINTS, truth, strict=True) if point.items() <= at.items())
        assert {var: var.low for var in VARIABLES} | point in POINTS


def test_equality_ignores_order_and_common_factors():
    a, b = Predicate.of(symbolic("i - 3")), Predicate.of(symbolic("j"), is_equality=True)
    assert a & b == b & a != a | b
    assert hash(a | b) == hash(b | a)
    assert a | (a & b) == a == Predicate.of(symbolic("2 * i - 5"))
    assert Predicate.of(symbolic("-3 * j"), is_equality=True) == b
    assert Predicate.of(symbolic("2 * i - 1"), is_equality=True) == NEVER == ~ALWAYS


@given(st.lists(st.tuples(cases, st.booleans()), min_size=2, max_size=3))
def test_products_of_unions_keep_their_truth(parts):
    product = Predicate.all(~predicate if negates else predicate for (predicate, _), negates in parts)
    truths = [[holds != negates for holds in truth] for (_, truth), negates in parts]
    assert everywhere(product) == list(map(all, zip(*truths, strict=True)))


def test_excluding_many_values_leaves_only_the_gaps_between_them():
    var = Var("i", 0, 99)
    others = ~Predicate.any(Predicate.of(Expr.of(var) - value, is_equality=True) for value in range(1, 90, 3))
    assert len(others.clauses) == 31
    assert [i for i in range(100) if not others.evaluate({var: i})] == list(range(1, 90, 3))


def test_find_point_searches_independent_variables_apart():
    variables = [Var(name, 0, 9999) for name in "abc"]
    predicate = Predicate.all(Predicate.of(Expr.of(var) - 9999) for var in variables)
    assert find_point(predicate) == dict.fromkeys(variables, 9999)


@given(st.integers(-3, 3), st.integers(-3, 3), st.integers(-9, 9))
def test_projection_holds_where_some_point_of_the_row_does(a, b, c):
    row, column = tile_index(0, 5), tile_index(1, 4)
    projected = Predicate.of(row * a + column * b + c).project({0: row})
    (axis,) = row.variables()
    for p in range(5):
        assert projected.evaluate({axis: p}) == any(a * p + b * f + c >= 0 for f in range(4))
