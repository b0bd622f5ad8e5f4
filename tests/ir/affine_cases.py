"""Random index expressions as plain Python text, which integers and `Expr` can both evaluate."""

import itertools

from hypothesis import strategies as st

from penguin_ir.affine import Expr, Var, as_expr

VARIABLES = (Var("i", 0, 7), Var("j", -3, 2), Var("k", 2, 14, step=4))
POINTS = [
    dict(zip(VARIABLES, values, strict=True))
    for values in itertools.product(*(range(var.low, var.high + 1, var.step) for var in VARIABLES))
]

_divisors = st.sampled_from([1, 2, 3, 4, 6, 8, 12, -2, -3])
texts = st.recursive(
    st.sampled_from([var.name for var in VARIABLES])
    | st.builds("({} * i + {} * j + {} * k + {})".format, *[st.integers(-8, 8)] * 4),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-"), inner),
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), st.integers(-9, 9)),
        st.builds("({} - {})".format, st.integers(-9, 9), inner),
        st.builds("({} // {})".format, inner, _divisors),
        st.builds("({} % {})".format, inner, _divisors),
    ),
    max_leaves=5,
)


def symbolic(text):
    return as_expr(eval(text, {var.name: Expr.of(var) for var in VARIABLES}))


def brute_force(text):
    """Python's own answer at every point."""
    code = compile(text, "<case>", "eval")
    return [eval(code, {var.name: value for var, value in point.items()}) for point in POINTS]


def everywhere(value):
    return [value.evaluate(point) for point in POINTS]
