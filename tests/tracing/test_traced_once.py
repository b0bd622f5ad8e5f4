"""Where tracing a body once, or both arms of a branch, could change the answer: it is right, or it is refused."""

import operator
from types import SimpleNamespace

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
import pytest
from tracing_support import X, gives, refuses, text_of

COLUMN = np.arange(8)
REBOUND = "local-variable-used-out-of-scope"


def test_a_running_total_that_is_used_only_inside_the_loop():
    @nki.jit
    def kernel(out, x):
        total = nl.zeros((4, 1), np.float32)
        for i in range(8):
            total = total + nl.load(x[:, i])  # here
            nl.store(out[:, i], total)

    assert "total[...] =" in refuses(REBOUND, "`total`", kernel).fix


@pytest.mark.parametrize("start", [0, None])
def test_a_total_that_starts_as_no_tile(start):
    @nki.jit
    def kernel(out, x):
        total = start
        for i in range(8):
            total = nl.load(x[:, i]) + (total or 0)  # here
            nl.store(out[:, i], total)

    refuses(REBOUND, "`total`", kernel)


def test_a_total_kept_in_a_list():
    @nki.jit
    def kernel(out, x):
        totals = [nl.zeros((4, 1), np.float32)]
        for i in range(8):
            totals[0] = totals[0] + nl.load(x[:, i])  # here
            nl.store(out[:, i], totals[0])

    refuses(REBOUND, "`totals[0]`", kernel)


def test_a_total_kept_in_a_tuple():
    @nki.jit
    def kernel(out, x):
        state = (nl.zeros((4, 1), np.float32), 1)
        for i in range(8):
            state = (state[0] + nl.load(x[:, i]), 1)  # here
            nl.store(out[:, i], state[0])

    refuses(REBOUND, "`state[0]`", kernel)


def test_a_total_that_a_method_rebinds():
    class Sum:
        def take(self, tile):
            self.total = self.total + tile  # here

    @nki.jit
    def kernel(out, x):
        running = Sum()
        running.total = nl.zeros((4, 1), np.float32)
        for i in range(8):
            running.take(nl.load(x[:, i]))
            nl.store(out[:, i], running.total)

    refuses(REBOUND, "`running.total`", kernel)


def test_a_total_that_a_closure_rebinds():
    @nki.jit
    def kernel(out, x):
        total = nl.zeros((4, 1), np.float32)

        def take(tile):
            nonlocal total
            total = total + tile  # here

        for i in range(8):
            take(nl.load(x[:, i]))
            nl.store(out[:, i], total)

    refuses(REBOUND, "`total`", kernel)


def test_a_total_that_a_closure_reads():
    @nki.jit
    def kernel(out, x):
        total = nl.zeros((4, 1), np.float32)

        def plus(tile):
            return total + tile  # here

        for i in range(8):
            total = plus(nl.load(x[:, i]))
            nl.store(out[:, i], total)

    refuses(REBOUND, "`total`", kernel)


def test_a_total_that_a_comprehension_reads():
    @nki.jit
    def kernel(out, x):
        total = nl.zeros((4, 1), np.float32)
        for i in range(8):
            (total,) = [total + tile for tile in [nl.load(x[:, i])]]  # here
            nl.store(out[:, i], total)

    refuses(REBOUND, "`total`", kernel)


def test_a_tile_that_one_arm_loads_for_the_other():
    @nki.jit
    def kernel(out, x):
        held = nl.zeros((4, 1), np.float32)
        for i in range(8):
            if i % 2 == 0:
                held = nl.load(x[:, i])  # here
            else:
                nl.store(out[:, i], held)

    refuses(REBOUND, "`held`", kernel)


def test_buffers_that_swap():
    @nki.jit
    def kernel(out, x):
        front, back = nl.load(x), nl.ndarray((4, 8), np.float32)
        for _ in range(3):
            back[...] = front * 2  # here
            front, back = back, front
        nl.store(out, front)

    refuses(REBOUND, "`front`", kernel)


def test_buffers_that_swap_under_a_condition():
    @nki.jit
    def kernel(out, x):
        source, other = nl.load(x), nl.zeros((4, 8), np.float32)
        for i in range(8):  # here
            nl.store(out[:, i], source[:, i])
            if i == 3:
                source = other

    refuses(REBOUND, "`source`", kernel)


@pytest.mark.parametrize("has_bias", [False, True])
def test_names_may_be_reused_where_nothing_is_carried(has_bias):
    @nki.jit
    def kernel(out, x):
        tile = whole = nl.load(x)
        bias, parts = None, [whole]
        for i in range(8):
            tile = whole[:, i] * 2
            tile = tile + parts[0][:, i]
            whole = whole.reshape((4, 8))
            if has_bias:
                bias = nl.ones((4, 1), np.float32)
            nl.store(out[:, i], tile if bias is None else tile + bias)

    gives(X * 3 + has_bias, kernel)


