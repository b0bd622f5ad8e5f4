"""Each activation function and operator on values of both signs, and the rules for integers."""

import math

import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np
import pytest
import scipy.special
from op_harness import run

from penguin_ir.enums import BITVEC_OPS, NKI_ONLY_OPS, UNARY_OPS, ActivationFunctionType, ALUOpcode


def derivative(function):
    return lambda x: (function(x + 1e-5) - function(x - 1e-5)) / 2e-5


def sigmoid(x):
    return (1 + math.tanh(x / 2)) / 2


def gelu(x):
    return x * math.erfc(-x / math.sqrt(2)) / 2


def softplus(x):
    return math.log1p(math.exp(x))


FUNCTIONS = {
    "copy": lambda x: x,
    "square": lambda x: x * x,
    "sigmoid": sigmoid,
    "relu": lambda x: max(x, 0),
    "gelu": gelu,
    "gelu_dx": derivative(gelu),
    "gelu_apprx_tanh": lambda x: x * sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)),
    "gelu_apprx_sigmoid": lambda x: x * sigmoid(1.702 * x),
    "silu": lambda x: x * sigmoid(x),
    "silu_dx": derivative(lambda x: x * sigmoid(x)),
    "softplus": softplus,
    "mish": lambda x: x * math.tanh(softplus(x)),
    "erf_dx": derivative(math.erf),
    "arctan": math.atan,
    "rsqrt": lambda x: x**-0.5,
    "reciprocal": lambda x: 1 / x,
    "sign": lambda x: math.copysign(1, x),
    "abs": abs,
}
NUMBERS = np.array([[-60, -3.5, -1, -0.25, 0.125, 1, 2.5, 60]], np.float32)


@pytest.mark.parametrize("name", [op.name for op in ActivationFunctionType if op not in NKI_ONLY_OPS])
def test_function(name):
    x = np.abs(NUMBERS) if name in ("log", "sqrt", "rsqrt") else NUMBERS
    expected = [(FUNCTIONS.get(name) or getattr(math, name))(value) for value in x[0].tolist()]
    np.testing.assert_allclose(run(getattr(nl, name), x)[0], expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    "op", [op for op in ALUOpcode if op not in BITVEC_OPS | UNARY_OPS | NKI_ONLY_OPS], ids=lambda op: op.name
)
def test_operator_with_each_kind_of_operand(op):
    x, y = np.array([[[-7, -2, 0, 2, 5], [3, -3, 1, 0, 7]], [[2, -2, 3, 1, -3], [3, 2, -2, 4, 2]]], np.float32)
    function, ufunc = getattr(nl, op.name), getattr(np, op.name)
    results = run(
        lambda x, y: [
            function(x, y),
            function(x, 2),
            function(2, y),
            function(x, y[:, 0]),
            function(x[:, 0], y),
            function(x[0:1], y),
        ],
        x,
        y,
    )
    for result, pair in zip(results, [(x, y), (x, 2), (2, y), (x, y[:, :1]), (x[:, :1], y), (x[:1], y)], strict=True):
        with np.errstate(divide="ignore"):
            expected = ufunc(*pair)
        assert result.dtype == expected.dtype
        np.testing.assert_allclose(result, expected, rtol=1e-6)


@pytest.mark.parametrize("name", ["bitwise_and", "bitwise_or", "bitwise_xor", "left_shift"])
@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int32])
def test_bit_operator(name, dtype):
    limits = np.iinfo(dtype)
    x, y = np.array([[[limits.min, limits.max, limits.max - 2, 5]], [[1, 3, 0, 6]]], dtype)
    results = run(lambda x, y: [getattr(nl, name)(x, y), getattr(nl, name)(x, 3)], x, y)
    for result, other in zip(results, (y, dtype(3)), strict=True):
        np.testing.assert_array_equal(result, getattr(np, name)(x, other), strict=True)


def test_right_shift_brings_in_zeros():
    assert run(lambda x: nl.right_shift(x, 4), np.array([[-1, -128, 64]], np.int8)).tolist() == [[15, 8, 4]]


