"""Microscaling, with values worked out from the rules on AWS's pages."""

import ml_dtypes
import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest
from click.testing import CliRunner
from isa_harness import empty, run, stored

import nki_roundtrip as rt
from nki_roundtrip.cli import main
from nki_roundtrip.launch import simulate
from penguin_ir import KernelError, dtypes
from simulator.packed import pack, unpack

PACKED = [dtypes.float8_e4m3fn_x4, dtypes.float8_e5m2_x4, dtypes.float4_e2m1fn_x4]
UNTOUCHED = 200


@nki.jit
def quantize_kernel(x, dtype, first=0, scale_rows=None):
    data = nl.ndarray((x.shape[0], x.shape[1] // 4), dtype)
    scales = nl.ndarray((scale_rows or x.shape[0], data.shape[1]), nl.uint8)
    nisa.memset(scales, UNTOUCHED)
    nisa.quantize_mx(data, nl.load(x), scales[first:])
    return stored(data.view(nl.uint8)), stored(scales)


def quantize(x, dtype=nl.float8_e4m3fn_x4, version=(0, 7), source=ml_dtypes.bfloat16, **options):
    x = x.astype(source)
    data, scales = simulate(rt.trace(quantize_kernel, x, dtype, **options), [x], nki_version=version)
    return data.view(dtypes.as_dtype(dtype).lane).astype("f8"), scales


@nki.jit
def matmul_kernel(a, a_scale, b, b_scale, dtype, accumulates=(None,), result=nl.float32):
    product = nl.ndarray((a.shape[1], b.shape[1]), result, buffer=nl.psum)
    operands = nl.load(a).view(dtype), nl.load(b).view(dtype), nl.load(a_scale), nl.load(b_scale)
    for accumulate in accumulates:
        nisa.nc_matmul_mx(product, *operands, accumulate=accumulate)
    tile = nl.ndarray(product.shape, nl.float32)
    nisa.tensor_copy(tile, product)
    return stored(tile)


def ones(partitions, free):
    """Data and scales whose every value is 1."""
    return np.full((partitions, free), 0x38383838, np.uint32), np.full((partitions, free), 127, np.uint8)


def test_the_first_of_four_values_is_in_the_lowest_bits():
    values = np.array([[1, -2, 0.5, 6]], np.float32)
    for dtype, word in zip(PACKED, (0x4C30C038, 0x4638C03C, 0x71C2), strict=True):
        assert pack(values, dtype).tolist() == [[word]]
        assert unpack(np.array([[word]], dtype.storage), dtype).tolist() == values.tolist()


@pytest.mark.parametrize("dtype", PACKED, ids=str)
def test_packing_rounds_as_ml_dtypes_does_at_every_tie_and_beside_it(dtype):
    bits = (np.arange(1 << 16, dtype=np.uint32)[:, None] << 16) + np.array([0, 1, 0x8000, 0xFFFF], np.uint32)
    values = bits.view(np.float32)[:0x7F00]
    np.testing.assert_array_equal(unpack(pack(values, dtype), dtype), values.astype(dtype.lane).astype(np.float32))


@pytest.mark.parametrize(
    ("dtype", "version", "byte", "largest"),
    [
        # The largest value is 1.96875 * 2**2. The scale is 2**(2 - 7) or 2**(2 - 14), and it rounds up to 2**3.
        (nl.float8_e4m3fn_x4, (0, 5), 122, 256),
        (nl.float8_e5m2_x4, (0, 7), 115, 32768),
        # With half that scale it saturates.
        (nl.float8_e4m3fn_x4, (0, 4), 121, 448),
        (nl.float8_e5m2_x4, (0, 3), 114, 57344),
    ],
)
def test_the_scale_is_doubled_from_release_0_5(dtype, version, byte, largest):
    x = np.ones((32, 4))
    x[5, 2] = -7.875
    data, scales = quantize(x, dtype, version)
    assert (scales[0, 0], data[5, 2], data[0, 0]) == (byte, -largest, 2.0 ** (127 - byte))


def test_a_block_is_8_partitions_by_4_values_and_its_scale_stays_in_its_quadrant():
    exponents = np.arange(32).reshape(16, 2) - 16
    data, scales = quantize(np.kron(2.0**exponents, np.ones((8, 4))))
    expected = np.full((4, 32, 2), UNTOUCHED)
    expected[:, :4] = exponents.reshape(4, 4, 2) - 7 + 127
    np.testing.assert_array_equal(scales, expected.reshape(128, 2))
    assert (data == 128).all()


@pytest.mark.parametrize("value", [0, 2.0**-125])
def test_a_zero_or_tiny_block_has_the_smallest_scale(value):
    data, scales = quantize(np.full((32, 4), value), scale_rows=4)
    assert (scales == 0).all()
    assert (data == value * 2.0**127).all()


def test_a_float16_subnormal_is_scaled_by_its_value():
    data, scales = quantize(np.full((32, 4), 2.0**-20), source=np.float16, scale_rows=4)
    assert (scales == 127 - 20 - 7).all()
    assert (data == 128).all()


def test_a_sliced_scale_tile_is_written_only_in_the_slice():
    _, scales = quantize(np.ones((64, 4)), first=12)
    assert np.flatnonzero(scales != UNTOUCHED).tolist() == [12, 13, 14, 15, 44, 45, 46, 47]


@pytest.mark.parametrize("dtype", PACKED, ids=str)
@pytest.mark.parametrize("scale_type", [np.uint8, ml_dtypes.float8_e8m0fnu])
def test_matmul_contracts_partitions_and_lanes_under_each_blocks_scale(dtype, scale_type):
    random, operands, values = np.random.default_rng(0), [], []
    for free in (6, 5):
        lanes, exponents = random.integers(-4, 5, (96, free, 4)), random.integers(-2, 3, (3, 4, free))
        scales = np.full((3, 32, free), 255, np.uint8)  # NaN, wherever no scale belongs.
        scales[:, :4] = exponents + 127
        operands += [pack(lanes.reshape(96, -1), dtype), scales.reshape(96, free).view(scale_type)]
        values.append(lanes * 2.0 ** exponents.reshape(12, free, 1).repeat(8, axis=0))
    arguments = *operands, getattr(nl, dtype.name)
    np.testing.assert_array_equal(matmul_kernel(*arguments), np.einsum("pml,pnl->mn", *values))
    rt.check(matmul_kernel, *arguments)


@pytest.mark.parametrize(
    ("accumulates", "count"), [((None,) * 3, 3), ((False, True, True, True), 4), ((None, None, False), 1)]
)
def test_matmul_accumulates_unless_told_to_overwrite(accumulates, count):
    arguments = *ones(32, 2), *ones(32, 3), nl.float8_e4m3fn_x4, accumulates
    assert (matmul_kernel(*arguments) == 128 * count).all()
    rt.check(matmul_kernel, *arguments)


def test_only_a_bfloat16_result_may_be_longer_than_4096():
    arguments = *ones(32, 2), *ones(32, 4100), nl.float8_e4m3fn_x4
    assert (matmul_kernel(*arguments, result=nl.bfloat16) == 128).all()
    with pytest.raises(KernelError, match="at most 4096"):
        matmul_kernel(*arguments)


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((24, 4), {}, "whole quadrants"),
        ((32, 6), {}, "must have 4"),
        ((64, 4), {"scale_rows": 8}, "at least 36 partitions"),
        ((32, 4), {"source": np.float32}, "bfloat16 or float16"),
        ((32, 4), {"dtype": nl.float4_e2m1fn_x4}, "float8_e4m3fn_x4 or float8_e5m2_x4"),
    ],
)
def test_quantize_refuses_what_its_page_rules_out(shape, options, message):
    with pytest.raises(KernelError, match=message):
        quantize(np.ones(shape), **options)


