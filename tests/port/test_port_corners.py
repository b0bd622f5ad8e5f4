"""Kernels at the edge of what a porting pass may assume."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from porting_support import returning, run_ported, stepwise, values

import nki_roundtrip as rt
from nki_roundtrip.api import port

P, F = np.mgrid[0:8, 0:8]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("nisa.dma_transpose(t, mask=(p + f) % 2 == i)", lambda x: np.where((P + F) % 2 == 1, x.T, x)),
        (
            "nl.gather_flattened(t, nisa.iota(7 - f + 0 * p, np.uint32), mask=(f + i) // 2 >= p)",
            lambda x: np.where((F + 1) // 2 >= P, x[:, ::-1], x),
        ),
    ],
)
def test_a_tile_that_is_rearranged_in_place_by_steps_is_read_first(call, expected):
    kernel = returning(f"""
        p, f = nl.mgrid[0:8, 0:8]
        for i in nl.sequential_range(2):
            t = nl.load(x)
            t[...] = {call}
            nl.store(out, t)
    """)
    x = values(8, 8)
    assert_array_equal(run_ported(kernel, x)[0], expected(x))


def test_integers_in_psum_are_still_added_in_float32():
    body = """
        p, f = nl.mgrid[0:8, 0:8]
        total, tile = nl.zeros((8, 8), np.int32, buffer=nl.psum), nl.load(x)
        total[...] = nisa.tensor_tensor(tile, tile, np.add, mask=p >= f)
        nl.store(out, nisa.tensor_copy(total))
    """
    x = np.full((8, 8), 2**24 + 1, np.int32)
    assert_array_equal(run_ported(returning(body, dtype="np.int32"), x)[0], 2**25 * (P >= F))


def test_a_returned_tile_keeps_its_zeros():
    kernel = returning("""
        out, tile = nl.zeros((8, 8), np.float32, buffer=nl.psum), nl.load(x)
        out[:, 0:4] += nisa.nc_matmul(tile, tile[:, 0:4])
    """)
    x = values(8, 8)
    assert_array_equal(run_ported(kernel, x)[0], x.T @ x * (F < 4))


def test_a_returned_transpose_keeps_its_type():
    x = values(8, 8, dtype=np.float16)
    result, _ = run_ported(returning("out = nisa.nc_transpose(nl.load(x), dtype=np.float32)"), x)
    assert_array_equal(result, x.T.astype(np.float32), strict=True)


@pytest.mark.parametrize(
    ("call", "expected"), [("nisa.nc_matmul(tile, tile)", lambda x: x.T @ x), ("nisa.nc_transpose(tile)", np.transpose)]
)
def test_the_tensor_engine_writes_to_partitions_that_are_not_aligned(call, expected):
    body = f"""
        total, tile = nl.zeros((44, 40), np.float32, buffer=nl.psum), nl.load(x)
        total[3:43, :] = {call}
        nl.store(out, nl.copy(total))
    """
    x = values(40, 40)
    assert_array_equal(run_ported(returning(body, "(44, 40)"), x)[0], np.pad(expected(x), [(3, 1), (0, 0)]))


@pytest.mark.parametrize(("inside", "after"), [("pass", "meet([])"), ("meet([])", "pass")])
def test_each_program_keeps_the_tile_that_it_made_in_a_region(inside, after):
    kernel = returning(f"""
        from neuronxcc.nki.compiler import no_reorder
        meet = nl.iterators.sync_program
        with no_reorder():
            {inside}
            tile = nl.load(x[nl.program_id(0)])
        {after}
        nl.store(out[nl.program_id(0)], tile)
    """)
    x = values(2, 4, 4)
    assert_array_equal(run_ported(kernel[2], x)[0], x)


def test_a_scatter_that_adds_skips_by_the_indices_of_its_source_too():
    body = """
        rows, f = nl.load(at), nl.arange(4)[None, :]
        nl.store(out, nl.ones((3, 4), np.float32))
        nisa.dma_copy(dst=out[rows[:, 0:1], f], src=x[rows[:, 1:2], f], dst_rmw_op=np.add, oob_mode=nisa.oob_mode.skip)
    """
    x, at = values(3, 4), np.int32([[0, 2], [1, 9], [9, 1]])
    assert_array_equal(run_ported(returning(body, parameters="x, at"), x, at)[0], 1 + x[2] * [[1], [0], [0]])


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("nl.iterators.sync_program([]); nisa.activation(nl.exp, tile, reduce_res=total)", "over a barrier"),
        ("nisa.activation(nl.exp, tile, reduce_res=total, mask=nl.arange(64)[:, None] >= 32)", "activation: the mask"),
        ("nl.store(nl.shared_constant(np.ones((64, 4), np.float32)), tile)", "is written"),
        ("for i in nl.sequential_range(-2, nt.scalar(count)): nl.store(out[i + 2], tile[0])", "below zero"),
    ],
)
def test_what_would_change_its_meaning_is_refused(statement, cause):
    kernel = returning(f"""
        tile, total, count = nl.load(x), nl.zeros((64, 1), np.float32), nl.ones((1, 1), np.int32)
        nisa.activation(nl.exp, tile, reduce_op=np.add, reduce_cmd=nisa.reduce_cmd.reset_reduce)
        {statement}
        nl.store(out, tile)
    """)
    function = rt.trace(kernel[2], values(64, 4))
    with pytest.raises(rt.KernelError, match=cause) as refusal:
        port(function, "nki")
    assert (refusal.value.code, refusal.value.location[1]) == ("cannot-port", 5)


@nki.jit
def one_core_waits_for_itself(x):
    out, core = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm), nl.program_id(0)
    nisa.dma_copy(out[core], x[core])
    if core == 0:
        nisa.core_barrier(out, (0,))
    return out


def test_a_barrier_of_one_core_waits_for_no_other_in_beta1():
    x = values(2, 4, 4)
    assert_array_equal(stepwise(port(rt.trace(one_core_waits_for_itself[2], x), "beta1"), [x]), x)


@nki.jit
def columns_from(x, at):
    tile, offsets = nl.zeros((4, 2), x.dtype), nl.load(at)
    nisa.dma_copy(tile, x.ap([[8, 4], [1, 2]], vector_offset=offsets, indirect_dim=1), oob_mode=nisa.oob_mode.skip)
    return tile


def test_skipping_along_an_inner_axis_is_refused_for_beta1():
    function = rt.trace(columns_from, values(4, 8), np.zeros((4, 1), np.int32))
    with pytest.raises(rt.KernelError, match="inner axis"):
        port(function, "beta1")


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        ("x[2:][offsets, f]", [1, 4, None]),
        ("x[offsets + nl.arange(3)[:, None], f]", [None, 3, None]),
        ("x[offsets[0, 0] + nl.arange(3)[:, None], f]", [None, 0, 1]),
    ],
)
def test_a_negative_index_is_skipped_only_if_its_row_is_outside(rows, wanted):
    body = f"""
        offsets, f, tile = nl.load(at), nl.arange(4)[None, :], nl.zeros((3, 4), np.float32)
        nisa.dma_copy(dst=tile, src={rows}, oob_mode=nisa.oob_mode.skip)
        nl.store(out, tile)
    """
    kernel, x, at = returning(body, "(3, 4)", parameters="x, at"), values(5, 4), np.int32([[-1], [2], [9]])
    expected = [np.zeros(4) if row is None else x[row] for row in wanted]
    assert_array_equal(kernel(x, at), expected)
    assert_array_equal(run_ported(kernel, x, at)[0], expected)


@nki.jit
def later_rows(x, at):
    tile, offsets = nl.zeros((2, 8), x.dtype), nl.load(at)
    nisa.dma_copy(tile, x.ap([[8, 2], [1, 8]], offset=8, vector_offset=offsets), oob_mode=nisa.oob_mode.skip)
    return tile


def test_skipping_negative_indices_behind_an_offset_is_refused_for_beta1():
    x = values(4, 8)
    with pytest.raises(rt.KernelError, match="negative index"):
        port(rt.trace(later_rows, x, np.zeros((2, 1), np.int32)), "beta1")
    at = np.uint32([[2], [3]])
    assert_array_equal(stepwise(port(rt.trace(later_rows, x, at), "beta1"), [x, at]), [x[3], np.zeros(8)])


@pytest.mark.parametrize("op", ["logical_and", "logical_or"])
def test_a_logical_reduction_over_one_iteration_gives_truth_values(op):
    body = f"""
        total = nl.ndarray(x.shape, np.float32)
        for i in nl.affine_range(1):
            total[...] = nl.loop_reduce(nl.load(x), np.{op}, [i])
        nl.store(out, total)
    """
    x = np.float32([[0, 3], [-2, 0]])
    assert_array_equal(returning(body)(x), x != 0)
    assert_array_equal(run_ported(returning(body), x)[0], x != 0)


def test_an_unused_parameter_of_a_newer_type_is_refused_for_beta1():
    kernel = nki.jit(lambda x, scales: nl.load(x))
    with pytest.raises(rt.KernelError, match="no float8_e8m0fnu, the type of `scales`"):
        port(rt.trace(kernel, values(2, 2), rt.spec((2, 2), "float8_e8m0fnu")), "beta1")
