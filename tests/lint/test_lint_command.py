import json

import numpy as np
import pytest
from click.testing import CliRunner
from lint_twins import Twins, marked_lines

import nki_roundtrip as rt
from nki_roundtrip.cli import main


@pytest.fixture
def lint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *flags):
        (tmp_path / "kernel.py").write_text(text)
        return CliRunner().invoke(main, ["lint", "kernel.py", *flags])

    return run


def script(body, dialect="nki", **options):
    return Twins(dialect, "", "", body, **options).text(is_faulty=True)


def listed(result):
    return [(found["line"], found["code"]) for found in json.loads(result.stdout)]


MISALIGNED = """
t = nl.load(x)
for step in range(8):
    nisa.memset(t[1 + step : 9 + step], 0.0){}
nisa.dma_copy(out, t)
"""


def test_a_finding_in_a_loop_is_shown_once_with_its_line_and_fix(lint):
    result = lint(script(MISALIGNED.format("")))
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "kernel.py:11: error[start-partition]: memset: dst `t` starts at partition 1, "
        "and a tile of its size can start only at 0 or 32 or 64 or 96, when step = 0",
        "    nisa.memset(t[1 + step : 9 + step], 0.0)",
        "  fix: move it there first with nisa.dma_copy, which can start anywhere",
    ]
    assert result.stderr == "1 error and 0 warnings in 1 file\n"


def test_json_and_a_warning_that_leaves_the_status_alone(lint, tmp_path):
    result = lint(script("print('noise')\nnisa.dma_copy(out, nl.divide(nl.load(x), 3.0))"), "--json")
    assert result.exit_code == 0
    assert json.loads(result.stdout) == [
        {
            "code": "unsupported-operator",
            "severity": "warning",
            "file": str(tmp_path / "kernel.py"),
            "line": 10,
            "message": "tensor_scalar: no instruction divides",
            "fix": "multiply by the result of nisa.reciprocal",
            "called_from": [],
        }
    ]


@pytest.mark.parametrize(
    ("comment", "is_silent"),
    [
        ("  # nki-roundtrip: ignore", True),
        ("  # noqa: E501  # nki-roundtrip: ignore[race, start-partition] as the compiler moves it", True),
        ("  # nki-roundtrip: ignore[race]", False),
        ("  # nki-roundtrip: ignore[start-partition", False),
        ("; '# nki-roundtrip: ignore '", False),
        ("\n    pass  # nki-roundtrip: ignore", False),
    ],
)
def test_a_comment_silences_its_own_line(lint, comment, is_silent):
    assert lint(script(MISALIGNED.format(comment))).exit_code == (not is_silent)


def test_a_comment_may_stand_at_the_end_of_a_long_call_or_on_a_caller(lint):
    body = """
    def clear(part):
        nisa.memset(part, 0.0)
    t = nl.load(x)
    clear(t[1:9])  # nki-roundtrip: ignore
    nisa.memset(
        t[2:9], 0.0
    )  # nki-roundtrip: ignore
    nisa.dma_copy(out, t)
    """
    assert lint(script(body)).exit_code == 0
    assert listed(lint(script(body + "clear(t[3:11])"), "--json")) == [(10, "start-partition")]


def test_each_call_of_a_helper_has_its_own_finding(lint):
    body = "def clear(part):\n    nisa.memset(part, 0)\nt = nl.load(x)\nclear(t[1:9])\nclear(t[2:9])\nnl.store(out, t)"
    found = json.loads(lint(script(body), "--json").stdout)
    assert [(each["line"], *(call["line"] for call in each["called_from"])) for each in found] == [(10, 12), (10, 13)]


@pytest.mark.parametrize(
    ("loop", "witness"),
    [
        ("for j in range(len(x.shape) + 2):", "j = 1"),
        ("for j in range(32, 36):", "j_repeat = 1"),
        ("for j in range(4):\n    if j == 0: nisa.memset(t[:1], 1.0); continue", "j_repeat = 0"),
    ],
)
def test_a_witness_bears_a_variables_name_only_if_it_is_that_variables_value(lint, loop, witness):
    text = script(f"t = nl.load(x)\n{loop}\n    nisa.memset(t[j : j + 1], 0.0)\nnisa.dma_copy(out, t)")
    assert f", when {witness}\n" in lint(text).stdout


SEVERAL = {
    "beta1": """
    t, blank = nl.load(x), nl.ndarray((128, 32), x.dtype)
    for i in nl.affine_range(2):
        part = nl.load(x[:, nl.ds(32 * i + 1, 32)])  # here
    nisa.nc_matmul(t, nl.zeros((128, 600), x.dtype))  # here
    nl.store(x, t)  # here
    nl.store(out[:, 32:], blank)  # here
    nl.store(out[:, :32], t[:, :32])
    """,
    "nki": """
    t, blank = nl.load(x), nl.ndarray((128, 32), x.dtype)
    part = nl.load(x[:, 33:65])  # here
    nisa.tensor_tensor(t, t, part, nl.add)  # here
    nisa.memset(t[1:], 0.0)  # here
    nisa.dma_copy(out[:, 32:], blank)  # here
    nisa.dma_copy(out[:, :32], t[:, :32])
    """,
}


