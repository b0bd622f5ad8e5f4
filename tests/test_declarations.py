"""What must exist for each instruction, read from its declaration."""

import dataclasses
import functools
import importlib
import typing
from enum import Enum

import pytest
from golden_cases import NAMES, load

import nki_roundtrip as rt
from penguin_ir import Access, Dialect, KernelError, walk
from penguin_ir import instructions as ir
from penguin_ir.affine import ALWAYS
from penguin_ir.analysis.verify import check_operands
from penguin_ir.enums import NKI_ONLY_OPS
from printer.current.emitters import RENAMED
from simulator.semantics import MEANINGS

pytestmark = pytest.mark.parametrize("kind", ir.INSTRUCTIONS, ids=lambda kind: kind.__name__)

TAKE_NO_MASK = (ir.GetSequenceBounds, ir.SyncProgramOp)
MODULES = {
    Dialect.beta1: ("neuronxcc.nki.isa", "neuronxcc.nki.language"),
    Dialect.nki: ("nki.isa", "nki.language", "nki.collectives"),
}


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
    """Whether the verifier and the function's dialect both take the instruction with this value in the field."""
    if function.dialect is Dialect.beta1 and value in NKI_ONLY_OPS:
        return False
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
    # One use for each dialect and type of tile is enough: beyond that, only the field decides.
    uses = {
        (function.dialect, *(tile.dtype for tile in op.accesses())): (function, op)
        for function, op in golden_uses(kind)
    }
    return any(accepts(function, op, field, value) for function, op in uses.values())


def test_has_a_numpy_meaning(kind):
    assert kind in MEANINGS


def test_has_a_front_end_function_in_each_of_its_dialects(kind):
    for dialect in kind.dialects:
        name = RENAMED.get(kind, kind.mnemonic) if dialect is Dialect.nki else kind.mnemonic
        assert any(callable(vars(importlib.import_module(module)).get(name)) for module in MODULES[dialect]), dialect


def test_is_in_golden_cases_of_exactly_its_dialects(kind):
    assert {function.dialect for function, _ in golden_uses(kind)} == set(kind.dialects)


def test_is_masked_in_a_golden_case_of_beta1_alone(kind):
    masked = {function.dialect for function, op in golden_uses(kind) if op.mask != ALWAYS}
    assert masked == (set() if kind in TAKE_NO_MASK else {Dialect.beta1} & set(kind.dialects))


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
