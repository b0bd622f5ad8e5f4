"""What AWS's release notes say that its own simulator once got wrong."""

import ml_dtypes
import neuronxcc.nki as beta1
import neuronxcc.nki.language as beta1_language
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest
from isa_harness import empty, floats, ints, result_of, run
from numpy.testing import assert_array_equal

import nki_roundtrip as rt

X = np.arange(32, dtype=np.float32).reshape(4, 8)
FLOAT32_MIN = float(np.finfo(np.float32).min)


def test_dropout_drops_at_its_rate_and_does_not_rescale():
    result = result_of(nisa.dropout, np.full((128, 128), 3, np.float32), 0.25)
    assert set(result.ravel()) == {0, 3}
    assert (result == 0).mean() == pytest.approx(0.25, abs=0.02)


def test_masked_elements_are_neither_read_nor_written():
    @beta1.jit
    def kernel(short):
        language = beta1_language
        p, f = language.mgrid[0:4, 0:10]
        tile = language.full((4, 10), -1.0, np.float32)
        tile[p, f] = language.load(short[p, f], mask=f < 8)
        out = language.ndarray((4, 10), np.float32, buffer=language.shared_hbm)
        language.store(out, tile)
        return out

    rt.check(kernel, X)
    assert_array_equal(kernel(X), np.pad(X, ((0, 0), (0, 2)), constant_values=-1))


@pytest.mark.parametrize(
    "dtype, bits",
    [
        (nl.bfloat16, 7),
        (nl.float16, 10),
        (nl.tfloat32, 10),
        (nl.float8_e4m3, 3),
        (nl.float8_e4m3fn, 3),
        (nl.float8_e5m2, 2),
    ],
    ids=str,
)
def test_a_narrow_float_rounds_to_nearest_even_on_chip(dtype, bits):
    step = 2.0**-bits
    result = run(lambda x: nl.copy(nl.copy(x, dtype), nl.float32), 1 + step * floats([0.25, 0.5, 0.75, 1.5]))
    assert_array_equal(result, 1 + step * floats([0, 0, 1, 2]))


def test_a_skipping_dma_keeps_every_bit_of_an_integer():
    def body(table, rows):
        tile = nl.zeros((3, 1), nl.int32)
        nisa.dma_copy(tile, table.vector_select(0, nl.load(rows)), oob_mode=nisa.oob_mode.skip)
        return tile

    result = run(body, ints([2**24 + 1], [2**31 - 3]), ints([1], [2], [0]), loads=False)
    assert_array_equal(result, [[2**31 - 3], [0], [2**24 + 1]])


def test_a_skipping_dma_skips_bad_rows_of_a_packed_type():
    def body(table, rows):
        tile = nl.full((2, 1), 7, nl.uint32)
        packed = table.view(nl.float8_e4m3fn_x4).vector_select(0, nl.load(rows))
        nisa.dma_copy(tile.view(nl.float8_e4m3fn_x4), packed, oob_mode=nisa.oob_mode.skip)
        return tile

    result = run(body, ints([0x01020304], dtype=np.uint32), ints([9], [0]), loads=False)
    assert_array_equal(result, [[7], [0x01020304]])


def test_a_shuffle_entry_of_255_keeps_the_destination():
    result = result_of(nisa.nc_stream_shuffle, X, [3, 255, 0, 255] + [255] * 28, like=-X)
    assert_array_equal(result, [X[3], -X[1], X[0], -X[3]])


@pytest.mark.parametrize(
    "view, columns",
    [(lambda t: t[:, 8:24], slice(8, 24)), (lambda t: t.ap([[32, 16], [2, 16]], offset=1), slice(1, None, 2))],
)
def test_local_gather_writes_through_any_view(view, columns):
    data, index = np.arange(256, dtype=np.float32).reshape(16, 16), np.arange(16, dtype=np.uint16)[::-1, None].copy()
    expected = np.zeros((16, 32), np.float32)
    result = result_of(lambda dst, *tiles: nisa.local_gather(view(dst), *tiles), data, index, like=expected)
    expected[:, columns] = data[:, ::-1]
    assert_array_equal(result, expected)


