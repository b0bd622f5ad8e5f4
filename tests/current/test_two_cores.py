"""What passes between the two cores, and what is said when they do not meet."""

import inspect
from pathlib import Path

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest
from isa_harness import empty, launch
from numpy.testing import assert_array_equal

import nki_roundtrip as rt

X = np.arange(48, dtype=np.int32).reshape(2, 3, 8) + 2**24


def on_each_core(body):
    """A kernel in which each core loads its half of the argument, and stores what `body` makes of it."""

    @nki.jit
    def kernel(halves):
        core = nl.program_id(0)
        out = nl.ndarray(halves.shape, halves.dtype, buffer=nl.shared_hbm)
        nisa.dma_copy(out[core], body(core, nl.load(halves[core])))
        return out

    return kernel[2]


def swapped(core, tile, pipe=0):
    received = nl.ndarray(tile.shape, tile.dtype)
    nisa.sendrecv(tile, received, 1 - core, 1 - core, pipe)
    return received


def test_sendrecv_swaps_every_bit():
    assert_array_equal(launch(on_each_core(swapped), X), X[::-1])


def test_a_core_may_send_to_itself():
    def body(core, tile):
        nisa.sendrecv(tile[:, :4], tile[:, 4:], core, core, 0)
        return tile

    assert_array_equal(launch(on_each_core(body), X), np.tile(X[..., :4], 2))


def test_exchanges_in_place_pair_up_in_order():
    def body(core, tile):
        for column in range(8):
            nisa.sendrecv(tile[:, column:], tile[:, column:], 1 - core, 1 - core, column % 2)
        return tile

    assert_array_equal(launch(on_each_core(body), X), np.where(np.arange(8) % 2, X, X[::-1]))


def test_cores_meet_from_different_lines():
    def body(core, tile):
        return swapped(0, tile) if core == 0 else swapped(1, nl.add(tile, tile))

    assert_array_equal(launch(on_each_core(body), X), [2 * X[1], X[0]])


def test_sendrecv_compute_reduces_in_private_hbm():
    def body(core, tile):
        own, total = (empty(3, 8, buffer=nl.private_hbm) for _ in range(2))
        nisa.dma_copy(own, tile)
        nisa.sendrecv_compute(own, total, 1 - core, 1 - core, nl.add)
        return total

    x = (X - 2**24).astype(np.float32)
    assert_array_equal(launch(on_each_core(body), x), [x.sum(0)] * 2)


def test_after_a_barrier_each_core_sees_what_the_other_wrote():
    def body(core, tile):
        shared = empty(2, 3, 8, dtype=nl.int32, buffer=nl.shared_hbm)
        for _ in range(3):
            nisa.dma_copy(shared[core], tile)
            nisa.core_barrier(shared, (0, 1))
            nisa.tensor_tensor(tile, tile, nl.load(shared[1 - core]), nl.add)
            nisa.core_barrier(shared, (0, 1))
        return tile

    assert_array_equal(launch(on_each_core(body), X), [4 * X.sum(0)] * 2)


def test_a_race_ends_the_same_way_every_time():
    def body(core, tile):
        shared = empty(3, 8, dtype=nl.int32, buffer=nl.shared_hbm)
        nisa.dma_copy(shared, tile)
        nisa.core_barrier(shared, (0, 1))
        return shared

    first, *others = (launch(on_each_core(body), X) for _ in range(4))
    assert any((first == half).all() for half in X)
    assert all((other == first).all() for other in others)


def test_a_tile_stays_inside_the_device_loop_of_each_core():
    def body(core, tile):
        ones, total = nl.ones((3, 3), nl.float32), nl.zeros((3, 8), nl.float32)

        def step(_):
            product = empty(3, 8, buffer=nl.psum)
            nisa.nc_matmul(product, ones, nl.ones((3, 8), nl.float32))
            nisa.tensor_tensor(total, total, product, nl.subtract if core else nl.add)

        nl.fori_loop(0, 4, step)
        return total

    assert_array_equal(launch(on_each_core(body), X)[:, 0, 0], [4 * 3, -4 * 3])


