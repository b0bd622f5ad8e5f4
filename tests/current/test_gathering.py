"""`dma_compute` and `nonzero_with_count`."""

import ml_dtypes
import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest

from penguin_ir import KernelError


@nki.jit
def dma_sum(srcs, op=nl.add, scales=None):
    out = nl.ndarray(srcs[0].shape, srcs[0].dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, srcs[0])
    nisa.dma_compute(out, srcs, op, scales)
    return out


@nki.jit
def add_rows(table, rows, scatters, **options):
    tile = nl.ndarray((2, 2), nl.float32)
    nisa.memset(tile, 10.0)
    picked = table.ap([[2, 2], [1, 2]], vector_offset=nl.load(rows))
    nisa.dma_compute(picked if scatters else tile, [picked, tile], nl.add, **options)
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, tile)
    return table if scatters else out


def with_rows(rows, scatters, **options):
    table = np.arange(6, dtype=np.float32).reshape(3, 2)
    return add_rows(table, np.array(rows, np.int32)[:, None], scatters, **options).tolist()


@nki.jit
def nonzero(x, extra=1, **options):
    found = nl.ndarray((x.shape[0], x.shape[1] + extra), nl.int32)
    nisa.memset(found, 77)
    nisa.nonzero_with_count(found, nl.load(x), **options)
    out = nl.ndarray(found.shape, found.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, found)
    return out


def filled(*values, dtype=np.float32):
    return [np.full((2, 4), value, dtype) for value in values]


def test_dma_compute_rounds_only_the_final_sum():
    # In bfloat16, 256 + 1 is 256.
    assert (dma_sum(filled(256, 1, 1, dtype=ml_dtypes.bfloat16)) == 258).all()


def test_dma_compute_multiplies_by_its_scales_and_overwrites_dst():
    assert (dma_sum(filled(3, 5), scales=[2.0, -1.0]) == 1).all()


def test_dma_compute_needs_only_equal_element_counts():
    a, b = np.arange(8, dtype=np.float32).reshape(2, 4), np.arange(8, dtype=np.int32)
    np.testing.assert_array_equal(dma_sum([a, b]), 2 * a)


def test_dma_compute_gathers_and_scatters():
    assert with_rows([2, 0], scatters=False) == [[14, 15], [10, 11]]
    assert with_rows([2, 0], scatters=True) == [[10, 11], [2, 3], [14, 15]]


def test_dma_compute_leaves_dst_alone_where_it_skips():
    assert with_rows([3, 1], scatters=False, oob_mode=nisa.oob_mode.skip) == [[10, 10], [12, 13]]
    assert with_rows([-1, 1], scatters=True, oob_mode=nisa.oob_mode.skip) == [[0, 1], [12, 13], [4, 5]]


@pytest.mark.parametrize(
    ("launch", "message"),
    [
        (lambda: dma_sum(filled(1, 2), op=nl.multiply), "cannot be multiply"),
        (lambda: dma_sum(filled(*range(17))), "17 srcs"),
        (lambda: dma_sum(filled(1, 2), scales=[1.0]), "1 scales for 2"),
        (lambda: dma_sum([*filled(1), np.ones(3, np.float32)]), "does not fit"),
        (lambda: with_rows([3, 1], scatters=False), "out-of-bound"),
        (lambda: with_rows([1, 1], scatters=True, unique_indices=False), "unique_indices"),
        (lambda: nonzero(np.ones((1, 8), np.int32), extra=0), r"shape \(1, 9\)"),
        (lambda: nonzero(np.ones((1, 8), np.float16)), "float32 or int32"),
    ],
)
def test_what_the_pages_rule_out_is_refused(launch, message):
    with pytest.raises(KernelError, match=message):
        launch()


def test_nonzero_gives_offset_positions_then_padding_then_the_count():
    x = np.array([[0, -0.0, 0.5, 0, np.nan, -3]], np.float32)
    assert nonzero(x, index_offset=2**30).tolist() == [[2**30 + 2, 2**30 + 4, 2**30 + 5, -1, -1, -1, 3]]


def test_nonzero_touches_only_every_16th_partition():
    x = np.ones((33, 3), np.int32)
    x[16] = 0
    expected = np.full((33, 4), 77)
    expected[::16] = [0, 1, 2, 3], [9, 9, 9, 0], [0, 1, 2, 3]
    np.testing.assert_array_equal(nonzero(x, padding_val=9), expected)


def test_nonzero_needs_trn2(monkeypatch):
    monkeypatch.setenv("NEURON_PLATFORM_TARGET_OVERRIDE", "trn1")
    with pytest.raises(KernelError, match="needs trn2"):
        nonzero(np.ones((1, 8), np.int32))
