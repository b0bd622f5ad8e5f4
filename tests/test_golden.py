import copy

import black
import numpy as np
import pytest
from golden_cases import GOLDEN, NAMES, load

import nki_roundtrip as rt
from nki_roundtrip.roundtrip import arrays_in, check_launch
from penguin_ir import verify

pytestmark = pytest.mark.parametrize("name", NAMES)


def test_round_trips(name):
    launch = load(name).launch
    verify(launch.function)
    outputs = check_launch(launch)
    assert not any(np.isnan(array.astype(np.float32)).all() for array in outputs.values())


def test_prints_the_stored_text(name, request):
    text, stored = rt.to_source(load(name).launch.function), GOLDEN / "printed" / name
    if request.config.getoption("--update-golden"):
        stored.write_text(text, encoding="utf-8")
    assert text == stored.read_text(encoding="utf-8")


def test_text_is_as_black_would_write_it(name):
    text = rt.to_source(load(name).launch.function)
    assert black.format_str(text, mode=black.Mode(line_length=10**9)) == text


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
