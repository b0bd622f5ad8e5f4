import dataclasses
from unittest import mock

import numpy as np
import pytest
from built_ir import function, loop, rows, tensor

from penguin_ir import Access, Alloc, Memory, dtypes, first_difference
from penguin_ir import instructions as ir
from penguin_ir.affine import Predicate, tile_index
from penguin_ir.analysis import duplicates
from penguin_ir.targets import TRN2


def built(prefix="", value=1.0, trips=2, start=lambda i, j: 4 * i + j, source=0, limit=3, **tile_fields):
    inputs = [tensor(f"{prefix}{name}", (16, 8), Memory.shared_hbm) for name in "ab"]
    tile = tensor(f"{prefix}tile", **tile_fields)

    def body(i, j):
        return [
            ir.MemsetOp(dst=Access.whole(tile), value=value),
            ir.DMACopyOp(
                dst=Access.whole(tile),
                src=rows(inputs[source], start(i, j)),
                mask=Predicate.of(limit - i - tile_index(0, 4)),
            ),
        ]

    nest = loop(trips, lambda i: [loop(2, lambda j: body(i, j), f"{prefix}j")], f"{prefix}i")
    return function([Alloc(tile), nest], *inputs, name=f"{prefix}kernel")


def test_names_do_not_count():
    assert first_difference(built(), built("other_")) is None


@pytest.mark.parametrize(
    ("left", "right"),
    [(1, 1.0), (1, True), (1.0, True), (0.0, -0.0), (0.1, float(np.nextafter(0.1, 1))), (np.nan, -np.nan)],
)
def test_numbers_differ_by_type_and_bits(left, right):
    difference = first_difference(built(value=left), built(value=right))
    assert difference.path == ".body[1].body[0].body[0].value"
    assert isinstance(difference.left_statement, ir.MemsetOp)


def test_nan_equals_itself():
    assert first_difference(built(value=float("nan")), built(value=float("nan"))) is None


@pytest.mark.parametrize(
    ("change", "path"),
    [
        ({"trips": 3}, ".body[1].axis.stop"),
        ({"start": lambda i, j: 4 * j + i}, ".body[1].body[0].body[1].src"),
        ({"source": 1}, ".body[1].body[0].body[1].src"),
        ({"limit": 2}, ".body[1].body[0].body[1].mask"),
        ({"dtype": dtypes.tfloat32}, ".body[0].tensor.dtype"),
        ({"memory": Memory.psum}, ".body[0].tensor.memory"),
        ({"label": "hot"}, ".body[0].tensor.label"),
    ],
)
def test_the_path_leads_to_the_change(change, path):
    assert first_difference(built(), built(**change)).path == path
    assert first_difference(built(**change), built()).path == path


def test_constants_are_compared_by_their_bits():
    zeros, nans = np.zeros((4, 8), np.float32), np.full((4, 8), np.nan, np.float32)
    assert first_difference(built(constant=nans), built(constant=nans.copy())) is None
    assert first_difference(built(constant=zeros), built(constant=-zeros)).path == ".body[0].tensor.constant"


def test_a_missing_statement():
    shorter = built()
    shorter.body[1].body[0].body.pop()
    difference = first_difference(built(), shorter)
    assert isinstance(difference.left_statement, ir.DMACopyOp) and difference.right_statement is None
    assert str(difference).startswith("body[1].body[0].body[1]: DMACopyOp(")


def test_the_target_and_the_result_count():
    assert first_difference(built(), dataclasses.replace(built(), target=TRN2)).path.startswith(".target")
    left, right = built(), built()
    left.result, right.result = Access.whole(left.parameters[0]), Access.whole(right.parameters[1])
    assert first_difference(left, right).path == ".result"


@pytest.mark.parametrize("count", [3, 100])
def test_equal_functions_are_found_among_others(count, monkeypatch):
    firsts = [built(value=float(value), source=source) for value in range(count // 2) for source in (0, 1)]
    seconds = [built("other_", float(value), source=source) for value in range(count // 2) for source in (0, 1)]
    compare = mock.Mock(wraps=first_difference)
    monkeypatch.setattr(duplicates, "first_difference", compare)
    assert list(duplicates.originals(firsts + seconds).values()) == firsts + firsts
    assert compare.call_count <= 4 * count