def test_a_loop_of_one_iteration_carries_nothing():
    @nki.jit
    def kernel(out, x):
        tile = nl.load(x)
        for _ in range(1):
            tile = tile * 2
            nl.store(out, tile)
            break

    gives(X * 2, kernel)


def test_a_loop_variable_after_its_loop():
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            nl.store(out[:, i], 0)
        nl.store(out[:, i], 1)  # here

    refuses(REBOUND, "`i`", kernel)


def test_a_number_that_differs_between_arms():
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            scale = 1
            if i > 3:
                scale = 2
            nl.store(out[:, i], nl.load(x[:, i]) * scale)  # here

    refuses("symbolic-value", "`scale`", kernel)


def test_numbers_that_differ_are_harmless_until_used():
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            scale, shift = 1, 5
            if i > 3:
                scale, shift = 2, 5
                nl.store(out[:, i], nl.load(x[:, i]) * scale)
            else:
                nl.store(out[:, i], nl.load(x[:, i]) * scale)
            if i == 0:
                scale = nl.ndarray((4, 1), np.float32)
                scale[...] = shift
                nl.store(out[:, i], scale)

    gives(np.select([COLUMN == 0, COLUMN > 3], [5, X * 2], X), kernel)


def test_a_flag_set_in_an_arm_becomes_a_predicate():
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            wanted = False
            if i > 5:
                wanted = True
            if wanted != (i % 2 == 0):
                nl.store(out[:, i], nl.load(x[:, i]))

    gives(X * ((COLUMN > 5) != (COLUMN % 2 == 0)), kernel)


def test_an_item_that_differs_between_arms():
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            options = {"scale": 1, "shift": 0}
            if i > 3:
                options["scale"] = 2
            tile = nl.load(x[:, i]) + options["shift"]
            nl.store(out[:, i], tile * options["scale"])  # here

    refuses("symbolic-value", "`options['scale']`", kernel)


def test_the_else_arm_does_not_see_what_the_first_arm_stored():
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            options = SimpleNamespace(scale=1)
            if i > 3:
                options.scale = 2
                nl.store(out[:, i], nl.load(x[:, i]) * options.scale)
            else:
                nl.store(out[:, i], nl.load(x[:, i]) * options.scale)

    gives(np.where(COLUMN > 3, X * 2, X), kernel)


def test_an_item_appended_in_one_arm():
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            scales = [1]
            if i > 3:
                scales.append(2)
            nl.store(out[:, i], nl.load(x[:, i]) * sum(scales))  # here

    refuses("symbolic-value", "`scales[1]`", kernel)


def test_a_helper_may_advance_an_allocator_in_both_arms():
    class Allocator:
        address = 0

        def __call__(self):
            self.address += 4
            return nki.compiler.sbuf.mod_alloc(base_addr=self.address)

    @nki.jit
    def kernel(out, x):
        allocator = Allocator()
        for i in range(8):
            tile = nl.ndarray((4, 1), np.float32, buffer=allocator())
            if i > 3:
                nl.ndarray((4, 1), np.float32, buffer=allocator())
            tile[...] = nl.load(x[:, i])
            nl.store(out[:, i], tile)
        nl.ndarray((4, 1), np.float32, buffer=allocator())

    gives(X, kernel)
    assert "base_addr=12" in text_of(kernel)


def test_an_operand_mask_applied_in_one_arm():
    @nki.jit
    def kernel(out, x):
        for i in range(2):
            tile = nl.load(x)
            if i > 0:
                tile = tile[nl.arange(4)[:, None] < 2]
            nisa.nc_matmul(tile, tile)  # here

    refuses("symbolic-value", "`tile`", kernel)


def test_the_right_side_of_and_or_runs_only_where_it_is_reached():
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            _ = i > 5 and nl.store(out[:, i], nl.load(x[:, i]))
            _ = i > 1 or nl.store(out[:, i], -1)

    gives(np.select([COLUMN > 5, COLUMN <= 1], [X, -1], 0), kernel)


@pytest.mark.parametrize("members", [{1, 6}, (0, 7), [], {2: "a"}, range(2, 5), range(1, 8, 3)], ids=repr)
def test_membership_of_a_loop_variable(members):
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            if i in members:
                nl.store(out[:, i], nl.load(x[:, i]))
            if i not in members:
                nl.store(out[:, i], -1)

    gives(np.where(np.isin(COLUMN, list(members)), X, -1), kernel)


