"""The registers in which the Scalar and Vector engines carry a reduction between instructions."""

import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from op_harness import run

COMMAND = nisa.reduce_cmd
FIRST = np.array([[1, 5, 2], [-3, -1, -2]], np.float32)
SECOND = np.array([[4, 0, 3], [-6, -0.5, -4]], np.float32)


def activation(x, command, result=None):
    nisa.activation(nl.copy, x, reduce_op=nl.add, reduce_cmd=command, reduce_res=result)


def select_reduce(x, command, result=None):
    everywhere = nl.ones(x.shape, np.uint8)
    nisa.select_reduce(
        dst=nl.empty_like(x), predicate=everywhere, on_true=x, on_false=0.0, reduce_cmd=command, reduce_res=result
    )


def range_select(x, command, result=None):
    low = nl.zeros((2, 1), np.float32)
    window = {"comp_op0": np.greater_equal, "bound0": low, "comp_op1": np.less, "bound1": low + 3}
    nisa.range_select(on_true_tile=x, **window, reduce_cmd=command, reduce_res=result)


def registers_after(*steps):
    """Runs `(op, command)` on the first tile and then on the second, and reads the registers out."""

    def body(first, second):
        result = nl.ndarray((2, 1), np.float32)
        for (op, command), x in zip(steps[:-1], (first, second), strict=False):
            op(x, command)
        op, command = steps[-1]
        op(second, command, result)
        return result

    return run(body, FIRST, SECOND)[:, 0].tolist()


@pytest.mark.parametrize(
    "command, expected",
    [
        (COMMAND.idle, [8, -6]),
        (COMMAND.reset, [0, 0]),
        (COMMAND.reduce, [15, -16.5]),
        (COMMAND.reset_reduce, [7, -10.5]),
    ],
)
def test_the_scalar_engine_carries_a_sum(command, expected):
    assert registers_after((activation, COMMAND.reset_reduce), (activation, command)) == expected


@pytest.mark.parametrize("before", [select_reduce, range_select])
@pytest.mark.parametrize("after", [select_reduce, range_select])
@pytest.mark.parametrize(
    "command, expected",
    [(COMMAND.reset, [-np.inf, -np.inf]), (COMMAND.reduce, [5, -0.5]), (COMMAND.reset_reduce, [4, -0.5])],
)
def test_the_vector_engine_shares_a_maximum_between_its_selects(before, after, command, expected):
    assert registers_after((before, COMMAND.reset_reduce), (after, command)) == expected


def test_each_engine_has_its_own_registers():
    steps = (activation, COMMAND.reset_reduce), (select_reduce, COMMAND.reset_reduce), (activation, COMMAND.reduce)
    assert registers_after(*steps) == [15, -16.5]


def test_registers_that_were_never_reset_hold_no_number():
    assert np.isnan(registers_after((activation, COMMAND.reduce))).all()


def test_a_sum_is_carried_through_a_loop_and_before_its_terms_are_rounded():
    def body(x):
        total = nl.ndarray((1, 1), np.float32)
        activation(x, COMMAND.reset)
        for k in nl.sequential_range(4):
            nisa.activation(
                nl.copy, x[:, k], reduce_op=nl.add, reduce_cmd=COMMAND.reduce, reduce_res=total, dtype=nl.bfloat16
            )
        return total

    assert run(body, np.array([[257, 1, 259, 3]], np.float32)).item() == 520


def test_reduce_res_may_lie_in_the_data():
    def body(x):
        nisa.activation_reduce(nl.square, x, reduce_op=nl.add, reduce_res=x[:, 0])
        return x

    assert run(body, FIRST).tolist() == [[30, 5, 2], [14, -1, -2]]


@pytest.mark.parametrize(
    "command, expected",
    [(COMMAND.reset_reduce, [4, 4, 7]), (COMMAND.reduce, [12, 12, 15]), (COMMAND.load_reduce, [104, 104, 107])],
)
def test_cumulative_starts_as_its_command_says(command, expected):
    def body(first, second):
        nisa.tensor_scalar_cumulative(first, first, nl.add, nl.add, 0.0)
        nisa.tensor_scalar_cumulative(second, second, nl.add, nl.add, 0.0, 100.0, command)
        return second

    assert run(body, FIRST, SECOND)[0].tolist() == expected


def test_cumulative_goes_on_from_tensor_scalar_reduce():
    def body(first, second):
        total = nl.ndarray((2, 1), np.float32)
        nisa.tensor_scalar_reduce(data=first, op0=nl.multiply, operand0=2.0, reduce_op=nl.add, reduce_res=total)
        nisa.tensor_scalar_cumulative(second, second, nl.add, nl.add, 0.0, reduce_cmd=COMMAND.reduce)
        return second

    assert run(body, FIRST, SECOND)[0].tolist() == [20, 20, 23]


def test_cumulative_subtracts_the_accumulator_from_each_term():
    def body(x):
        nisa.tensor_scalar_cumulative(x, x, nl.add, nl.subtract, 0.0)
        return x

    assert run(body, np.array([[1, 2, 3]], np.float32)).tolist() == [[1, 1, 2]]
