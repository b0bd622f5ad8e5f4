import copy

import black
import numpy as np
import pytest
from click.testing import CliRunner
from golden_cases import GOLDEN, NAMES, load

import nki_roundtrip as rt
from nki_roundtrip.cli import main
from nki_roundtrip.roundtrip import arrays_in, check_launch
from penguin_ir import verify

each_case = pytest.mark.parametrize("name", NAMES)

COMMAND = "golden golden/kernels --root golden/kernels --dir golden/printed --exact"


def test_every_case_matches_its_golden(monkeypatch):
    monkeypatch.chdir(GOLDEN.parent)
    result = CliRunner().invoke(main, COMMAND)
    problems = [line for line in result.output.splitlines() if not line.startswith("ok ")]
    assert problems == [f"{len(NAMES)} passed, 0 failed"], "\n".join([f"nki-roundtrip {COMMAND}", *problems])


@each_case
def test_round_trips(name):
    launch = load(name).launch
    verify(launch.function)
    outputs = check_launch(launch)
    assert not any(np.isnan(array.astype(np.float32)).all() for array in outputs.values())


@each_case
def test_text_is_as_black_would_write_it(name):
    text = rt.to_source(load(name).launch.function)
    assert black.format_str(text, mode=black.Mode(line_length=10**9)) == text


@each_case
def test_matches_numpy(name):
    launch, variables = load(name)
    expected = list(arrays_in(variables["reference"](**copy.deepcopy(launch.arguments))))
    results = list(arrays_in(rt.simulate(launch.function, *launch.input_arrays())))
    assert expected
    for result, wanted in zip(results, expected, strict=True):
        assert result.shape == wanted.shape
        if result.dtype.kind in "iub":
            np.testing.assert_array_equal(result, wanted)
        else:
            tolerance = variables.get("TOLERANCE", 1e-5)
            np.testing.assert_allclose(result.astype("f8"), wanted.astype("f8"), rtol=tolerance, atol=tolerance)
