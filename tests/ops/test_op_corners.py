"""Masks that do not start at the first element, and values that float32 cannot hold."""

import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np
from op_harness import run

X = np.array([[1, 2, 3, 4], [5, 6, 7, 8]], np.float32)


def test_iota_is_exact_in_every_32_bit_integer():
    result = run(lambda _: nisa.iota(nl.arange(2)[None, :] + 2**24 + 1, np.uint32), X)
    assert result.tolist() == [[2**24 + 1, 2**24 + 2]]


def test_range_select_counts_from_the_start_of_the_tile_under_a_mask():
    def body(x):
        two = nl.full((2, 1), 2.0, np.float32)
        window = {"comp_op0": np.equal, "comp_op1": np.equal, "bound0": two, "bound1": two, "on_false_value": 0.0}
        x[...] = nisa.range_select(on_true_tile=x, **window, mask=nl.arange(4)[None, :] >= 1)
        return x

    assert run(body, X).tolist() == [[1, 0, 3, 0], [5, 0, 7, 0]]


def test_a_subtraction_starts_from_the_first_element_that_the_mask_selects():
    i_p, i_f = nl.mgrid[0:2, 0:4]
    assert run(lambda x: nisa.tensor_reduce(np.subtract, x, 1, mask=i_f >= i_p), X).tolist() == [[-8], [-9]]


def test_a_mask_keeps_each_partition_in_its_own_accumulator():
    def body(x):
        total = nl.zeros((2, 1), np.float32)
        nisa.activation(nl.copy, x, reduce_op=nl.add, reduce_cmd=nisa.reduce_cmd.reset_reduce)
        lower = nl.arange(2)[:, None] >= 1
        nisa.activation(nl.copy, x, reduce_op=nl.add, reduce_cmd=nisa.reduce_cmd.reduce, reduce_res=total, mask=lower)
        return total

    assert run(body, X).tolist() == [[0], [52]]


def test_gather_flattened_gives_zero_for_an_index_out_of_range():
    result = run(nl.gather_flattened, X, np.array([[0, 9], [1, 2]], np.uint32))
    np.testing.assert_array_equal(result, [[1, 0], [6, 7]])
