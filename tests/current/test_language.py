"""The functions of `nki.language`, against the maths. Every kernel also makes the round trip."""

import math

import ml_dtypes
import nki
import nki.language as nl
import numpy as np
import pytest

import nki_roundtrip as rt
from penguin_ir.enums import ActivationFunctionType
from simulator.numerics import ACTIVATIONS

RANDOM = np.random.default_rng(0)
CUBE = RANDOM.standard_normal((4, 3, 5), np.float32)
X, Y = np.array([[[-7, -2, 0, 2, 5], [3, -3, 1, 0, 7]], [[2, -2, 3, 1, -3], [3, 3, -2, 4, 2]]], np.float32)


def as_kernel(body, target="trn3"):
    """A kernel that loads its arguments, passes them to `body`, and stores the list that it returns."""

    @nki.jit(platform_target=target)
    def kernel(*tensors):
        outputs = []
        for result in body(*[nl.load(tensor) for tensor in tensors]):
            outputs.append(nl.ndarray(result.shape, result.dtype, nl.shared_hbm))
            nl.store(outputs[-1], nl.copy(result) if result.buffer == nl.psum else result)
        return outputs

    return kernel


def run(body, *arrays, target="trn3"):
    kernel = as_kernel(body, target)
    rt.check(kernel, *arrays)
    return nki.simulate(kernel)(*arrays)


def assert_all_close(results, expected, tolerance=1e-5):
    for result, wanted in zip(results, expected, strict=True):
        assert result.shape == np.shape(wanted)
        np.testing.assert_allclose(result.astype("f8"), np.asarray(wanted, "f8"), rtol=tolerance, atol=tolerance)


def derivative(function):
    return lambda x: (function(x + 1e-5) - function(x - 1e-5)) / 2e-5


def sigmoid(x):
    return (1 + math.tanh(x / 2)) / 2


def gelu(x):
    return x * math.erfc(-x / math.sqrt(2)) / 2


FUNCTIONS = {
    **{
        name: getattr(math, name)
        for name in ["exp", "log", "log1p", "sqrt", "tanh", "erf", "sin", "cos", "tan", "floor", "ceil", "trunc"]
    },
    "copy": lambda x: x,
    "negative": lambda x: -x,
    "abs": abs,
    "sign": lambda x: math.copysign(1, x),
    "square": lambda x: x * x,
    "rsqrt": lambda x: x**-0.5,
    "reciprocal": lambda x: 1 / x,
    "arctan": math.atan,
    "relu": lambda x: max(x, 0),
    "sigmoid": sigmoid,
    "silu": lambda x: x * sigmoid(x),
    "silu_dx": derivative(lambda x: x * sigmoid(x)),
    "gelu": gelu,
    "gelu_dx": derivative(gelu),
    "gelu_apprx_tanh": lambda x: x * sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)),
    "gelu_apprx_sigmoid": lambda x: x * sigmoid(1.702 * x),
    "gelu_apprx_sigmoid_dx": derivative(lambda x: x * sigmoid(1.702 * x)),
    "softplus": lambda x: math.log1p(math.exp(x)),
    "mish": lambda x: x * math.tanh(math.log1p(math.exp(x))),
    "erf_dx": derivative(math.erf),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function(name):
    x = np.array([[-60, -3.5, -2.5, -1, -0.25, 0.125, 1, 2.5, 3.75, 60]], np.float32)
    x = np.abs(x) if name in ("log", "log1p", "sqrt", "rsqrt") else x
    assert_all_close(run(lambda x: [getattr(nl, name)(x)], x), [[list(map(FUNCTIONS[name], x[0].tolist()))]])


@pytest.mark.parametrize("name", ["floor", "ceil", "trunc"])
def test_rounding_keeps_what_no_integer_holds(name):
    x = np.array([[-3e20, 2**31, 2**23 - 0.5, 0.5 - 2**23, np.inf, -np.inf, np.nan, 0]], np.float32)
    np.testing.assert_array_equal(run(lambda x: [getattr(nl, name)(x)], x)[0], getattr(np, name)(x))


def test_sine_and_cosine_give_the_engine_only_angles_that_it_takes(monkeypatch):
    monkeypatch.setitem(ACTIVATIONS, ActivationFunctionType.sin, lambda x: np.sin(np.clip(x, -3.1416, 3.1416)))
    x = np.linspace(-1000, 1000, 512, dtype=np.float32).reshape(4, -1)
    assert_all_close(run(lambda x: [nl.sin(x), nl.cos(x)], x), [np.sin(x.astype("f8")), np.cos(x.astype("f8"))])


ARITHMETIC = "add subtract multiply divide power mod fmod maximum minimum logical_and logical_or logical_xor"
OPERATORS = {
    **{name: getattr(np, name) for name in ARITHMETIC.split()},
    **{name: getattr(np, name) for name in ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]},
    "abs_max": lambda x, y: np.where(abs(x) > abs(y), x, y),
    "abs_min": lambda x, y: np.where(abs(x) < abs(y), x, y),
}


