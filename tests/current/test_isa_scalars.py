"""`NkiScalar`: its arithmetic, and its uses as an offset and as a bound."""

import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest
from isa_harness import as_kernel, empty, ints, result_of, run
from numpy.testing import assert_array_equal

import nki_roundtrip as rt

X = np.arange(48, dtype=np.float32).reshape(6, 8)


def computed(function, number):
    return result_of(lambda dst, tile: nisa.scalar_store(dst, function(nisa.scalar_load(tile))), ints([number]))


@pytest.mark.parametrize(
    "function, number, expected",
    [
        (lambda s: s * 4 + 1, 10, 41),
        (lambda s: -s - -3, 10, -7),
        (lambda s: np.int32(100) // s, 7, 14),
        (lambda s: s * s, 100_000, 10**10 % 2**32),
        (lambda s: s + 1, 2**31 - 1, -(2**31)),
        (lambda s: s + 2, 2**24 + 1, 2**24 + 3),
        (lambda s: nisa.scalar_alu(s, 4, nl.divide), -17, -4),
        (lambda s: nisa.scalar_alu(s, 4, nl.fmod, name="rest"), -17, -1),
        (lambda s: nisa.scalar_alu(3, s, nl.less), 4, 1),
    ],
)
def test_arithmetic(function, number, expected):
    assert computed(function, number) == expected


def test_a_scalar_is_carried_through_a_python_loop():
    def horner(s):
        for digit in range(20):
            s = (s * (digit + 2) + digit) % 1000
        return s

    assert computed(horner, 7) == horner(7)


def test_a_scalar_bounds_a_loop_whose_variable_has_arithmetic():
    def body(table, count):
        total = nl.zeros((1, 8), nl.float32)

        def add_row(i):
            nisa.tensor_tensor(total, total, nl.load(table[nl.ds(2 * i + 1, 1)]), nl.add)

        nl.fori_loop(0, nisa.scalar_load(count) - 1, add_row)
        return total

    assert_array_equal(run(body, X, ints([3]), loads=False), [X[1] + X[3]])


def test_a_scalar_slides_a_window_for_a_compute_op():
    def body(x, start):
        dst, at = empty(6, 3), nisa.scalar_load(start)
        nisa.tensor_tensor(dst, x[:, nl.ds(at, 3)], x[:, nl.ds(at + 2, 3)], nl.multiply)
        return dst

    assert_array_equal(run(body, X, ints([1])), X[:, 1:4] * X[:, 3:6])


@pytest.mark.parametrize(
    "function, words",
    [
        (lambda s: 1 if s == 0 else 2, "not known until the kernel runs"),
        (lambda s: s + 2**31, "does not fit"),
        (lambda s: s * 0.5, "must be an integer"),
        (lambda s: 3, "must be a scalar"),
        (lambda s: 1 // s, "divided by zero"),
    ],
)
def test_is_refused(function, words):
    with pytest.raises(rt.KernelError, match=words):
        computed(function, 0)


def test_a_register_may_start_from_a_tile():
    def body(x):
        nisa.register_store(x[:, 0], nisa.register_alloc(x[0, 1]))
        return x

    assert run(body, ints([3, 8])).tolist() == [[8, 8]]


def test_a_scalar_comes_only_from_int32():
    with pytest.raises(rt.KernelError, match="make it int32"):
        rt.trace(as_kernel(nisa.scalar_load), ints([1], dtype=np.uint32))