@pytest.mark.parametrize("dialect", SEVERAL)
def test_one_run_goes_on_past_what_the_tracer_refuses(lint, dialect):
    text = script(SEVERAL[dialect], dialect)
    found = listed(lint(text, "--json", "--target", "trn1"))
    assert [line for line, _ in found] == marked_lines(text)
    assert (found[0][1], found[-1][1]) == ("tensor-access-out-of-bound", "unwritten-read")
    assert CliRunner().invoke(main, ["print", "kernel.py"]).exit_code == 1


def test_lines_that_are_alike_keep_their_own_findings(lint):
    stores = "".join(f"nisa.dma_copy(out[:, {at}], t[:, {at}])\n" for at in range(4))
    text = script("t = nl.ndarray((128, 4), x.dtype)\nnisa.memset(t[:, :3], 0.0)\n" + stores, shape=(128, 4))
    assert listed(lint(text, "--json")) == [(14, "unwritten-read")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import nki\ndef broken(:\n", (2, "syntax-error")),
        (script("nl.lod(x)"), (9, "unknown-name")),
        (script("1 / 0"), (9, "python-error")),
    ],
)
def test_errors_that_end_a_trace_have_the_same_form(lint, text, expected):
    result = lint(text, "--json")
    assert (result.exit_code, listed(result)) == (1, [expected])


def test_a_script_that_stops_early_says_so(lint):
    result = lint(script("nisa.dma_copy(out, x)") + "raise ValueError\n", "--json")
    assert (result.exit_code, listed(result)) == (0, [(13, "partly-checked")])


def two_kernels(first_launch):
    first = script("nisa.dma_copy(out, x[:, 1:65])").replace("\nkernel(", f"\n{first_launch}(")
    return first + script(MISALIGNED.format("")).replace("kernel", "second")


def test_a_launch_that_is_refused_does_not_hide_the_next(lint):
    text = two_kernels("kernel")
    assert listed(lint(text, "--json")) == [(9, "tensor-access-out-of-bound"), (23, "start-partition")]
    assert listed(CliRunner().invoke(main, ["lint", "kernel.py::second", "--json"])) == [(23, "start-partition")]


def test_a_kernel_that_the_script_cannot_reach_is_named(lint):
    text = script(MISALIGNED.format("")).replace("kernel", "second").rpartition("\nsecond(")[0]
    result = lint(text + script("nisa.dma_copy(out, x[:, 1:65])").replace("\nkernel(", "\ny = kernel("))
    assert "warning[partly-checked]: the script stopped before it launched `second`" in result.stdout


def test_the_target_that_is_asked_for_is_the_only_one_checked(lint, monkeypatch):
    monkeypatch.setenv("NEURON_PLATFORM_TARGET_OVERRIDE", "trn2")
    text = script("t = nl.load(x)\nnisa.exponential(t, t)\nnisa.dma_copy(out, t)")
    assert (lint(text).exit_code, lint(text, "--target", "trn3").exit_code) == (1, 0)


def test_a_fault_that_the_scripts_own_simulation_meets_is_an_error(lint):
    text = script(
        "rows = nl.load(x[:, :1]) + 200\nnl.store(out, nl.load(x[rows, nl.arange(64)[None, :]]))",
        "beta1",
        dtype="int32",
    )
    result = lint(text.replace("\nkernel(", "\nresult = kernel("), "--json")
    assert (result.exit_code, listed(result)) == (1, [(12, "tensor-access-out-of-bound")])


SINE = "t = nl.load(x)\nnisa.activation(t, nl.sin, t, scale=9.0)\nnisa.dma_copy(out, t)"


def test_values_are_checked_only_on_request_and_made_up_ones_only_warn(lint):
    text = script(SINE)
    assert (lint(text).exit_code, lint(text, "--values").exit_code) == (0, 1)
    seeded = lint(text, "--values", "--arg", "x=float32[8,8]")
    assert seeded.exit_code == 0
    assert "warning[activation-range]: with seeded values, sin" in seeded.stdout


def test_a_folder_is_searched(lint, tmp_path):
    (tmp_path / "helpers.py").write_text("import nki\n")
    (tmp_path / "sound.py").write_text(script("nisa.dma_copy(out, x)"))
    (tmp_path / "unsound.py").write_text(script(MISALIGNED.format("")))
    result = CliRunner().invoke(main, ["lint", "."])
    assert (result.exit_code, result.stderr) == (1, "1 error and 0 warnings in 2 files\n")


def test_from_python_with_and_without_values():
    function = rt.from_source(script(SINE))
    assert rt.lint(function) == []
    (found,) = rt.lint(function, np.ones((128, 64), np.float32))
    assert (found.severity, found.code, found.statement.mnemonic) == ("error", "activation-range", "activation")
    with pytest.raises(rt.KernelError, match="argument-mismatch"):
        rt.lint(function, np.ones((2, 2), np.float32))
