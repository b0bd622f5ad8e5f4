"""Random kernels survive the round trip, and every executor gives what plain numpy does. See docs/testing.md."""

import functools
import os
from collections import Counter
from random import Random

import hypothesis
import pytest
from generated_kernels import Case
from hypothesis import strategies as st
from kernel_statements import FEATURES

from penguin_ir.dtypes import DTYPES
from penguin_ir.enums import Dialect
from penguin_ir.instructions.base import INSTRUCTIONS

USUAL_KERNELS = 700
KERNELS = int(os.environ.get("GENERATED_KERNELS", USUAL_KERNELS))
SEED = int(os.environ.get("GENERATED_SEED", 0))

ADDRESSES = {"beta1": {"ModuloPlacement", "ListedPlacement"}, "nki": {"AddressPlacement"}}
# The instructions and types that no kernel contains, and why.
NOT_GENERATED = {
    "beta1": dict.fromkeys(
        ("float8_e8m0fnu", "float8_e4m3fn_x4", "float8_e5m2_x4", "float4_e2m1fn_x4"), "Beta 1 has no microscaling"
    ),
    "nki": {},
}


@functools.cache
def run(dialect):
    """Counts the kernels that had each check, and those that contain each instruction and type."""
    checks, contents, turns = Counter(), Counter(), {}
    features = FEATURES[dialect] + [None] * (len(FEATURES[dialect]) // 2)

    @hypothesis.seed(SEED)
    @hypothesis.settings(max_examples=KERNELS // 2, phases=[hypothesis.Phase.generate], report_multiple_bugs=False)
    @hypothesis.given(st.integers())
    def holds(number):
        # The features take turns, so that none is missed whatever is drawn.
        feature = features[turns.setdefault(number, len(turns)) % len(features)]
        # Hypothesis favours the same small numbers under every seed.
        case = Case.from_random(dialect, Random(f"{SEED} {number}"), feature)
        try:
            made, names = case.check()
        except Exception:
            case = case.shrunk()
            hypothesis.note(str(case))
            case.check()
            raise
        checks.update(["kernels", *made])
        contents.update(names)

    holds()
    return checks, contents


@pytest.mark.parametrize(("dialect", "ported"), [("beta1", 0.8), ("nki", 0.45)])
def test_generated_kernels(dialect, ported):
    checks, _ = run(dialect)
    print(dialect, dict(checks))
    assert checks["modelled"] > 0.9 * (KERNELS // 2)
    assert checks["ported"] > ported * (KERNELS // 2)
    assert checks["random"] < 0.15 * (KERNELS // 2)


@pytest.mark.skipif(KERNELS < USUAL_KERNELS, reason="too few kernels to contain everything")
@pytest.mark.parametrize("dialect", FEATURES)
def test_every_instruction_type_and_kind_of_address_is_generated(dialect):
    instructions = {kind.__name__ for kind in INSTRUCTIONS if Dialect[dialect] in kind.dialects}
    _, contents = run(dialect)
    assert {*instructions, *DTYPES, *ADDRESSES[dialect]} - contents.keys() == NOT_GENERATED[dialect].keys()