def product(stationary, moving, shape, **options):
    dst = empty(*shape, buffer=nl.psum)
    nisa.nc_matmul(dst, stationary, moving, **options)
    return dst


def test_every_free_axis_takes_part_in_a_matmul():
    result = run(lambda x: product(x.reshape((4, 2, 4)), x.reshape((4, 2, 2, 2)), (8, 2, 2, 2)), X)
    assert_array_equal(result.reshape(8, 8), X.T @ X)


def test_a_matmul_takes_overlapping_windows():
    result = run(lambda x: product(x, x.ap([[8, 4], [1, 3], [2, 3]]), (8, 3, 3)), X)
    assert_array_equal(result, np.einsum("km,kij->mij", X, X[:, np.arange(3)[:, None] + 2 * np.arange(3)]))


def test_double_row_contracts_its_axis_of_two():
    x = (X % 5).astype(ml_dtypes.float8_e4m3).reshape(4, 2, 4)
    result = run(lambda x: product(x, x, (4, 4), perf_mode=nisa.matmul_perf_mode.double_row), x)
    assert_array_equal(result, np.einsum("kdm,kdn->mn", x.astype("f4"), x.astype("f4")))


def test_overlapping_matmuls_accumulate_where_they_overlap():
    def body(ones):
        dst = empty(1, 6, buffer=nl.psum)
        nisa.nc_matmul(dst[:, 0:4], ones[:, 0], ones)
        nisa.nc_matmul(dst[:, 2:6], ones[:, 0], ones)
        return dst

    assert_array_equal(run(body, np.ones((3, 4), np.float32)), [[3, 3, 6, 6, 3, 3]])


def test_accumulating_onto_unwritten_psum_reads_no_stale_value():
    # Undefined on the device. Its has-written flags are clear, so the simulator overwrites.
    assert_array_equal(run(lambda x: product(x, x, (8, 8), accumulate=True), X), X.T @ X)


@pytest.mark.parametrize("accumulate, kept", [(None, 0), (False, 0), (True, 5)])
def test_a_matmul_adds_to_what_another_engine_wrote_only_if_told_to(accumulate, kept):
    def body(x):
        dst = empty(8, 8, buffer=nl.psum)
        nisa.memset(dst, 5.0)
        nisa.nc_matmul(dst, x, x, accumulate=accumulate)
        return dst

    assert_array_equal(run(body, X), X.T @ X + kept)


@pytest.mark.parametrize("offset", [-2, 3])
def test_a_register_offset_has_its_run_time_value(offset):
    def body(x, number):
        register, ramp, kept = nisa.register_alloc(100), empty(4, 8, dtype=nl.int32), empty(4, 8)
        nisa.register_load(register, number)
        nisa.iota(ramp, [[-1, 8]], register, channel_multiplier=1)
        nisa.affine_select(kept, [[-1, 8]], 1, x, -1.0, nl.greater_equal, register)
        return ramp, kept

    ramp, kept = run(body, X, ints([offset]))
    p, f = np.mgrid[:4, :8]
    assert_array_equal(ramp, offset + p - f)
    assert_array_equal(kept, np.where(offset + p - f >= 0, X, -1))


def test_logical_and_takes_truth_values_and_not_bits():
    assert_array_equal(result_of(nisa.tensor_tensor, ints([1, 1, 0]), ints([2, 0, 4]), nl.logical_and), [[1, 0, 0]])


@pytest.mark.parametrize("count", [0, 3])
def test_a_while_loop_stops_once_its_register_is_zero(count):
    def body(left):
        trips, register = nl.zeros((1, 1), nl.int32), nisa.register_alloc()
        nisa.register_load(register, left)
        while register:
            nisa.tensor_scalar(trips, trips, nl.add, 1)
            nisa.tensor_scalar(left, left, nl.subtract, 1)
            nisa.register_load(register, left)
        return trips

    assert run(body, ints([count])) == count


