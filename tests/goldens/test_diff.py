"""`diff` shows each change once."""

import itertools
import random

import pytest
from golden_cases import NAMES, load
from pinned_kernels import IMPORTS, MATMUL, SCALE

from nki_roundtrip.goldens.changes import describe_changes
from nki_roundtrip.tracing.cores import as_written
from penguin_ir.analysis import subsequence
from penguin_ir.analysis.divergence import first_divergence

STEPS = ["a = nl.load(x)", "b = nl.exp(a)", "c = b * 2.0", "d = c + a", "e = nl.tanh(d)", "nl.store(out, e)"]


def kernel(*steps):
    body = "".join(f"    {step}\n" for step in steps)
    head = "@nki.jit\ndef k(x):\n    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)\n"
    return f"{IMPORTS}{head}{body}    return out\nk(np.ones((4, 8), 'f4'))\n"


@pytest.fixture
def diff(cli, write):
    def run(old, new, *flags, status=1):
        write(old, "old.py"), write(new, "new.py")
        return cli("diff", "old.py", "new.py", *flags, status=status).stdout.splitlines()

    return run


def headings(lines):
    return [line for line in lines if line[0] not in "+-"]


def test_names_and_formatting_are_no_difference(diff):
    assert diff(MATMUL, MATMUL.replace("total", "acc").replace(", ", ",  "), status=0) == []


def test_a_changed_field_is_named_with_both_source_lines(diff):
    lines = diff(kernel(*STEPS), kernel(*STEPS).replace("2.0", "3.0"))
    assert headings(lines) == ["changed tensor_scalar", "    operand0: 2.0 -> 3.0", "1 changed"]
    assert "-     at old.py:9: c = b * 2.0" in lines and "+     at new.py:9: c = b * 3.0" in lines


def test_an_insertion_does_not_cascade(diff):
    longer = kernel(*STEPS[:2], "b = nl.sqrt(b)", *STEPS[2:]).replace("tanh", "sin")
    found = [line for line in headings(diff(kernel(*STEPS), longer)) if line[0] != " "]
    assert found == [
        "added alloc",
        "added activation",
        "changed tensor_scalar",
        "changed activation",
        "2 changed, 2 added",
    ]
    assert diff(longer, kernel(*STEPS))[-1] == "2 changed, 2 removed"


def test_reading_another_tile_of_the_same_shape_shows(diff):
    lines = headings(diff(kernel(*STEPS), kernel(*STEPS).replace("c + a", "c + b")))
    assert lines[1:] == ["    data2: a <float32[4, 8] sbuf> -> b <float32[4, 8] sbuf>", "1 changed"]


def test_wrapping_in_a_loop_adds_only_the_loop_and_leaving_it_is_a_move(diff):
    loop = "for i in nl.sequential_range(2):"
    both = kernel(STEPS[0], loop, "    a[...] = nl.exp(a)", "    nl.store(out, a)")
    assert diff(kernel(STEPS[0], "a[...] = nl.exp(a)", "nl.store(out, a)"), both)[-1] == "1 added"
    assert diff(both, kernel(STEPS[0], loop, "    a[...] = nl.exp(a)", "nl.store(out, a)"))[-1] == "1 moved"


def test_one_element_of_a_constant_is_found(diff):
    old = kernel("nl.store(out, nl.load(nl.shared_constant(np.eye(4, 8, dtype='f4') * np.arange(1, 9, dtype='f4'))))")
    lines = diff(old, old.replace("np.arange(1, 9, dtype='f4')", "np.float32([1, 2, 7, 4, 5, 6, 7, 8])"))
    assert "    constant: 1 of 32 elements moved; the worst by 4, at [2, 2]: 3 -> 7" in lines


def test_the_launch_and_the_result_are_compared(diff):
    old = SCALE + "scale(x)"
    assert "changed launch" in diff(old, SCALE + "scale[2](x)")
    assert "changed return" in diff(old, old.replace("return out", "return out, x"))


def test_values_tell_a_retiling_from_a_fault(diff):
    assert diff(MATMUL, MATMUL.replace("TILE = 32", "TILE = 64"), "--values")[-1] == "values agree"
    assert diff(MATMUL, MATMUL.replace("TILE = 32", "TILE = 48"), "--values")[-1] == "values moved"


