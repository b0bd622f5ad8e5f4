"""Kernels at the edge of what a shortcut may assume."""

import random
import threading
import tracemalloc

import ml_dtypes
import neuronxcc.nki as beta1
import neuronxcc.nki.isa as isa1
import neuronxcc.nki.language as nl1
import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest

import nki_roundtrip as rt
from nki_roundtrip import launch
from penguin_ir import KernelError
from penguin_ir.analysis.uses import Use
from penguin_ir.passes import recompute
from simulator.fast import batching, threads
from simulator.step import Step


def small_integers(*shape):
    return np.random.default_rng(0).integers(-4, 5, shape).astype(np.float32)


@beta1.jit
def columns_times_one_matrix(a, b):
    out = nl1.ndarray((1, 512), a.dtype, buffer=nl1.shared_hbm)
    total, moving = nl1.zeros((1, 512), a.dtype, buffer=nl1.psum), nl1.load(b)
    for k in nl1.affine_range(a.shape[1]):
        total += isa1.nc_matmul(nl1.load(a[:, nl1.ds(k, 1)]), moving)
    nl1.store(out, nl1.copy(total))
    return out


def test_an_operand_that_an_accumulation_repeats_is_not_copied_for_every_iteration():
    a, b = small_integers(128, 500), small_integers(128, 512)
    tracemalloc.start()
    result = columns_times_one_matrix(a, b)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(result[0], a.sum(axis=1) @ b)
    assert peak < 100 * b.nbytes


@nki.jit
def patchwork(x, count):
    out, tile = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm), nl.ndarray(x.shape, x.dtype)
    for width in random.Random(0).sample(range(1, count + 1), count):
        nisa.dma_copy(tile[:, :width], x[:, :width])
    nisa.dma_copy(out, tile)
    return out


@pytest.mark.parametrize("precise_fp", [True, False])
def test_many_writes_to_one_tensor_are_not_compared_with_each_other(precise_fp, monkeypatch):
    x, looks = small_integers(2, 300).astype(ml_dtypes.bfloat16), []
    function = rt.trace(patchwork, x, 300)
    monkeypatch.setattr(Use, "access", property(lambda use: looks.append(use) or use[1]))
    np.testing.assert_array_equal(launch.simulate(function, [x], precise_fp=precise_fp), x)
    assert len(looks) < 20 * 300


@beta1.jit
def diagonal_of_blocks(x):
    out, blocks = nl1.ndarray((4, 4), x.dtype, buffer=nl1.shared_hbm), nl1.ndarray((4, nl1.par_dim(4), 4), x.dtype)
    for i in nl1.affine_range(4):
        blocks[i] = isa1.tensor_tensor_scan(nl1.load(x[i]), nl1.load(x[i]), 0, np.add, np.add)
    p, f = nl1.mgrid[:4, :4]
    nl1.store(out, blocks[f, p, f])
    return out


def test_a_tile_that_spans_blocks_is_not_computed_again_as_if_it_were_one(monkeypatch):
    monkeypatch.setattr(recompute, "_HUGE", 0)
    x = small_integers(4, 4, 4)
    np.testing.assert_array_equal(diagonal_of_blocks(x), np.einsum("fpf->pf", 2 * x.cumsum(axis=2)))


@beta1.jit
def rounded_through_hbm(x, scratch):
    out = nl1.ndarray(x.shape, x.dtype, buffer=nl1.shared_hbm)
    blocks = nl1.ndarray((2, nl1.par_dim(4), 4), x.dtype)
    for i in nl1.affine_range(2):
        nl1.store(scratch[i], nl1.load(x[i]))
        blocks[i] = nl1.load(scratch[i], dtype=x.dtype)
    for i in nl1.affine_range(2):
        nl1.store(out[i], blocks[i])
    return out, scratch


