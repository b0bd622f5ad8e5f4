"""Every golden kernel is ported to the other dialect and gives the same values, or is refused by name."""

from pathlib import Path

import numpy as np
import pytest
from golden_cases import NAMES, load
from porting_support import sound_port

import nki_roundtrip as rt
from nki_roundtrip.api import port
from nki_roundtrip.roundtrip import outputs_of, round_trip

BETA1 = [name for name in NAMES if name.startswith("beta1/")]
# What each refusal must name.
REFUSED = {
    "beta1/cumulative.py": "`mod`",
    "beta1/custom_ops.py": "builtin_custom_op",
    "beta1/loop_reductions.py": "loop_reduce",
    "beta1/scans.py": "`divide`",
    "beta1/tensor_scalar_operators.py": "`mod`",
    "beta1/tensor_scalar_reduce.py": "`mod`",
    "beta1/tensor_tensor_operators.py": "`mod`",
}
# They take cosines, which become sines of a shifted angle.
ROUNDED = {"beta1/activation_functions.py"}
PORTED = [name for name in BETA1 if name not in REFUSED]


def assert_same_outputs(name, ported):
    launch = load(name).launch
    before, after = (outputs_of(each, launch.input_arrays(), fast=False) for each in (launch.function, ported))
    for mine, theirs in zip(before.values(), after.values(), strict=True):
        assert (mine.shape, mine.dtype) == (theirs.shape, theirs.dtype)
        if name in ROUNDED:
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


# Today's NKI has what these need only in forms that Beta 1 lacks.
ONE_WAY = {f"beta1/{stem}.py" for stem in ("dma_options", "flow_device_loops", "random_numbers")}


@pytest.mark.parametrize("name", [name for name in PORTED if name not in ONE_WAY])
def test_ports_there_and_back(name):
    there = port(load(name).launch.function, "nki")
    assert_same_outputs(name, round_trip(port(there, "beta1")).retraced)