def test_values_are_also_compared_on_the_inputs_of_the_script(diff):
    clamp = kernel("nl.store(out, nl.minimum(nl.load(x), 6.0))").replace("np.ones(", "6.5 * np.ones(")
    lines = diff(clamp, clamp.replace("6.0", "7.0"), "--values")
    assert lines[-2:] == ["out: 32 of 32 elements moved; the worst by 0.5, at [0, 0]: 6 -> 6.5", "values moved"]


def test_a_target_and_a_type_go_by_their_names(diff):
    old = kernel(*STEPS)
    assert "    target: trn1 -> trn2" in diff(old, old.replace("@nki.jit", "@nki.jit(platform_target='trn2')"))
    assert "    dtype: float32 -> float16" in diff(old, old.replace("nl.exp(a)", "nl.exp(a, dtype=np.float16)"))


ROWS = """
import nki, nki.isa as nisa, nki.language as nl, numpy as np
@nki.jit
def rows(x):
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    for i in range(8):
        tile = nl.ndarray((1, 4), x.dtype)
        nisa.dma_copy(dst=tile, src=x[i : i + 1, :4])
        nisa.tensor_scalar(dst=tile, data=tile, op0=nl.add, operand0=1.0)
        nisa.dma_copy(dst=out[i : i + 1, :4], src=tile)
    return out
rows(np.ones((8, 4), "f4"))
"""


def test_a_change_that_splits_a_recovered_loop_leads_with_the_instruction_at_fault(diff):
    heading, field, _, old_place, when, _, new_place, *_ = diff(ROWS, ROWS.replace("=1.0", "=1.0 + (i == 5)"))
    assert heading.startswith("first to differ") and when.endswith("when i = 5")
    assert field == "    operand0: 1.0 -> 2.0" and "old.py:9" in old_place and "new.py:9" in new_place
    assert "+   the end of the kernel" in diff(ROWS, ROWS.replace("range(8)", "range(7)"))


def test_a_slice_of_a_wider_tensor_is_not_blamed_on_a_name(diff):
    lines = diff(ROWS.replace("(8, 4)", "(8, 5)"), ROWS.replace("(8, 4)", "(8, 6)"))
    assert sum(line.endswith("(its layout in memory differs)") for line in lines) == 2


def test_a_trace_unrolls_alike_however_it_was_folded():
    for name in (name for name in NAMES if name.startswith("nki/")):
        launch = load(name).launch
        with as_written():
            apart = launch.kernel.trace(launch.arguments).function
        assert first_divergence(launch.function, apart) is None, name


def test_launches_are_picked_by_number(diff):
    script = SCALE + "scale(x)\nscale(x, 5.0)"
    assert diff(script, script, "--launch", "2", status=0) == []
    assert "    operand0: 2.0 -> 5.0" in diff(script, script, "--launch", "1", "--launch", "2")


def test_unrelated_kernels_can_be_described():
    for left, right in itertools.pairwise(load(name).launch.function for name in NAMES[::4]):
        assert describe_changes(left, right) and not describe_changes(left, left)


def longest_by_table(left, right):
    row = [0] * (len(right) + 1)
    for item in left:
        above, row = row, [0]
        for at, other in enumerate(right):
            row.append(above[at] + 1 if item == other else max(above[at + 1], row[at]))
    return row[-1]


def test_the_common_subsequence_is_a_longest_one():
    draw = random.Random(0)
    for _ in range(500):
        left, right = (draw.choices("abcd", k=draw.randrange(16)) for _ in range(2))
        pairs = list(subsequence.common_subsequence(left, right))
        assert len(pairs) == longest_by_table(left, right)
        assert all(left[i] == right[j] for i, j in pairs)
        assert all(i < k and j < m for (i, j), (k, m) in itertools.pairwise(pairs))


def test_scattered_edits_are_found_across_windows(monkeypatch):
    monkeypatch.setattr(subsequence, "_WINDOW", 32)
    left = list(range(1000))
    right = [new for item in left if item % 17 for new in ([item] if item % 23 else [-1, item])]
    assert len(list(subsequence.common_subsequence(left, right))) == len(set(left) & set(right))