def test_unary_operators():
    x = np.array([[-3, 0, 2]], np.int16)
    results = run(lambda x: [nl.negative(x), nl.invert(x), nl.logical_not(x), nl.all(x, 1), nl.prod(x + 1, 1)], x)
    assert [result[0].tolist() for result in results] == [[3, 0, -2], [2, -1, -3], [False, True, False], [False], [-6]]


@pytest.mark.parametrize(
    "engine, expected",
    [(nisa.unknown_engine, 2**24 + 3), (nisa.gpsimd_engine, 2**24 + 3), (nisa.vector_engine, 2**24 + 2)],
)
def test_only_gpsimd_adds_32_bit_integers_exactly(engine, expected):
    x, y = np.array([[[2**24 + 1]], [[2]]], np.int32)
    assert run(lambda x, y: nisa.tensor_tensor(x, y, nl.add, engine=engine), x, y).item() == expected


def test_integer_arithmetic_on_gpsimd_wraps():
    assert run(lambda x: nl.multiply(x, x), np.array([[2**31 + 3]], np.uint32)).item() == 9


@pytest.mark.parametrize(
    "op, name", [(scipy.special.expit, "sigmoid"), (scipy.special.erf, "erf"), (np.copy, "copy"), (np.abs, "abs")]
)
def test_scipy_and_numpy_name_functions_too(op, name):
    theirs, ours = run(lambda x: [nisa.activation(op, x), nisa.activation(getattr(nl, name), x)], NUMBERS)
    np.testing.assert_array_equal(theirs, ours)


@pytest.mark.parametrize(
    "op, expected", [(np.max, 60), (np.amin, -60), (nl.max, 60), (np.sum, -1.125), (nl.sum, -1.125)]
)
def test_reductions_name_their_operators(op, expected):
    assert run(lambda x: nisa.tensor_reduce(op, x, axis=1), NUMBERS).item() == expected


def test_a_search_gives_repeats_successive_places_and_a_miss_all_bits():
    data, vals = np.array([[[5, 9, 5, 1, 9, 5, 0, 2]], [[9, 9, 5, 5, 5, 2, 1, 77]]], np.float32)
    found = run(lambda data, vals: nisa.nc_find_index8(data=data, vals=vals, dtype=np.uint16), data, vals)
    assert found.tolist() == [[1, 4, 0, 2, 5, 7, 3, 0xFFFF]]


@pytest.mark.parametrize(
    "choose, expected",
    [
        (lambda i_p, i_f, x: nl.where(i_f > 0, x[:, 0], 0.0), [[0, 1], [0, 3]]),
        (lambda i_p, i_f, x: nl.where(i_f > 0, x[:, 0], x[:, 1]), [[2, 1], [4, 3]]),
        (lambda i_p, i_f, x: nl.where((i_f > 0) & (i_p > 0), x[0:1], 9.0), [[9, 9], [9, 2]]),
        (lambda i_p, i_f, x: nl.where(i_f[0] > 0, x[:, 0], x[:, 1]), [[2, 1], [4, 3]]),
        (lambda i_p, i_f, x: nl.where(i_f[:, None] > 0, x[:, 0], 0.0), [[[0, 1]], [[0, 3]]]),
        (lambda i_p, i_f, x: nisa.affine_select(i_f - i_p, x, 0.0), [[0, 2], [0, 0]]),
    ],
)
def test_a_condition_on_indices_broadcasts_against_the_values(choose, expected):
    x = np.array([[1, 2], [3, 4]], np.float32)
    assert run(lambda x: choose(nl.arange(2)[:, None], nl.arange(2)[None, :], x), x).tolist() == expected


def test_softmax_treats_dtype_and_compute_dtype_alike():
    x = np.array([[1, 2, 3, 4]], np.float32)
    expected = scipy.special.softmax(x).astype(nl.bfloat16)
    for result in run(lambda x: [nl.softmax(x, 1, dtype=nl.bfloat16), nl.softmax(x, 1, compute_dtype=nl.bfloat16)], x):
        np.testing.assert_array_equal(result, expected, strict=True)
