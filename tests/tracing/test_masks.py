"""Which elements a mask selects, and how far it travels with a value."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
import pytest
from tracing_support import X, gives, refuses

COLUMN = np.arange(8)
FIRST_THREE = X * (COLUMN < 3)


def columns(count=8):
    return nl.arange(count)[None, :]


@pytest.mark.parametrize("steps", [(3,), (5, -1, -2), (2, 9, 3)])
@pytest.mark.parametrize("loop", [nl.sequential_range, nl.static_range])
def test_a_mask_travels_only_until_its_value_is_overwritten(loop, steps):
    @nki.jit
    def kernel(out, x):
        total = nl.zeros((4, 8), np.float32)
        value = nl.load(x, mask=columns() < 3)
        for _ in loop(*steps):
            total[...] += value
            value[...] = nl.load(x)
        nl.store(out, total)

    gives(FIRST_THREE + 2 * X, kernel)


def test_an_assignment_in_nested_loops_is_masked_only_the_first_time():
    @nki.jit
    def kernel(out, x):
        value = nl.load(x, mask=columns() < 3)
        for i in range(2):
            for j in range(2):
                copy = nl.zeros((4, 8), np.float32)
                copy[...] = value
                nl.store(out[i, j], copy)
                value[...] = nl.load(x)

    gives([[FIRST_THREE, X], [X, X]], kernel)


def test_a_matmul_reads_all_of_an_operand_in_psum_once_it_is_overwritten():
    @nki.jit
    def kernel(out, x):
        tile = nl.load(x)
        value = nisa.tensor_copy(tile, mask=columns() < 3, buffer=nl.psum)
        for i in range(2):
            product = nisa.nc_matmul(tile, value)
            nl.store(out, product, mask=i == 1)
            value[...] = tile

    gives(X.T @ X, kernel)


@pytest.mark.parametrize("width", [2, 3])
def test_a_mask_travels_on_while_its_value_is_overwritten_only_under_it(width):
    @nki.jit
    def kernel(out, x):
        total = nl.zeros((4, 3), np.float32)
        value = nl.load(x, mask=columns() < 3)
        for _ in range(3):
            total[:, 0:8] += value
            value[...] = nl.load(x, mask=columns() < width)
        nl.store(out, total)

    gives(3 * X[:, :3], kernel)


def test_an_index_that_only_the_first_iteration_masks_is_out_of_bounds():
    @nki.jit
    def kernel(out, x):
        total = nl.zeros((4, 3), np.float32)
        value = nl.load(x, mask=columns() < 3)
        for _ in range(3):
            total[:, 0:8] += value  # here
            value[...] = nl.load(x)

    refuses("tensor-access-out-of-bound", "`total`", kernel)


def test_a_device_loop_cannot_mask_only_its_first_iteration():
    @nki.jit
    def kernel(out, x):
        total = nl.zeros((4, 8), np.float32)
        value = nl.load(x, mask=columns() < 3)
        again = nt.scalar(True)
        while again:
            total += value  # here
            value[...] = nl.load(x)
            again = nt.scalar(nl.less(total[0, 0], 100))

    refuses("unsupported-feature", "`value`", kernel)


@pytest.mark.parametrize(
    "mask",
    [
        lambda: columns(4) % 4 < 2,
        lambda: columns(16) < 6,
        lambda: nl.arange(4) < 2,
        lambda: nl.arange(8)[:, None] < 2,
        lambda: nl.arange(8)[None, :, None] < nl.arange(8)[None, None, :],
    ],
)
def test_a_mask_along_an_axis_that_the_tile_lacks(mask):
    @nki.jit
    def kernel(out, x):
        nl.store(out, 1, mask=mask())  # here

    refuses("shape-mismatch", "(4, 8)", kernel)


def test_the_mask_of_a_tile_also_serves_for_its_sums():
    @nki.jit
    def kernel(out, x):
        mask = (nl.arange(4)[:, None] < 2) & (columns() >= 3)
        total = nl.sum(nl.load(x), axis=1, mask=mask)
        nl.store(out, nl.multiply(total, 2, mask=mask), mask=mask)

    gives(2 * X[:, 3:].sum(1, keepdims=True) * [[1], [1], [0], [0]], kernel)


def test_a_reduced_axis_is_not_mistaken_for_another_of_its_length():
    @nki.jit
    def kernel(out, x):
        mask = nl.arange(2)[None, None, :] < 1
        total = nl.sum(nl.load(x[:, :4]).reshape((4, 2, 2)), axis=2, mask=mask, keepdims=True)
        nl.store(out, total, mask=mask)

    gives(X[:, 0:4:2, None], kernel)


@pytest.mark.parametrize("buffer", [nl.sbuf, nl.psum])
def test_a_store_takes_a_mask_over_either_end(buffer):
    @nki.jit
    def row_from_column(out, x):
        nl.store(out, nisa.tensor_copy(nl.load(x[:, 0]), buffer=buffer), mask=columns(4) < 3)

    @nki.jit
    def split(out, x):
        nl.store(out, nisa.tensor_copy(nl.load(x), buffer=buffer), mask=columns() < 3)

    gives([X[:, 0] * [1, 1, 1, 0]], row_from_column)
    gives(FIRST_THREE.reshape(4, 2, 4), split)


def test_masks_compare_element_by_element():
    @nki.jit
    def kernel(out, x):
        nl.store(out, nl.load(x), mask=(columns() < 3) == (columns() < 5))

    gives(X * ((COLUMN < 3) == (COLUMN < 5)), kernel)


@pytest.mark.parametrize("loop", [nl.sequential_range, nl.static_range])
def test_a_condition_on_a_matmul_operand_outlasts_indexing(loop):
    @nki.jit
    def kernel(out, x):
        tile, total = nl.load(x), nl.zeros((8, 4), np.float32, buffer=nl.psum)
        for i in loop(3):
            total += nisa.nc_matmul(tile, tile[i < 2][:, 4:])
        nl.store(out, total)

    gives(2 * X.T @ X[:, 4:], kernel)


def test_a_mask_on_a_matmul_operand_comes_after_its_index():
    @nki.jit
    def kernel(out, x):
        tile = nl.load(x)
        nisa.nc_matmul(tile, tile[columns() < 6][:, 4:])  # here

    refuses("unsupported-expression-in-mask", "`tile`", kernel)


def test_a_mask_outlasts_a_write_that_stays_inside_it():
    @nki.jit
    def kernel(out, x):
        total = nl.zeros((4, 8), np.float32)
        value = nl.load(x, mask=columns() < 3)
        value[...] = nl.multiply(value, 2, mask=columns() < 3)
        total[...] += value
        nl.store(out, total)

    gives(2 * FIRST_THREE, kernel)
