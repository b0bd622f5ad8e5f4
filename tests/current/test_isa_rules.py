"""The rules of types, operators and single instructions, on values worked out from each rule."""

import itertools

import ml_dtypes
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest
from isa_harness import empty, floats, ints, result_of, run
from numpy.testing import assert_allclose, assert_array_equal

BIG = 2**24 + 1  # The first integer that float32 cannot hold.
X = np.arange(32, dtype=np.float32).reshape(4, 8)
VECTOR, GPSIMD, SCALAR = nisa.engine.vector, nisa.engine.gpsimd, nisa.engine.scalar
INTEGERS = ["bool_", "int8", "int16", "int32", "uint8", "uint16", "uint32"]
FLOATS = ["float16", "float32", "bfloat16", "float8_e4m3", "float8_e4m3fn", "float8_e5m2"]


@pytest.mark.parametrize("name", INTEGERS + FLOATS)
def test_a_type_comes_back_as_its_namesake(name):
    result = result_of(nisa.tensor_copy, floats([0, 1]), dtype=getattr(nl, name))
    assert result.dtype == (getattr(ml_dtypes, name, None) or getattr(np, name))
    assert result.tolist() == [[0, 1]]


@pytest.mark.parametrize("dtype, expected", [(nl.float8_e4m3, [240, np.inf]), (nl.float8_e4m3fn, [240, 448])])
def test_the_two_e4m3_types_differ_in_range(dtype, expected):
    assert result_of(nisa.tensor_copy, floats([240, 448]), dtype=dtype).tolist() == [expected]


def test_a_narrow_tile_holds_float32_without_precise_fp(monkeypatch):
    monkeypatch.setenv("NKI_PRECISE_FP", "0")
    assert run(lambda x: nl.copy(nl.copy(x, nl.bfloat16), nl.float32), floats([257])) == 257


@pytest.mark.parametrize(
    "op, expected",
    [
        (nl.add, [-5, 5]),
        (nl.subtract, [-9, 9]),
        (nl.multiply, [-14, -14]),
        (nl.divide, [-3.5, -3.5]),
        (nl.maximum, [2, 7]),
        (nl.minimum, [-7, -2]),
        (nl.power, [49, 1 / 49]),
        (nl.fmod, [-1, 1]),
        (nl.mod, [1, -1]),
    ],
)
def test_binary_operator(op, expected):
    assert_allclose(result_of(nisa.tensor_tensor, floats([-7, 7]), floats([2, -2]), op), [expected], rtol=1e-6)


@pytest.mark.parametrize(
    "op, x, expected",
    [(nl.rsqrt, 4, 0.5), (nl.sigmoid, np.log(3), 0.75), (nl.relu, -2, 0), (nl.silu, np.log(3), 0.75 * np.log(3))],
)
def test_activation_function(op, x, expected):
    assert_allclose(result_of(nisa.activation, op, floats([x])), expected, rtol=1e-6)


@pytest.mark.parametrize(
    "op, expected",
    [(nl.add, 30), (nl.multiply, 546), (nl.maximum, 14), (nl.minimum, 3), (nl.bitwise_and, 0), (nl.bitwise_or, 15)],
)
def test_reduction(op, expected):
    assert result_of(nisa.tensor_reduce, op, ints([14, 13, 3]), 1, like=ints([0])) == expected


@pytest.mark.parametrize("axis, kept", [(2, 2), ((1, 2), 1)])
def test_a_reduction_takes_the_trailing_axes(axis, kept):
    result = result_of(nisa.tensor_reduce, nl.add, X.reshape(4, 2, 4), axis, like=floats(*[[0] * kept] * 4))
    assert_array_equal(result, X.reshape(4, kept, -1).sum(-1))


@pytest.mark.parametrize("dtype", [np.int32, np.uint32])
@pytest.mark.parametrize("op, right, exact", [(nl.add, 2, BIG + 2), (nl.subtract, 0, BIG), (nl.multiply, 1, BIG)])
def test_32_bit_integers_are_exact_on_gpsimd_and_rounded_on_vector(dtype, op, right, exact):
    operands = ints([BIG], dtype=dtype), ints([right], dtype=dtype), op
    assert result_of(nisa.tensor_tensor, *operands) == exact
    assert result_of(nisa.tensor_tensor, *operands, GPSIMD) == exact
    assert result_of(nisa.tensor_tensor, *operands, VECTOR) == exact - 1


def test_integers_wrap_on_gpsimd_and_saturate_on_vector():
    operands = ints([2**31 - 1]), ints([1]), nl.add
    assert result_of(nisa.tensor_tensor, *operands) == -(2**31)
    assert result_of(nisa.tensor_tensor, *operands, VECTOR) == 2**31 - 1


