"""Every golden kernel is ported to the other dialect and gives the same values, or is refused by name."""

from enum import Enum
from pathlib import Path

import numpy as np
import pytest
from golden_cases import NAMES, load
from porting_support import sound_port

import nki_roundtrip as rt
from nki_roundtrip.api import port
from nki_roundtrip.roundtrip import outputs_of, round_trip
from penguin_ir import DeviceLoop, walk
from penguin_ir import instructions as ir
from penguin_ir.enums import LANGUAGE_ONLY_OPS, ALUOpcode

BETA1 = [name for name in NAMES if name.startswith("beta1/")]
# What each refusal must name.
REFUSED = {
    "beta1/cumulative.py": "`mod`",
    "beta1/custom_ops.py": "builtin_custom_op",
    "beta1/loop_reductions.py": "loop_reduce",
    "beta1/scans.py": "`divide`",
    "beta1/tensor_scalar_reduce.py": "`mod`",
}
PORTED = [name for name in BETA1 if name not in REFUSED]


def may_round(op):
    """The rewrites that docs/porting.md lists: operators that are spelled out, and sums over a smaller slice."""
    operators = {value for value in vars(op).values() if isinstance(value, Enum)} & LANGUAGE_ONLY_OPS
    is_sum = isinstance(op, ir.MatMulOp | ir.TensorReduceOp) or getattr(op, "reduce_op", None) is ALUOpcode.add
    return bool({each.name for each in operators} - {"floor"} or (is_sum and op.mask.tile_axes()))


def assert_same_outputs(name, ported):
    launch = load(name).launch
    before, after = (outputs_of(each, launch.input_arrays(), fast=False) for each in (launch.function, ported))
    for mine, theirs in zip(before.values(), after.values(), strict=True):
        assert (mine.shape, mine.dtype) == (theirs.shape, theirs.dtype)
        if any(may_round(op) for op in walk(launch.function.body) if isinstance(op, ir.Instruction)):
            np.testing.assert_allclose(theirs, mine, rtol=1e-5, atol=1e-5)
        else:
            assert mine.tobytes() == theirs.tobytes()


def assert_points_into(error, name):
    assert error.code == "cannot-port"
    assert Path(error.location[0]).as_posix().endswith(name)


@pytest.mark.parametrize("name", PORTED)
def test_ports_to_todays_nki(name):
    assert_same_outputs(name, sound_port(load(name).launch.function))


@pytest.mark.parametrize(("name", "cause"), REFUSED.items())
def test_is_refused_with_its_line_and_cause(name, cause):
    with pytest.raises(rt.KernelError, match=cause) as refusal:
        port(load(name).launch.function, "nki")
    assert_points_into(refusal.value, name)


@pytest.mark.parametrize("name", sorted(set(NAMES) - set(BETA1)))
def test_ports_to_beta1_or_says_what_it_lacks(name):
    try:
        ported = port(load(name).launch.function, "beta1")
    except rt.KernelError as error:
        assert_points_into(error, name)
        assert "Beta 1" in error.message or "beta1" in error.message
    else:
        assert_same_outputs(name, round_trip(ported).retraced)


@pytest.mark.parametrize("name", PORTED[::3])
def test_ports_there_and_back(name):
    there = port(load(name).launch.function, "nki")
    if any(isinstance(s, DeviceLoop | ir.DMAComputeOp | ir.SetRngSeedOp) for s in walk(there.body)):
        with pytest.raises(rt.KernelError, match="Beta 1 has no"):
            port(there, "beta1")
    else:
        assert_same_outputs(name, round_trip(port(there, "beta1")).retraced)
