"""Casts, and the types of results."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from op_harness import launch, run

import nki_roundtrip as rt

INF = np.inf


def through(dtype, values):
    """What is left of float32 values that a tile of this type has held."""
    return run(lambda x: nl.copy(nl.copy(x, dtype=dtype), dtype=np.float32), np.array([values], np.float32))[0].tolist()


@pytest.mark.parametrize(
    "dtype, mantissa_bits",
    [
        (nl.bfloat16, 7),
        (nl.float16, 10),
        (nl.tfloat32, 10),
        (nl.float8_e4m3, 3),
        (nl.float8_e4m3fn, 3),
        (nl.float8_e5m2, 2),
    ],
)
def test_floats_round_to_nearest_and_ties_to_even(dtype, mantissa_bits):
    steps, rounded = np.array([0.25, 0.5, 0.51, 1, 1.49, 1.5, 2.5]), np.array([0, 0, 1, 1, 1, 2, 2])
    for sign in (1, -1):
        assert through(dtype, sign * (1 + steps / 2**mantissa_bits)) == list(sign * (1 + rounded / 2**mantissa_bits))


@pytest.mark.parametrize(
    "dtype, values, expected",
    [
        (nl.float16, [65504, 65520, 2**-24, 2**-26], [65504, INF, 2**-24, 0]),
        (nl.bfloat16, [2.0**127, nl.fp32.min], [2.0**127, -INF]),
        (nl.tfloat32, [2.0**127, -INF], [2.0**127, -INF]),
        (nl.float8_e4m3, [240, 448, 2**-9], [240, INF, 2**-9]),
        (nl.float8_e4m3fn, [256, 448], [256, 448]),
        (nl.float8_e5m2, [57344, 65536], [57344, INF]),
    ],
)
def test_the_range_of_each_float(dtype, values, expected):
    assert through(dtype, values) == expected


def test_integers_round_ties_to_even():
    assert through(np.int32, [-2.5, -1.5, -0.6, 0.5, 1.5, 2.5, 2.51]) == [-2, -2, -1, 0, 2, 2, 3]


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32])
def test_integers_saturate(dtype):
    result = run(lambda x: nl.copy(x, dtype=dtype), np.array([[-INF, -1e10, 1e10, INF]], np.float32))
    assert result.tolist() == [[np.iinfo(dtype).min] * 2 + [np.iinfo(dtype).max] * 2]


def test_a_copy_keeps_bits_only_within_one_type():
    same, other = run(lambda x: [nl.copy(x), nl.copy(x, dtype=np.uint32)], np.array([[2**24 + 1]], np.int32))
    assert (same.item(), other.item()) == (2**24 + 1, 2**24)


def test_loads_and_stores_cast():
    @nki.jit
    def kernel(x):
        out = nl.ndarray(x.shape, np.int16, buffer=nl.shared_hbm)
        nl.store(out, nl.load(x, dtype=nl.bfloat16))
        return out

    assert launch(kernel, np.array([[257, 2.5, 1e6]], np.float32)).tolist() == [[256, 2, 32767]]


@pytest.mark.parametrize("dtype", [nl.bfloat16, nl.float8_e4m3, nl.float8_e5m2, nl.tfloat32])
def test_without_precise_fp_narrow_tiles_hold_float32(dtype, monkeypatch):
    monkeypatch.setenv("NKI_PRECISE_FP", "0")
    assert through(dtype, [1 + 2**-20]) == [1 + 2**-20]


def test_a_sum_of_bfloat16_is_rounded_once():
    assert run(lambda x: nl.sum(x, 1), np.ones((1, 300), nl.bfloat16)).item() == 300


def result_type(function, *names):
    found = []

    @nki.jit
    def kernel(x):
        found.append(function(*[nl.zeros((8, 8), getattr(nl, name)) for name in names]).dtype)

    rt.trace(kernel, rt.spec((1, 1), "float32"))
    return found[0]


@pytest.mark.parametrize("function", [nl.add, lambda x, y: nisa.tensor_tensor(y, x, nl.multiply)])
@pytest.mark.parametrize(
    "left, right, expected",
    [
        ("int32", "float16", "float16"),
        ("uint16", "tfloat32", "tfloat32"),
        ("float32", "tfloat32", "float32"),
        ("float32", "bfloat16", "float32"),
        ("float16", "bfloat16", "float32"),
        ("float8_e4m3", "float16", "float16"),
        ("float8_e4m3", "bfloat16", "bfloat16"),
        ("float8_e4m3", "float8_e5m2", "bfloat16"),
        ("int16", "int32", "int32"),
        ("uint8", "uint16", "uint16"),
        ("uint16", "int32", "int32"),
        ("int8", "uint8", "int16"),
        ("int8", "uint16", "int32"),
        ("int32", "uint32", "float32"),
    ],
)
def test_promotion_between_tiles(function, left, right, expected):
    assert result_type(function, left, right) == getattr(nl, expected)


@pytest.mark.parametrize(
    "function, given, expected",
    [
        (lambda x: nl.add(x, 2), "int8", "int32"),
        (lambda x: nl.add(x, 1.2), "float16", "float32"),
        (lambda x: nl.add(x, True), "uint8", "uint8"),
        (lambda x: nl.add(x, np.float16(2)), "float16", "float16"),
        (lambda x: nl.add(x, 2, dtype=nl.bfloat16), "int16", "bfloat16"),
        (lambda x: nisa.tensor_scalar(x, nl.add, 1.2), "float16", "float16"),
        (lambda x: nl.less(x, x), "bfloat16", "bool_"),
        (lambda x: nl.mean(x, 1), "int16", "float32"),
        (lambda x: nl.mean(x, 1), "bfloat16", "bfloat16"),
        (lambda x: nl.exp(x), "bfloat16", "bfloat16"),
        (lambda x: nisa.nc_matmul(x, x), "float8_e5m2", "float32"),
        (lambda x: nisa.nc_find_index8(data=x, vals=x), "float16", "uint32"),
    ],
)
def test_default_type_of_a_result(function, given, expected):
    assert result_type(function, given) == getattr(nl, expected)