def test_cores_stay_in_step_when_both_clear_an_output_and_then_fill_their_halves():
    def kernel(halves):
        out, core = nl.ndarray(halves.shape, halves.dtype, buffer=nl.shared_hbm), nl.program_id(0)
        nisa.dma_copy(out, nl.zeros(halves.shape, halves.dtype))
        nisa.dma_copy(out[core], halves[core])
        return out

    assert_array_equal(launch(nki.jit(kernel)[2], X), X)


def barrier_against_sendrecv(core, tile):
    if core == 0:
        nisa.core_barrier(tile, (0, 1))
    else:
        nisa.sendrecv(tile, tile, 0, 0, pipe_id=0)
    return tile


def different_pipes(core, tile):
    if core == 0:
        nisa.sendrecv(tile, tile, 1, 1, pipe_id=0)
    else:
        nisa.sendrecv(nl.copy(tile), tile, 0, 0, pipe_id=1)
    return tile


def different_partners(core, tile):
    if core == 0:
        nisa.sendrecv(tile, tile, 1, 1, pipe_id=0)
    else:
        nisa.sendrecv(nl.copy(tile), tile, 1, 0, pipe_id=0)
    return tile


def lines_that_fold_into_one(core, tile):
    if core == 0:
        nisa.sendrecv(tile, tile, 1, 1, pipe_id=0)
    else:
        nisa.sendrecv(tile, tile, 0, 0, pipe_id=1)
    return tile


@pytest.mark.parametrize(
    "body", [barrier_against_sendrecv, different_pipes, different_partners, lines_that_fold_into_one]
)
def test_a_deadlock_names_the_line_of_each_core(body):
    with pytest.raises(rt.KernelError) as caught:
        launch(on_each_core(body), X)
    assert caught.value.code == "deadlock"
    first = inspect.getsourcelines(body)[1]
    for line in (first + 2, first + 4):
        assert f"{Path(__file__).name}:{line}" in str(caught.value)


def test_cores_that_share_a_body_deadlock_on_different_pipes():
    with pytest.raises(rt.KernelError, match="core 0 waits for core 1 on pipe 0, which sends to core 0 on pipe 1"):
        launch(on_each_core(lambda core, tile: swapped(core, tile, pipe=core)), X)


def test_waiting_for_a_core_that_has_finished_is_a_deadlock():
    with pytest.raises(rt.KernelError, match="no other program will arrive"):
        launch(on_each_core(lambda core, tile: swapped(core, tile) if core else tile), X)


def test_cores_must_exchange_tiles_of_one_shape():
    def body(core, tile):
        swapped(core, tile[:, core:])
        return tile

    with pytest.raises(rt.KernelError, match="one core sends"):
        launch(on_each_core(body), X)


def test_one_core_has_nobody_to_send_to():
    with pytest.raises(rt.KernelError, match="names core 1, and the kernel is launched on 1"):
        rt.trace(nki.jit(lambda x: swapped(0, nl.load(x))), X[0])


@pytest.mark.parametrize("nests_on_core_0", [False, True])
def test_device_loops_on_both_cores(nests_on_core_0):
    def body(core, tile):
        def repeat(depth):
            def step(index):
                repeat(depth - 1) if depth else nisa.tensor_scalar(tile, tile, nl.bitwise_xor, 1)

            nl.fori_loop(0, 3, step)

        repeat(nests_on_core_0 and core == 0)
        repeat(0)
        repeat(0)
        return tile

    assert_array_equal(launch(on_each_core(body), X), X ^ 1)
    text = rt.to_source(rt.trace(on_each_core(body), X))
    assert "register_alloc" not in text
    assert ("if core ==" in text) == nests_on_core_0