def test_a_gathering_transpose_leaves_skipped_rows_as_they_were():
    def body(table, rows):
        tile = nl.full((8, 16), -1.0, nl.float16)
        nisa.dma_transpose(tile, table.vector_select(0, nl.load(rows)), oob_mode=nisa.oob_mode.skip)
        return tile

    rows = np.arange(16, dtype=np.uint32)[:, None] % 6
    result = run(body, X.astype(np.float16), rows, loads=False)
    assert_array_equal(result.T, np.where(rows < 4, X[rows[:, 0] % 4], -1))


@pytest.mark.parametrize(
    "dtype, expected",
    [
        (nl.int8, [0, 2, 2, -2, 3, 127, -128]),
        (nl.uint8, [0, 2, 2, 0, 3, 255, 0]),
        (nl.int32, [0, 2, 2, -2, 3, 2**31 - 1, -(2**31)]),
    ],
)
def test_a_float_becomes_the_nearest_integer_in_range(dtype, expected):
    assert_array_equal(
        result_of(nisa.tensor_copy, floats([0.5, 1.5, 2.5, -1.5, 2.7, 1e10, -1e10]), dtype=dtype), [expected]
    )


def test_match_replace_gives_the_earliest_repeat_the_highest_slot():
    def body(data, vals):
        places = empty(1, 8, dtype=nl.uint32)
        nisa.nc_match_replace8(data, data, vals, 0.0, places)
        return data, places

    data, places = run(body, floats([5, 9, 5, 1, 2, 3, 4, 5, 5]), floats([9, 5, 5, 5, 4, 3, 2, 1]))
    assert_array_equal(places, [[1, 7, 2, 0, 6, 5, 4, 3]])
    assert_array_equal(data, [[0] * 8 + [5]])


@pytest.mark.parametrize("dtype, miss", [(nl.uint16, 0xFFFF), (nl.uint32, 0xFFFFFFFF)])
def test_find_index_sets_every_bit_for_a_miss(dtype, miss):
    result = result_of(nisa.nc_find_index8, X[:1], X[:1] + 6, dtype=dtype)
    assert_array_equal(result, [[6, 7] + [miss] * 6])


def test_find_index_gives_repeats_successive_positions():
    result = result_of(
        nisa.nc_find_index8, floats([1, 7, 1, 7, 7, 1, 1, 1]), floats([7] * 3 + [1] * 5), dtype=nl.uint32
    )
    assert_array_equal(result, [[1, 3, 4, 0, 2, 5, 6, 7]])


def test_a_reduction_survives_inside_its_own_destination():
    result = result_of(lambda dst, x: nisa.activation_reduce(dst, nl.copy, x, nl.add, dst[:, 0]), X)
    assert_array_equal(result, np.column_stack([X.sum(1), X[:, 1:]]))


def test_a_predicated_op_needs_only_equal_element_counts():
    flags = (X % 3 == 0).astype(np.uint8)
    copied = result_of(nisa.tensor_copy_predicated, X.reshape(4, 4, 2), flags.reshape(4, 2, 4), like=-X)
    selected = result_of(nisa.select_reduce, flags.reshape(4, 2, 4), X.reshape(4, 4, 2), -1.0, like=X)
    assert_array_equal(copied, np.where(flags, X, -X))
    assert_array_equal(selected, np.where(flags, X, -1))


def test_a_select_takes_a_python_float_whatever_its_type():
    x, low, high = X[:1].astype(np.float16), floats([2]), floats([4])
    ranged = result_of(nisa.range_select, x, nl.greater_equal, nl.less, low, high, on_false_value=FLOAT32_MIN)
    assert_array_equal(ranged, [[-np.inf] * 2 + [2, 3] + [-np.inf] * 4])
    assert_array_equal(result_of(nisa.affine_select, [[1, 8]], 0, x, 0.5, offset=-1), [[0.5, 1] + [0.5] * 6])


@pytest.mark.parametrize(
    "op, expected", [(nl.bitwise_and, 0x40000001), (nl.bitwise_or, 0x4000000F), (nl.bitwise_xor, 0x4000000D)]
)
def test_partitions_reduce_bit_for_bit(op, expected):
    data = ints([0x40000003], [0x40000007], [0x40000009])
    assert result_of(nisa.tensor_partition_reduce, op, data, like=ints([0])) == expected