def test_what_passed_through_an_argument_keeps_that_ones_rounding(monkeypatch):
    monkeypatch.setattr(recompute, "_HUGE", 0)
    x, scratch = small_integers(2, 4, 4) / 3, np.zeros((2, 4, 4), ml_dtypes.bfloat16)
    out, _ = launch.simulate(rt.trace(rounded_through_hbm, x, scratch), [x, scratch], precise_fp=False)
    np.testing.assert_array_equal(out, x.astype(scratch.dtype).astype(x.dtype))


@beta1.jit
def long_iterations(x):
    for i in nl1.affine_range(2):
        tile = nl1.load(x[i])
        for _ in nl1.sequential_range(100_000):
            tile[...] = nl1.tanh(tile)
        nl1.store(x[i], tile)
    return x


def test_ctrl_c_stops_a_helper_in_the_middle_of_an_iteration(monkeypatch):
    for name in "_IN_CACHE", "_THREADED_LOOP", "_THREADED_CALL":
        monkeypatch.setattr(batching, name, 0)
    monkeypatch.setattr(threads.Threads, "count", 2)
    run, has_begun, steps = Step.run, threading.Event(), []

    def interrupted(step, program):
        if not program.is_helper:
            assert has_begun.wait(60)
            raise KeyboardInterrupt
        has_begun.set()
        steps.append(step)
        run(step, program)

    monkeypatch.setattr(Step, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        long_iterations(small_integers(2, 16, 64))
    assert len(steps) < 100_000


@beta1.jit
def transposed_through(x, matrices):
    out = nl1.ndarray(x.shape, x.dtype, buffer=nl1.shared_hbm)
    for i in nl1.affine_range(2):
        nl1.store(out[i], nl1.copy(isa1.nc_matmul(nl1.load(x[i]), nl1.load(matrices[i]), is_transpose=True)))
    return out


def test_each_iteration_of_a_batch_is_a_transpose_or_a_product_by_its_own_matrix():
    x, identity = small_integers(2, 4, 4), np.identity(4, np.float32)
    x[0, 1, 2] = np.nan
    np.testing.assert_array_equal(
        transposed_through(x, np.stack([identity, identity[::-1]])), [x[0].T, x[1].T[:, ::-1]]
    )


@pytest.mark.parametrize(
    ("call", "good", "bad", "message"),
    [
        (lambda t, v: nisa.dma_copy(t, t, dge_mode=v), nisa.dge_mode(1), nisa.oob_mode(1), "dge_mode is"),
        (lambda t, v: nisa.nc_stream_shuffle(t, t, v), [0] * 32, [40] * 32, "shuffle_mask is"),
    ],
)
def test_a_bad_call_is_refused_after_a_good_one_like_it(call, good, bad, message):
    @nki.jit
    def kernel(x):
        tile = nl.ndarray(x.shape, x.dtype)
        call(tile, good)
        call(tile, bad)

    with pytest.raises(KernelError, match=message):
        rt.trace(kernel, small_integers(32, 32))


@beta1.jit
def blocks_of_a_constant(x):
    out, blocks = nl1.ndarray(x.shape, x.dtype, buffer=nl1.shared_hbm), nl1.ndarray((2, nl1.par_dim(4), 4), x.dtype)
    for i in nl1.affine_range(2):
        table = nl1.shared_constant(small_integers(2, 4, 4))
        blocks[i] = nl1.load(table[i])
    nl1.store(out, blocks[0] + blocks[1])
    return out


def test_a_tile_outlives_the_constant_that_it_was_loaded_from():
    np.testing.assert_array_equal(blocks_of_a_constant(small_integers(4, 4)), small_integers(2, 4, 4).sum(axis=0))


@beta1.jit
def doubled_through_psum(x):
    out, held = nl1.ndarray(x.shape, x.dtype, buffer=nl1.shared_hbm), nl1.ndarray(x.shape, x.dtype, buffer=nl1.psum)
    held[...] = isa1.tensor_copy(nl1.load(x))
    nl1.store(out, isa1.tensor_tensor(held, nl1.load(x), np.add))
    return out


def test_integers_that_passed_through_psum_are_still_added_in_float32():
    np.testing.assert_array_equal(doubled_through_psum(np.int32([[2**24 + 1, 5]])), [[2**25, 10]])
