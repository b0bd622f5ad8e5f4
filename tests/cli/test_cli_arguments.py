"""Where a kernel's arguments come from: flags, the file's launches, and annotations."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from cli_scripts import MISSPELT, NEGATE, ROWS, SCALE, X, script

from nki_roundtrip.loading.flags import parse_argument
from nki_roundtrip.tracing.arguments import spec

LEAVES_A_MARK = "if __name__ == '__main__':\n open('mark', 'w').close()"


def simulated(cli, *args):
    cli("simulate", *args, "-o", "out.npz")
    with np.load("out.npz") as saved:
        return saved["out"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("bfloat16[128,512]", spec((128, 512), "bfloat16")),
        ("bf16[128, 512]", spec((128, 512), "bfloat16")),
        ("np.int8[4x2]", spec((4, 2), "int8")),
        ("f32[7]", spec((7,), "float32")),
        (" jnp.float16 [ 2, 3, ]", spec((2, 3), "float16")),
        ("fp8_e5m2[2]", spec((2,), "float8_e5m2")),
        ("fp8[2]", spec((2,), "float8_e4m3")),
        ("float16", np.dtype(np.float16)),
        ("1e-5", 1e-5),
        ("-inf", -np.inf),
        ("(2, 3)", (2, 3)),
        ("'a=b'", "a=b"),
        ("None", None),
    ],
)
def test_spellings(text, value):
    assert parse_argument(f"x={text}") == ("x", value)


def test_complete_flags_keep_the_file_from_running_as_main(cli, write):
    write(script(SCALE, LEAVES_A_MARK))
    text = cli("print", "k.py", "--arg", "x=bfloat16[3,5]", "--arg", "factor=0.25", "--target", "Trn2").stdout
    assert all(part in text for part in ("nt.tensor[[3, 5], nl.bfloat16]", "0.25", 'platform_target="trn2"'))
    assert not Path("mark").exists()


def test_flags_override_part_of_a_recorded_launch(cli, write):
    write(script(SCALE, X, "assert scale(x, 3.0)[1, 3] == 21"))
    np.testing.assert_array_equal(simulated(cli, "k.py", "--arg", "factor=5.0"), np.arange(8).reshape(2, 4) * 5)


@pytest.mark.parametrize(
    ("grid", "printed"),
    [("4", "[4]"), ("4,2", "[4, 2]"), ("(4, 2)", "[4, 2]"), ("4x2", "[4, 2]"), ("nc(2)*2", "(nl.nc(2), 2)]")],
)
def test_grid(cli, write, grid, printed):
    write(script(ROWS))
    assert f"{printed}, x)" in cli("print", "k.py", "--arg", "x=f32[4,4]", "--grid", grid).stdout


@pytest.mark.parametrize(
    "convert",
    [np.float32, np.asfortranarray, lambda x: x.astype(">f4"), lambda x: x.astype(ml_dtypes.bfloat16), np.int16],
)
def test_npy_input(cli, write, convert):
    write(script(SCALE))
    values = np.arange(8, dtype=np.float32).reshape(2, 4)
    np.save("x.npy", convert(values))
    np.save("three.npy", 3.0)
    result = simulated(cli, "k.py", "--arg", "x=x.npy", "--arg", "factor=three.npy")
    np.testing.assert_array_equal(result, values * 3)


def test_shapes_get_values_that_vary_and_repeat(cli, write):
    write(script(SCALE))
    first, second = (simulated(cli, "k.py", "--arg", "x=f32[2,4]") for _ in range(2))
    assert len(np.unique(first)) == 8
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("preamble", ["", "from __future__ import annotations\n"])
def test_annotations_and_defaults(cli, write, preamble):
    write(preamble + script(SCALE.replace("(x, factor", "(x: nt.tensor[[6, 2], np.float16], factor")))
    assert cli("check", "k.py").stdout == "ok   k.py::scale(x=float16[6,2])\n"


def test_a_dummy_is_traced_and_gives_a_shape(cli, write):
    write(script(SCALE, "print('shape', scale(nt.tensor[[6, 2], np.float16]).shape)"))
    assert cli("run", "k.py").stdout == "shape (6, 2)\n"
    assert cli("simulate", "k.py").stdout.startswith("out: float16[6,2]")


def test_values_are_those_at_the_launch(cli, write):
    write(script(SCALE, X, "scale(x)\nx[...] = -1"))
    np.testing.assert_array_equal(simulated(cli, "k.py"), np.arange(8).reshape(2, 4) * 2)


def test_a_launch_is_simulated_only_if_its_result_is_used(cli, write):
    noisy = SCALE.replace("    return", "    nl.device_print('ran', tile)\n    return")
    write(script(noisy, X, "scale(x)"))
    assert "ran" not in cli("print", "k.py").stderr
    write(script(noisy, X, "y = scale(x)"))
    assert "ran" in cli("print", "k.py").stderr


def test_several_launches_are_listed_and_can_be_picked(cli, write):
    write(script(SCALE, NEGATE, X, "negate(scale(x))\nscale(x)\nscale(x[:1])"))
    listing = cli("print", "k.py", status=2).stderr
    assert "1. scale(x=float32[2,4]) at k.py:" in listing
    assert "3. scale(x=float32[1,4])" in listing and "4." not in listing
    assert "def negate(" in cli("print", "k.py", "--launch", "2").stdout
    cli("print", "k.py", "--launch", "4", status=2)
    assert cli("check", "k.py").stdout.count("ok   ") == 3
    np.testing.assert_array_equal(simulated(cli, "k.py::negate"), np.arange(8).reshape(2, 4) * -2)


def test_simulate_tells_launches_apart_by_their_values(cli, write):
    write(script(SCALE, X, "scale(x)\nscale(x)\nscale(x + 1)"))
    assert "def scale(" in cli("print", "k.py").stdout
    cli("simulate", "k.py", status=2)
    assert simulated(cli, "k.py", "--launch", "2")[0, 0] == 2


def test_a_name_stops_the_script_at_its_first_launch(cli, write):
    write(script(SCALE, X, "try:\n scale(x)\nexcept Exception:\n pass", LEAVES_A_MARK))
    cli("print", "k.py::scale")
    assert not Path("mark").exists()


def test_a_bare_except_does_not_turn_one_launch_into_several(cli, write):
    write(script(SCALE, X, "for n in (1, 2):\n try:\n  scale(x[:n])\n except:\n  pass"))
    assert "[[1, 4]" in cli("print", "k.py::scale").stdout


def test_a_failure_after_the_launch_is_reported(cli, write):
    write(script(SCALE, X, "scale(x)\nraise RuntimeError('no device')"))
    result = cli("print", "k.py")
    assert "def scale(" in result.stdout
    assert "warning" in result.stderr and "RuntimeError: no device" in result.stderr


def test_a_failure_before_the_launch_is_named_beside_the_flags(cli, write):
    text = write(script(SCALE, "import a_device_library"))
    message = cli("print", "k.py", status=1).stderr
    assert f"fails at k.py:{len(text.splitlines())}" in message
    assert "a_device_library" in message and "--arg 'x=" in message


@pytest.mark.parametrize("flags", [[], ["--arg", "x=f32[2,4]"]])
def test_check_goes_on_past_a_broken_kernel(cli, write, flags):
    write(script(SCALE, MISSPELT, X, "scale(x)\nmisspelt(x)"))
    result = cli("check", "k.py", *flags, status=1)
    assert result.stdout == "ok   k.py::scale(x=float32[2,4])\nFAIL k.py::misspelt\n"
    assert result.stderr.count("error[") == 1
    assert result.stderr.endswith("1 passed, 1 failed\n")