@pytest.mark.parametrize("name", OPERATORS)
def test_operator_with_each_kind_of_operand(name):
    def pairs(x, y):
        return [(x, y), (x, 2), (2, y), (x, y[:, :1]), (x[:, :1], y), (x[:1], y), (x[:, :1], y[:1]), (x, y[:1, :1])]

    results = run(lambda x, y: [getattr(nl, name)(*pair) for pair in pairs(x, y)], X, Y)
    with np.errstate(all="ignore"):
        assert_all_close(results, [OPERATORS[name](*pair) for pair in pairs(X, Y)])
    assert {result.dtype for result in results} == {X.dtype}


@pytest.mark.parametrize("name", ["bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift"])
def test_bit_operator(name):
    def pairs(x, y):
        return [(x, y), (x, 3), (x, y[:, :1])]

    x, y = np.array([[[2**32 - 1, 2**31 + 1, 5]], [[1, 3, 6]]], np.uint32)
    results = run(lambda x, y: [getattr(nl, name)(*pair) for pair in pairs(x, y)], x, y)
    for result, pair in zip(results, pairs(x, y), strict=True):
        np.testing.assert_array_equal(result, getattr(np, name)(*pair), strict=True)


def test_negations():
    results = run(lambda x: [nl.invert(x), nl.logical_not(x), nl.negative(x)], np.array([[1, 0]], np.int16))
    assert [result.tolist() for result in results] == [[[-2, -1]], [[0, 1]], [[-1, 0]]]


def test_a_result_has_the_type_of_the_whole_tile_unless_told():
    def body(x, y):
        return [
            nl.add(x, 0.5),
            nl.add(y[:, :1], x),
            nl.add(y, x[:, :1]),
            nl.less(x, y, nl.uint8),
            nl.exp(x, nl.float16),
        ]

    results = run(body, X.astype(ml_dtypes.bfloat16), Y)
    assert [str(result.dtype) for result in results] == ["bfloat16", "bfloat16", "float32", "uint8", "float16"]


def test_free_axes_broadcast():
    results = run(lambda x: [nl.add(x, x[:, :1]), nl.add(x[:, :, :1], x[:, 0]), nl.add(x, x[:, 0, 0])], CUBE)
    assert_all_close(results, [CUBE + CUBE[:, :1], CUBE[:, :, :1] + CUBE[:, :1], CUBE + CUBE[:, :1, :1]])


@pytest.mark.parametrize("name", ["sum", "prod", "max", "min", "mean"])
def test_reduction(name):
    ours, theirs = getattr(nl, name), getattr(np, name)
    results = run(lambda x: [ours(x, 2), ours(x, -1, keepdims=True), ours(x, [1, 2])], CUBE)
    assert_all_close(results, [theirs(CUBE, 2), theirs(CUBE, -1, keepdims=True), theirs(CUBE, (1, 2))[:, None]])


def test_variance_keeps_its_axes():
    assert_all_close(run(lambda x: [nl.var(x, 2)], CUBE), [CUBE.var(2, keepdims=True)])


def test_all():
    assert run(lambda x: [nl.all(x, 1)], np.array([[1, 2], [3, 0]], np.float32))[0].tolist() == [[1], [0]]


def test_a_mean_adds_in_float32():
    assert run(lambda x: [nl.mean(x, 1)], np.full((1, 8), 60000, np.float16))[0].item() == 60000


@pytest.mark.parametrize("axis", [-1, (1, 2)])
def test_softmax_does_not_overflow(axis):
    x = CUBE + 500
    powers = np.exp(x.astype("f8"))
    assert_all_close(run(lambda x: [nl.softmax(x, axis)], x), [powers / powers.sum(axis, keepdims=True)])


def test_rms_norm():
    results = run(lambda x, w: [nl.rms_norm(x, w, 1, 5, 0.5), nl.rms_norm(x, w[:1], 1, 5, 0.5)], X, Y)
    normed = X / np.sqrt(np.square(X).mean(1, keepdims=True) + 0.5)
    assert_all_close(results, [normed * Y, normed * Y[:1]])


def test_where():
    def body(x, y):
        flags = nl.less(x, y)
        return [nl.where(flags, x, y), nl.where(flags, 1.5, y), nl.where(flags[:, :1], x, -np.inf)]

    flags = X < Y
    expected = [np.where(flags, X, Y), np.where(flags, 1.5, Y), np.where(flags[:, :1], X, -np.inf)]
    assert_all_close(run(body, X, Y), expected)


