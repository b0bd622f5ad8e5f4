"""What must exist for each instruction, read from its declaration."""

import dataclasses
import functools
import typing
from enum import Enum

import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import pytest
from golden_cases import NAMES, load

import nki_roundtrip as rt
from penguin_ir import Access, KernelError, walk
from penguin_ir import instructions as ir
from penguin_ir.affine import ALWAYS
from penguin_ir.analysis.verify import check_operands
from simulator.semantics import MEANINGS

pytestmark = pytest.mark.parametrize("kind", ir.INSTRUCTIONS, ids=lambda kind: kind.__name__)

TAKE_NO_MASK = (ir.GetSequenceBounds, ir.SyncProgramOp)


@functools.cache
def golden_uses(kind):
    functions = [load(name).launch.function for name in NAMES]
    return [(function, op) for function in functions for op in walk(function.body) if type(op) is kind]


def golden_values(kind, field):
    return [getattr(op, field) for _, op in golden_uses(kind)]


def field_types(kind):
    hints = typing.get_type_hints(kind)
    return {field: typing.get_args(hints[field]) or (hints[field],) for field in kind.defaults}


def accepts(function, op, field, value):
    """Whether the verifier and the front end both take the instruction with this value in the field."""
    original = getattr(op, field)
    setattr(op, field, value)
    try:
        check_operands(op, function.target)
        rt.from_source(rt.to_source(function))
    except KernelError:
        return False
    finally:
        setattr(op, field, original)
    return True


def can_take(kind, field, value):
    # One use for each type of tile is enough: beyond that, only the field decides.
    uses = {tuple(tile.dtype for tile in op.accesses()): (function, op) for function, op in golden_uses(kind)}
    return any(accepts(function, op, field, value) for function, op in uses.values())


def test_has_a_numpy_meaning(kind):
    assert kind in MEANINGS


def test_has_a_front_end_function(kind):
    assert callable(vars(nisa).get(kind.mnemonic) or vars(nl).get(kind.mnemonic))


def test_is_in_a_golden_case(kind):
    assert golden_uses(kind)


def test_is_masked_in_a_golden_case(kind):
    assert any(mask != ALWAYS for mask in golden_values(kind, "mask")) == (kind not in TAKE_NO_MASK)


def test_each_option_leaves_its_default_in_a_golden_case(kind):
    unused = []
    for field, default in kind.defaults.items():
        is_fixed = isinstance(default, Enum) and all(value is default for value in golden_values(kind, field))
        if default is dataclasses.MISSING or is_fixed:
            continue  # The test of enums says whether an op takes any other member.
        if all(type(value) is type(default) and value == default for value in golden_values(kind, field)):
            unused.append(field)
    assert not unused


def test_each_accepted_enum_member_is_in_a_golden_case(kind):
    unused = [
        f"{field}={member.name}"
        for field, types in field_types(kind).items()
        for enum in types
        if isinstance(enum, type) and issubclass(enum, Enum)
        for member in enum
        if member not in golden_values(kind, field) and can_take(kind, field, member)
    ]
    assert not unused


def test_each_operand_is_both_a_number_and_a_tile_in_golden_cases(kind):
    unused = [
        f"{field} as {form}"
        for field, types in field_types(kind).items()
        if Access in types and float in types
        for form, wanted in (("a tile", Access), ("a number", int | float))
        if not any(isinstance(value, wanted) for value in golden_values(kind, field))
    ]
    assert not unused