def test_nothing_else_goes_to_gpsimd_unasked():
    def into_psum(left, right):
        dst = empty(1, 1, dtype=nl.int32, buffer=nl.psum)
        nisa.tensor_tensor(dst, left, right, nl.add)
        return dst

    big, zero = ints([BIG]), ints([0])
    assert run(into_psum, big, zero) == BIG - 1
    assert result_of(nisa.tensor_tensor, big, zero.astype(np.int16), nl.add) == BIG - 1
    assert result_of(nisa.tensor_tensor, big, zero, nl.maximum) == BIG - 1
    assert result_of(nisa.tensor_tensor, big, zero, nl.maximum, GPSIMD) == BIG


def test_power_goes_through_float32_and_bits_never_do():
    assert result_of(nisa.tensor_tensor, ints([BIG]), ints([1]), nl.power) == BIG - 1
    assert result_of(nisa.tensor_tensor, ints([BIG]), ints([2]), nl.bitwise_or) == BIG + 2


def test_operands_of_one_size_may_differ_in_shape():
    result = result_of(nisa.tensor_tensor, X.reshape(4, 2, 4), X.reshape(4, 4, 2), nl.add, like=X.astype(np.int8))
    assert_array_equal(result, 2 * X)


@pytest.mark.parametrize(
    "engine, steps, expected",
    [
        (GPSIMD, (nl.rsqrt, None), 0.5),
        (SCALAR, (nl.multiply, 3.0, False, nl.add, 1.0), 13),
        (SCALAR, (nl.multiply, 3.0), 12),
        (SCALAR, (nl.add, 3.0), 7),
    ],
)
def test_tensor_scalar_on_the_other_engines(engine, steps, expected):
    assert result_of(nisa.tensor_scalar, floats([4]), *steps, engine=engine, target="trn2") == expected


def test_address_arithmetic_is_exact_unless_an_engine_is_named():
    assert result_of(nisa.tensor_scalar, ints([BIG]), nl.multiply, 3) == 3 * BIG
    assert result_of(nisa.tensor_scalar, ints([BIG]), nl.multiply, 1, op1=nl.add, operand1=2) == BIG + 2
    assert result_of(nisa.tensor_scalar, ints([BIG]), nl.multiply, 1, engine=VECTOR) == BIG - 1
    assert result_of(nisa.tensor_scalar, ints([BIG]), nl.add, 0) == BIG - 1


def test_an_address_range_check_wraps_below_its_start():
    addresses = ints([BIG - 1, BIG, BIG + 1, BIG + 2], dtype=np.uint32)
    result = result_of(nisa.tensor_scalar, addresses, nl.subtract, BIG, op1=nl.less, operand1=2, dtype=nl.uint8)
    assert_array_equal(result, [[0, 1, 1, 0]])


@pytest.mark.parametrize(
    "target, engine, expected", [("trn1", SCALAR, BIG - 1), ("trn1", VECTOR, BIG), ("trn2", SCALAR, BIG)]
)
def test_only_the_scalar_engine_of_trn1_copies_through_float32(target, engine, expected):
    assert result_of(nisa.tensor_copy, ints([BIG]), engine, target=target) == expected


def test_iota_runs_through_its_pattern_from_the_outermost_pair():
    result = result_of(nisa.iota, [[1000, 2], [-100, 1], [10, 2], [1, 2]], 5, 20, like=X[:2].astype(np.int32))
    row = np.array([5, 6, 15, 16, 1005, 1006, 1015, 1016])
    assert_array_equal(result, [row, row + 20])


def test_iota_wraps_at_32_bits_and_casts_last():
    assert_array_equal(result_of(nisa.iota, [[1, 2]], 2**31 - 1, like=ints([0, 0])), [[2**31 - 1, -(2**31)]])
    result = result_of(nisa.iota, [[1, 4]], 256, like=np.zeros((1, 4), ml_dtypes.bfloat16))
    assert result.tolist() == [[256, 256, 258, 260]]


def test_iota_fills_a_view_whose_axes_cut_across_the_pattern():
    result = result_of(lambda dst: nisa.iota(dst[:, :, :2], [[10, 2], [1, 4]]), like=np.zeros((1, 4, 3), np.int32))
    assert_array_equal(result, [[[0, 1, 0], [2, 3, 0], [10, 11, 0], [12, 13, 0]]])


