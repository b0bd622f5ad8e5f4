"""Registers, the loops that run on the device, placed tensors and objects as arguments."""

from dataclasses import dataclass

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest

import nki_roundtrip as rt

X = np.arange(1, 49, dtype=np.float32).reshape(6, 2, 4)


def run(function, *arguments):
    rt.check(nki.jit(function), *arguments)
    return nki.simulate(function)(*arguments)


def stored(tile):
    out = nl.ndarray(tile.shape, tile.dtype, nl.shared_hbm)
    nl.store(out, tile)
    return out


def number(value):
    return np.array([[value]], np.int32)


def register_of(tensor):
    register = nisa.register_alloc()
    nisa.register_load(register, tensor)
    return register


def with_fori_loop(start, stop, step, body):
    nl.fori_loop(start, stop, body, step=step)


def with_dynamic_range(start, stop, step, body):
    for i in nl.dynamic_range(start, stop, step):
        body(i)


def with_while_loop(count, body):
    def step(register):
        body()
        nisa.register_load(register, count)
        return register

    nl.while_loop(register_of(count), step)


def with_while(count, body):
    register = register_of(count)
    while register:
        body()
        nisa.register_load(register, count)


def test_a_register_carries_a_value():
    def kernel(x):
        loaded, moved, tile = register_of(x), nisa.register_alloc(), nl.zeros((1, 3), nl.int32)
        nisa.register_move(moved, loaded)
        nisa.register_move(loaded, -5)
        for at, register in enumerate((moved, loaded, nisa.register_alloc(7))):
            nisa.register_store(tile[:, at], register)
        return stored(tile)

    assert run(kernel, number(2**24 + 1)).tolist() == [[2**24 + 1, -5, 7]]


@pytest.mark.parametrize("loop", [with_fori_loop, with_dynamic_range])
@pytest.mark.parametrize("start, stop, step", [(0, 6, 1), (1, 6, 2), (3, 3, 1), (4, 2, 1)])
def test_a_counted_loop_runs_as_range_does(loop, start, stop, step):
    def kernel(x, lower, upper):
        total = nl.zeros((2, 4), nl.float32)
        bounds = register_of(nl.load(lower)), register_of(nl.load(upper))
        loop(*bounds, step, lambda i: nisa.tensor_tensor(total, total, nl.load(x[i]), nl.add))
        return stored(total)

    np.testing.assert_array_equal(run(kernel, X, number(start), number(stop)), X[start:stop:step].sum(0))


@pytest.mark.parametrize("loop", [with_while_loop, with_while])
@pytest.mark.parametrize("times", [0, 1, 4])
def test_a_while_loop_tests_before_each_pass(loop, times):
    def kernel(x, counts):
        tile, count = nl.load(x), nl.load(counts)

        def body():
            nisa.tensor_scalar(tile, tile, nl.multiply, 2)
            nisa.tensor_scalar(count, count, nl.subtract, 1)

        loop(count, body)
        return stored(tile)

    np.testing.assert_array_equal(run(kernel, X, number(times)), X * 2**times)


def test_device_loops_nest_with_each_other_and_with_pythons():
    def kernel(x):
        total = nl.zeros((1, 4), nl.float32)
        for row in range(2):
            for i in nl.dynamic_range(6):
                for _ in nl.dynamic_range(i):
                    for weight in range(1, 4):
                        total[...] = nl.add(total, nl.multiply(nl.load(x[i, row : row + 1]), weight))
        return stored(total)

    np.testing.assert_array_equal(run(kernel, X)[0], 6 * np.einsum("i,irf->f", np.arange(6), X))


def test_a_tile_of_a_device_loop_does_not_outlive_it():
    def kernel(x):
        for i in nl.dynamic_range(2):
            tile = nl.load(x[i])
        return stored(tile)

    with pytest.raises(rt.KernelError, match="`tile` is used outside"):
        run(kernel, X)


def test_python_cannot_branch_on_a_register():
    def kernel(x):
        if nisa.register_alloc(1):
            nl.load(x)

    with pytest.raises(rt.KernelError, match="not known until the kernel runs"):
        run(kernel, X)


def test_addresses_are_kept_through_a_recovered_loop():
    def kernel(x):
        out = nl.ndarray(x.shape, x.dtype, nl.shared_hbm)
        for i in range(6):
            tile = nl.ndarray((2, 4), x.dtype, address=(32, 64 + i % 2 * 16))
            nisa.dma_copy(tile, x[i])
            nisa.dma_copy(out[5 - i], tile)
        return out

    np.testing.assert_array_equal(run(kernel, X), X[::-1])
    assert "address=(32, " in rt.to_source(rt.trace(nki.jit(kernel), X))


def test_hbm_takes_no_address():
    with pytest.raises(rt.KernelError, match="address"):
        run(lambda x: nl.ndarray((2, 2), x.dtype, nl.shared_hbm, address=(0, 0)), X)


@dataclass
class Scaling(nl.NKIObject):
    factor: float
    bias: object = None

    def apply(self, tile):
        scaled = nl.multiply(tile, self.factor)
        return scaled if self.bias is None else nl.add(scaled, nl.load(self.bias))


@pytest.mark.parametrize("bias", [None, X[::-1].copy()])
def test_an_object_carries_constants_and_tensors(bias):
    def kernel(x, scaling):
        return stored(scaling.apply(nl.load(x)))

    np.testing.assert_array_equal(run(kernel, X, Scaling(3.0, bias)), 3 * X + (0 if bias is None else bias))


def test_each_core_knows_its_place():
    @nki.jit
    def kernel():
        out = nl.ndarray((2, 1), nl.int32, nl.shared_hbm)
        place = 100 * nl.program_ndim() + 10 * nl.num_programs() + nl.program_id(0)
        with nl.no_reorder():
            nl.store(out[nl.ds(nl.program_id(0), 1)], nl.full((1, 1), place, nl.int32))
        return out

    rt.check(kernel[2])
    assert nki.simulate(kernel[2])().tolist() == [[120], [121]]