def test_a_conditional_expression_between_tiles():
    @nki.jit
    def kernel(out, x):
        tile, ones = nl.load(x), nl.ones((4, 1), np.float32)
        for i in range(8):
            nl.store(out[:, i], (3 if i == 0 else tile[:, i - 1]) + (ones if i < 4 else tile[:, i] * 2))

    gives(np.c_[np.full(4, 3), X[:, :-1]] + np.where(COLUMN < 4, 1, X * 2), kernel)


@pytest.mark.parametrize("is_number", [False, True])
def test_a_conditional_expression_never_rounds_one_arm_to_the_type_of_the_other(is_number):
    @nki.jit
    def kernel(out, x):
        whole = nl.load(x, dtype=np.int32)
        other = 0.5 if is_number else nl.load(x) / 4
        for i in range(2):
            nl.store(out, whole if i == 0 else other)  # here

    refuses("symbolic-value", "conditional expression", kernel)


def test_writing_through_a_conditional_expression():
    @nki.jit
    def kernel(out, x):
        even, odd = nl.load(x), nl.load(x)
        for i in range(2):
            chosen = even if i == 0 else odd
            chosen[...] = 0  # here

    refuses("symbolic-value", "`chosen`", kernel)


def test_break_under_a_symbolic_condition():
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            if i > 3:
                break  # here

    refuses("symbolic-value", "`break`", kernel)


def test_continue_under_a_symbolic_condition():
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            if i > 3:
                continue  # here

    refuses("symbolic-value", "`continue`", kernel)


def test_return_from_a_sequential_loop():
    @nki.jit
    def kernel(out, x):
        for i in range(8):  # here
            nl.store(out[:, i], 1)
            return

    refuses("dynamic-control-flow-not-supported", "left early", kernel)


@pytest.mark.parametrize(
    "use",
    [
        lambda x, i: [1, 2][i],  # here
        lambda x, i: min(i, 1) + max(i, 1) + min(i - 1, -i),  # here
        lambda x, i: i * i,  # here
        lambda x, i: i / 2,  # here
        lambda x, i: x[:, 0 : i + 1],  # here
        lambda x, i: x[:, 0 : 8 : i + 1],  # here
        lambda x, i: nl.ndarray((4, i + 1), np.float32),  # here
        lambda x, i: nl.static_range(i),  # here
        lambda x, i: int(i > 0),  # here
    ],
)
def test_python_cannot_have_the_value_of_a_loop_variable(use):
    @nki.jit
    def kernel(out, x):
        for step in range(2):
            use(x, step)

    assert "static_range" in refuses("symbolic-value", "`step`", kernel).fix


def test_only_a_for_statement_iterates_over_a_symbolic_range():
    @nki.jit
    def kernel(out, x):
        for count, i in enumerate(nl.affine_range(8)):  # here
            nl.store(out[:, i], count)

    refuses("symbolic-value", "one symbolic value", kernel)


def test_an_assignment_whose_source_overlaps_its_destination():
    @nki.jit
    def kernel(out, x):
        tile = nl.load(x)
        tile[:, 1:] = tile[:, :-1] * 2
        nl.store(out, tile)

    gives(np.c_[X[:, 0], X[:, :-1] * 2], kernel)


def test_an_assigned_value_that_is_used_again_keeps_its_own_storage():
    @nki.jit
    def kernel(out, x):
        tile = nl.ndarray((4, 8), np.float32)
        value = nl.load(x) * 2
        tile[...] = value
        tile += 1
        nl.store(out, tile + value)

    gives(X * 4 + 1, kernel)


def test_a_tile_made_in_a_loop_starts_afresh_each_iteration():
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            total = nl.zeros((4, 1), np.float32)
            for j in range(i + 1):
                total += nl.load(x[:, j])
            nl.store(out[:, i], total)

    gives(X.cumsum(1), kernel)


def test_a_tile_that_changes_after_a_conditional_expression_chose_it():
    @nki.jit
    def kernel(out, x):
        first, second = nl.load(x), nl.load(x)
        for i in range(2):
            chosen = first if i == 0 else second
            for _ in range(2):
                nl.store(out, chosen)  # here
                first += 1

    refuses("symbolic-value", "`chosen`", kernel)


def test_a_bound_that_changes_after_it_was_taken():
    @nki.jit
    def kernel(out, x):
        count = nl.full((1, 1), 2, np.int32)
        bound = nt.scalar(count)
        for _ in range(2):
            for _ in range(bound):  # here
                nl.store(out, nl.load(x))
            count += 1

    refuses("unsupported-feature", "`count`", kernel)


@pytest.mark.parametrize(
    "update", [operator.imod, operator.ipow, operator.ifloordiv, operator.ilshift, operator.irshift]
)
def test_every_augmented_assignment_updates_in_place(update):
    @nki.jit
    def kernel(out, x):
        tile = nl.load(x, dtype=np.int32)
        update(tile, 2)
        nl.store(out, tile)

    gives(update(X.astype(np.int32), 2), kernel)