@pytest.mark.parametrize("name", ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"])
@pytest.mark.parametrize("step, multiplier", [(1, -1), (-2, 4), (0, 0)])
def test_affine_select_compares_the_values_of_iota_with_zero(name, step, multiplier):
    offsets = range(-9, 9)

    def body(x):
        dst = empty(4, len(offsets), 8)
        for at, offset in enumerate(offsets):
            nisa.affine_select(dst[:, at], [[step, 8]], multiplier, x, -1.0, getattr(nl, name), offset)
        return dst

    p, offset, f = np.ix_(range(4), offsets, range(8))
    assert_array_equal(run(body, X), np.where(getattr(np, name)(offset + multiplier * p + step * f, 0), X[:, None], -1))


@pytest.mark.parametrize("count, width", [(None, 1), (18, 1), (18, 2)])
def test_each_16_partitions_gather_with_their_own_indices_read_down_the_columns(count, width):
    data = np.arange(32 * 80, dtype=np.float32).reshape(32, 80)
    index = np.arange(64, dtype=np.uint16).reshape(32, 2)
    expected = np.zeros((32, count or 32, width), np.float32)
    result = result_of(nisa.local_gather, data, index, width, count, like=expected)
    for p, at in itertools.product(range(32), range(count or 32)):
        start = index[p // 16 * 16 + at % 16, at // 16]
        expected[p, at] = data[p, start : start + width]
    assert_array_equal(result, expected)


def test_each_partition_gathers_from_its_own_flattened_row_and_gets_zero_beyond_it():
    indices = ints([7, 1, 8], [0, 4, 2**32 - 1], dtype=np.uint32)
    result = result_of(nisa.nc_n_gather, X[:2].reshape(2, 2, 4), indices, like=X[:2, :3].copy())
    assert_array_equal(result, [[7, 1, 0], [8, 12, 0]])


def test_a_gather_of_more_than_512_elements_is_one_gather():
    indices = np.arange(600, dtype=np.uint32)[None] % 8
    assert_array_equal(result_of(nisa.nc_n_gather, X[:1], indices, like=np.zeros((1, 600), np.float32)), indices)


@pytest.mark.parametrize("op, expected", [(nl.add, 12), (nl.maximum, 7), (nl.average, 4), (nl.mean, 4)])
def test_a_partition_reduction_reaches_every_partition_of_dst(op, expected):
    result = result_of(nisa.tensor_partition_reduce, op, floats([1], [7], [4]), like=floats([0], [0]))
    assert_array_equal(result, [[expected]] * 2)


def test_a_partition_sum_is_in_float32():
    assert result_of(nisa.tensor_partition_reduce, nl.add, ints([BIG], [0]), like=ints([0])) == BIG - 1


def test_sequence_bounds_are_half_open_and_padding_has_none():
    result = result_of(nisa.sequence_bounds, ints([3, 3, 1, 0, 3]), like=np.zeros((1, 2, 5), np.int32))
    assert_array_equal(result, [[[0, 0, 2, 5, 4], [2, 2, 3, -1, 5]]])


@pytest.mark.parametrize(
    "op, expected",
    [
        (nl.add, [-2, -6, -12]),
        (nl.subtract, [-2, -2, -4]),
        (nl.multiply, [-2, 8, -48]),
        (nl.maximum, [-2, -2, -2]),
        (nl.minimum, [-2, -4, -6]),
    ],
)
def test_a_cumulative_op_starts_from_its_identity_and_has_the_accumulator_on_the_right(op, expected):
    assert_array_equal(result_of(nisa.tensor_scalar_cumulative, floats([1, 2, 3]), nl.multiply, op, -2.0), [expected])


def test_a_cumulative_op_loads_its_accumulator_and_a_later_one_goes_on_from_it():
    def twice(dst, x, column):
        nisa.tensor_scalar_cumulative(dst, x, nl.add, nl.add, 0.0, column, nisa.reduce_cmd.load_reduce)
        nisa.tensor_scalar_cumulative(dst, x, nl.add, nl.add, column, reduce_cmd=nisa.reduce_cmd.reduce)

    assert_array_equal(result_of(twice, ints([1, 2], [3, 4], dtype=np.int16), floats([10], [20])), [[24, 36], [50, 74]])


def test_scalar_tensor_tensor_leaves_the_accumulators_alone_unless_it_mentions_them():
    def body(dst, x):
        nisa.tensor_scalar_reduce(x, x, nl.add, 0.0, nl.add)
        nisa.scalar_tensor_tensor(x, x, nl.multiply, 1.0, nl.add, x)
        nisa.tensor_scalar_reduce(x, x, nl.add, 0.0, nl.add, dst, reduce_cmd=nisa.reduce_cmd.reduce)

    assert result_of(body, floats([1, 2]), like=floats([0])) == 3 + 6


@pytest.mark.parametrize("dtype", [np.int8, ml_dtypes.float8_e4m3])
def test_a_bias_may_be_an_integer_or_a_float8(dtype):
    assert result_of(nisa.activation, nl.square, floats([1]), ints([3], dtype=dtype), 2.0) == 25


def test_topk_writes_whole_columns_and_no_more():
    def body(x):
        values, places = nl.zeros((16, 3), nl.bfloat16), nl.zeros((16, 3), nl.uint32)
        nisa.topk(values, places, x, n=20, sorted=True)
        return values, places

    values, places = run(body, (100 + np.arange(32)).reshape(2, 16).T.astype(ml_dtypes.bfloat16, order="C"))
    assert_array_equal(values[:, 0].astype(np.float32), [119, 118, 117] + [np.nan] * 13)
    assert_array_equal(places[:3, 0], [19, 18, 17])
    assert not values[:, 1:].any() and not places[:, 1:].any()