def test_mx_needs_trn3(monkeypatch):
    monkeypatch.setenv("NEURON_PLATFORM_TARGET_OVERRIDE", "trn2")
    with pytest.raises(KernelError, match="needs trn3"):
        quantize(np.ones((32, 4)))


def test_a_gather_of_packed_rows_skips_bad_indices():
    @nki.jit
    def gather(table, rows):
        tile = nl.ndarray((2, 2), table.dtype)
        nisa.memset(tile, 0)
        nisa.dma_copy(tile, table.ap([[2, 2], [1, 2]], vector_offset=nl.load(rows)), oob_mode=nisa.oob_mode.skip)
        return stored(tile)

    table = np.array([[1, 2], [0xFFFFFFFF, 0x12345679]], np.uint32).view(nl.float8_e5m2_x4)
    rows = np.array([[9], [1]], np.int32)
    assert gather(table, rows).view(np.uint32).tolist() == [[0, 0], [0xFFFFFFFF, 0x12345679]]
    rt.check(gather, table, rows)


def test_a_packed_type_is_found_by_the_type_of_an_array():
    largest = {nl.float8_e4m3fn_x4: 448, nl.float4_e2m1fn_x4: 6}
    assert [largest[np.zeros(1, dtype).dtype] for dtype in largest] == [448, 6]


def test_a_matmul_reads_scales_that_share_a_tile():
    def body(data, scales):
        product, packed = empty(2, 2, buffer=nl.psum), data.view(nl.float8_e4m3fn_x4)
        nisa.nc_matmul_mx(product, packed, packed, scales[4:], scales[8:])
        return product

    data, scales = ones(32, 2)
    scales[:4], scales[4:8], scales[8:12] = 255, 127 + 1, 127 + 2
    assert (run(body, data, scales) == 32 * 4 * 2**1 * 2**2).all()


SCALE_OF_ONE = """
import ml_dtypes, nki, numpy as np, nki.isa as nisa, nki.language as nl

@nki.jit
def kernel(x):
    scales, out = nl.ndarray((32, 1), nl.uint8), nl.ndarray((1, 1), nl.uint8, nl.shared_hbm)
    nisa.quantize_mx(nl.ndarray((32, 1), nl.float8_e4m3fn_x4), nl.load(x), scales)
    nisa.dma_copy(out, scales[0])
    return out

print(kernel(np.ones((32, 4), ml_dtypes.bfloat16)))
"""


@pytest.mark.parametrize("command", ["run", "simulate"])
@pytest.mark.parametrize(("flags", "byte"), [([], 127 - 7), (["--nki-version", "0.4"], 127 - 8)])
def test_a_flag_picks_the_release(command, flags, byte, tmp_path):
    (tmp_path / "scale.py").write_text(SCALE_OF_ONE)
    assert str(byte) in CliRunner().invoke(main, [command, *flags, str(tmp_path / "scale.py")]).stdout
