import numpy as np
import pytest
from affine_cases import POINTS, VARIABLES, brute_force, everywhere, symbolic, texts
from hypothesis import given
from hypothesis import strategies as st

from penguin_ir.affine import ZERO, tile_index


@given(texts)
def test_values_and_bounds(text):
    expr, expected = symbolic(text), brute_force(text)
    assert everywhere(expr) == everywhere(expr.without_remainders()) == expected
    low, high = expr.bounds()
    assert low <= min(expected) and max(expected) <= high
    arrays = {var: np.array([point[var] for point in POINTS]) for var in VARIABLES}
    assert np.all(expr.evaluate(arrays) == np.array(expected))


@given(st.lists(st.integers(-9, 9), min_size=4, max_size=4))
def test_bounds_of_a_linear_expression_are_exact(coefficients):
    text = "{} * i + {} * j + {} * k + {}".format(*coefficients)
    assert symbolic(text).bounds() == (min(brute_force(text)), max(brute_force(text)))


@given(texts, st.integers(-12, 12).filter(bool), st.integers(1, 6))
def test_division_is_pythons(text, first, second):
    for outer in ("//", "%"):
        for inner in ("//", "%"):
            divided = f"{text} {inner} {first} {outer} {second}"
            assert everywhere(symbolic(divided)) == brute_force(divided)


@given(texts)
def test_text_evaluates_back_to_the_same_expression(text):
    expr = symbolic(text)
    again = symbolic(expr.text())
    assert again == expr and hash(again) == hash(expr)


@given(texts, texts, texts)
def test_the_order_of_a_sum_does_not_show(a, b, c):
    assert symbolic(f"({a} + {b}) + {c}") == symbolic(f"{c} + ({b} + {a})")
    assert symbolic(f"{a} + {b} - {a}") == symbolic(b)


@given(texts, texts)
def test_substitution(text, replacement):
    # Only a value in the variable's own range may stand for it, as simplifying has relied on that.
    in_range = f"({replacement} % 8)"
    substituted = symbolic(text).substitute({VARIABLES[0]: symbolic(in_range)}.get)
    assert everywhere(substituted) == brute_force(text.replace("i", in_range))


@pytest.mark.parametrize(
    ("text", "simplest"),
    [
        ("(i + 1) * 64 - i * 64", "64"),
        ("(8 * k + i) // 8", "k"),
        ("(8 * k + i) % 8", "i"),
        ("(8 * k + i) // 16", "k // 2"),
        ("k // 2 // 3", "k // 6"),
        ("k % 8 % 4", "k % 4"),
        ("3 - i", "3 - i"),
        ("-(i // 2)", "-(i // 2)"),
    ],
)
def test_simplest_form(text, simplest):
    assert symbolic(text).text() == simplest


def test_tile_axes_are_shared_and_split_off():
    assert tile_index(0, 1) == ZERO and tile_index(1, 4) == tile_index(1, 4) != tile_index(0, 4)
    origin, steps = (symbolic("2 * i + 1") + tile_index(1, 4) * 3).split_tile_axes()
    assert origin == symbolic("2 * i + 1")
    assert [(axis.position, step) for axis, step in steps.items()] == [(1, 3)]
    assert (tile_index(1, 4) // 2).split_tile_axes() is None