@pytest.mark.parametrize("target", ["trn1", "trn2", "trn3"])
def test_matmul_and_transpose(target):
    def body(x, y):
        return [nl.matmul(x, y), nl.matmul(y, y, transpose_x=True), nl.transpose(x), nl.transpose(y, nl.float16)]

    x, y = RANDOM.integers(-4, 5, (6, 40)).astype("f4"), RANDOM.integers(-4, 5, (40, 7)).astype("f4")
    assert_all_close(run(body, x, y, target=target), [x @ y, y.T @ y, x.T, y.T])


@pytest.mark.parametrize("part, shape", [(np.s_[:1], (100, 5)), (np.s_[:, :1], (2, 9)), (np.s_[:1, :1], (128, 3))])
def test_broadcast_to(part, shape):
    results = run(lambda x: [nl.broadcast_to(x[part], shape), nl.broadcast_to(x[part], shape, nl.int8)], X)
    assert_all_close(results, [np.broadcast_to(X[part], shape)] * 2)
    assert results[1].dtype == np.int8


def test_expand_dims_and_gather():
    indices = RANDOM.integers(15, size=(4, 6), dtype=np.uint32)
    results = run(lambda x, i: [nl.expand_dims(x, 2), nl.gather_flattened(x, i)], CUBE, indices)
    assert_all_close(results, [CUBE[:, :, None], np.take_along_axis(CUBE.reshape(4, 15), indices, 1)])


def test_loads_cast_and_transpose():
    @nki.jit
    def kernel(x):
        straight, turned = nl.ndarray((2, 5), x.dtype, nl.shared_hbm), nl.ndarray((5, 2), x.dtype, nl.shared_hbm)
        nl.store(straight, nl.load(x, nl.float16))
        nl.store(turned, nl.load_transpose2d(x, nl.float16))
        return straight, turned

    x = X / 3
    rt.check(kernel, x)
    assert_all_close(nki.simulate(kernel)(x), [x.astype("f2"), x.T.astype("f2")], tolerance=0)


def test_filled_tensors():
    def body(x):
        return [nl.zeros((2, 3), nl.int8), nl.ones((2, 3), nl.float16), nl.full((2, 3), 2.5, x.dtype), nl.zeros_like(x)]

    assert_all_close(run(body, X), [np.zeros((2, 3)), np.ones((2, 3)), np.full((2, 3), 2.5), 0 * X])


def test_constants():
    results = run(lambda: [nl.load(nl.shared_constant(X)), nl.shared_identity_matrix(3, nl.float32)])
    assert_all_close(results, [X, np.identity(3)])


@pytest.mark.parametrize("dtype", [nl.float32, nl.bfloat16])
def test_a_seed_repeats_uniform_values(dtype):
    def body(seed):
        nl.random_seed(seed)
        first, second = nl.rand((128, 64), dtype), nl.rand((128, 64), dtype)
        nl.random_seed(seed)
        return [first, second, nl.rand((128, 64), dtype)]

    first, second, again = (x.astype("f8") for x in run(body, np.array([[42]], np.int32)))
    assert (first == again).all() and (first != second).mean() > 0.9
    assert first.min() >= 0 and first.max() < 1
    np.testing.assert_allclose(np.histogram(first, 4, (0, 1))[0] / first.size, 0.25, atol=0.02)


def test_dropout_zeroes_at_each_partitions_rate():
    rates = np.array([[0], [0.25], [1]], np.float32)
    (kept,) = run(lambda x, rates: [nl.dropout(x, rates)], np.ones((3, 4000), np.float32), rates)
    assert set(kept.flat) == {0, 1}
    np.testing.assert_allclose(kept.mean(1), [1, 0.75, 0], atol=0.03)


def test_device_print(capsys):
    def body(x):
        nl.device_print("the tile:", x)
        return [x]

    run(body, np.array([[12, 34]], np.int32))
    assert "the tile:\n[[12 34]]" in capsys.readouterr().out


@pytest.mark.parametrize(
    "body, message",
    [
        (lambda x: nl.add(1, 2), "given no tile"),
        (lambda x: nl.exp(1.0), "x must be a tensor"),
        (lambda x: nl.add(x, x[:, :2]), "does not broadcast"),
        (lambda x: nl.broadcast_to(x, (4, 5)), "does not broadcast"),
        (lambda x: nl.sum(x, 0), "last free axes"),
        (lambda x: nl.transpose(x.expand_dim(1)), "cannot be transposed"),
        (lambda x: nl.bitwise_and(x, 1), "is float32"),
        (lambda x: nl.prelu(x), "nl.prelu cannot be called"),
        (lambda x: nl.arange(4), "has no `arange`"),
        (lambda x: nl.profiler_region_open("a,b"), "label"),
        (lambda x: nl.profiler_region_close(), "no profiler region is open"),
    ],
)
def test_refusal(body, message):
    with pytest.raises(rt.KernelError, match=message):
        rt.trace(as_kernel(body), X)
