"""Each mistake gives one message, with its place, the user's names and a fix."""

import numpy as np
import pytest
from cli_scripts import GATHER, IMPORTS, MISSPELT, SCALE, X, line_of, script

import printer

COMMANDS = ("print", "check", "simulate")


def kernel(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    head = "@nki.jit\ndef kernel(big):\n    out = nl.ndarray((128, 8), dtype=big.dtype, buffer=nl.shared_hbm)\n"
    return script(f"{head}{body}    return out", "kernel(np.ones((256, 8), np.float32))")


MISTAKES = {
    "syntax-error": (kernel("tile = nl.load(big[0:128, :]  # here"), []),
    "unknown-name": (kernel("tile = nl.lod(big[0:128, :])  # here"), ["`lod`", "did you mean `load`"]),
    "shape-mismatch": (
        kernel("wide = nl.load(big[0:128, :])", "narrow = nl.load(big[0:128, 0:3])", "wide[...] = narrow  # here"),
        ["`wide`", "`narrow`", "(128, 8)", "(128, 3)"],
    ),
    "tensor-access-out-of-bound": (
        kernel("for step in nl.sequential_range(3):", "    tile = nl.load(big[nl.ds(step * 128, 128), :])  # here"),
        ["`big`", "index 256", "step = 2"],
    ),
    "num-partition-exceed-arch-limit": (kernel("tall = nl.load(big)  # here"), ["`tall`", "256", "128"]),
    "argument-mismatch": (script(SCALE, "scale()  # here"), ["`scale`", "'x'"]),
    "unsupported-dtype": (script(SCALE.replace("@nki.jit", "@nki.jit  # here"), "scale(np.ones((2, 4)))"), ["`x`"]),
    "unsupported-module": (script("import neuronxcc.nki.nccl  # here"), ["neuronxcc.nki.nccl"]),
}
UNUSABLE_FILES = {
    "no-kernel": ("# here\nanswer = 42\n", ["@nki.jit"]),
    "missing-arguments": (script(SCALE.replace("@nki.jit", "@nki.jit  # here")), ["`scale`", "`x`", "--arg 'x="]),
}


@pytest.mark.parametrize(
    ("code", "command"),
    [(code, command) for code in MISTAKES for command in (*COMMANDS, "run")]
    + [(code, command) for code in UNUSABLE_FILES for command in COMMANDS],
)
def test_one_message(cli, write, code, command):
    text, fragments = (MISTAKES | UNUSABLE_FILES)[code]
    write(text)
    result = cli(command, "k.py", status=1)
    assert result.stderr.startswith(f"k.py:{line_of(text, '# here')}: error[{code}]")
    assert result.stderr.count("error[") == result.stderr.count("  fix: ") == 1
    assert all(fragment in result.stderr for fragment in fragments), result.stderr
    assert "nki_roundtrip" not in result.stderr
    assert result.stdout == "" or result.stdout.startswith("FAIL k.py")


@pytest.mark.parametrize("command", COMMANDS)
def test_an_error_that_the_script_catches_still_surfaces_once(cli, write, command):
    write(script(MISSPELT, X, "for _ in range(3):\n try:\n  misspelt(x)\n except Exception:\n  pass"))
    assert cli(command, "k.py", status=1).stderr.count("error[unknown-name]") == 1


@pytest.mark.parametrize("launch", ["y = {}", "{}", "try:\n y = {}\nexcept IndexError:\n pass"])
@pytest.mark.parametrize("command", ["check", "simulate"])
def test_an_index_that_is_bad_only_at_run_time(cli, write, command, launch):
    write(script(GATHER, X, launch.format("gather(x, np.int32([[0], [7]]))")))
    result = cli(command, "k.py", status=1)
    assert result.stderr.count("error[") == 1
    assert "index 7, read from `chosen`" in result.stderr


def test_such_an_index_does_not_keep_the_kernel_from_being_printed(cli, write):
    write(script(GATHER, X, "try:\n y = gather(x, np.int32([[0], [7]]))\nexcept IndexError:\n pass"))
    result = cli("print", "k.py")
    assert "def gather(" in result.stdout
    assert result.stderr.count("index 7") == 1


def test_a_python_error_in_a_helper_shows_its_callers(cli, write):
    text = write(script("def helper():\n return 1 // 0", "@nki.jit\ndef kernel():\n y = helper()", "kernel()"))
    first, _, caller = cli("print", "k.py", status=1).stderr.splitlines()[:3]
    assert first.startswith(f"k.py:{line_of(text, '1 // 0')}: error[python-error]: ZeroDivisionError")
    assert caller == f"  called from k.py:{line_of(text, 'y = helper')}"


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_a_file_that_python_cannot_decode(cli, write, encoding):
    write(script('name = "é"', SCALE).encode(encoding))
    assert "error[syntax-error]" in cli("print", "k.py", status=1).stderr


@pytest.mark.parametrize(
    ("args", "fragment"),
    [
        (["print", "absent.py"], "there is no file absent.py"),
        (["print", "."], "is a folder"),
        (["print", "k.py", "--arg", "x"], "not NAME=VALUE"),
        (["print", "k.py", "--arg", "x=float33[2,4]"], "use one of"),
        (["print", "k.py", "--arg", "x=float32[-2,4]"], "float32[128,512]"),
        (["print", "k.py", "--arg", "x=float32[2,,4]"], "float32[128,512]"),
        (["print", "k.py", "--arg", "x=float32[2,", "4]"], "put quotes round an argument"),
        (["print", "k.py", "--arg", "x=all.npz"], "a .npy file of its own"),
        (["print", "k.py:scale"], "two colons"),
        (["print", "k.ipynb"], "nbconvert"),
        (["print", "k.py", "--arg", "x={[]: 1}"], "Python literal"),
        (["print", "k.py", "--arg", "x=absent.npy"], "cannot read absent.npy"),
        (["print", "k.py", "--arg", "x=text.npy"], "as numpy.save writes it"),
        (["print", "k.py", "--arg", "x=objects.npy"], "as numpy.save writes it"),
        (["print", "k.py", "--grid", "0"], "not a grid"),
        (["print", "k.py", "--target", "trn9"], "trn1"),
        (["print", "k.py", "-o", "k.py"], "the kernel's own file"),
        (["simulate", "k.py", "--watch", "typo"], "Watch one of: tile, scaled, out"),
        (["run", "absent.py"], "there is no file absent.py"),
        (["run", "-m", "absent"], "there is no module absent"),
        (["run", "-m", "json.absent"], "there is no module json.absent"),
        (["run", "-m", "k.py"], "there is no module k.py"),
        (["run", "-m", "email"], "no __main__.py"),
    ],
)
def test_wrong_usage(cli, write, args, fragment):
    write(script(SCALE, X, "scale(x)"))
    write("1, 2, 3", "text.npy")
    write("{}", "k.ipynb")
    np.save("objects.npy", np.array([{}]))
    assert fragment in cli(*args, status=2).stderr


def test_wrong_names_list_the_right_ones(cli, write):
    write(script(SCALE, X, "scale(x)"))
    assert "choose one of scale" in cli("print", "k.py::other", status=1).stderr
    assert "one of x, factor" in cli("print", "k.py", "--arg", "y=1", status=1).stderr


def test_a_shape_without_a_type_shows_how_to_write_a_tensor(cli, write):
    write(script(SCALE))
    assert "float32[128,512]" in cli("print", "k.py", "--arg", "x=[2,4]", status=1).stderr


def test_a_folder_without_kernels_does_not_pass(cli, write):
    write(IMPORTS)
    assert "no kernel" in cli("check", ".", status=1).stderr


@pytest.mark.parametrize("args", [["print"], ["check"], ["run", "--roundtrip"]])
def test_a_fault_of_ours_says_so(cli, write, monkeypatch, args):
    monkeypatch.setattr(printer, "_CODEGENS", {})
    write(script(SCALE, X, "try:\n scale(x)\nexcept KeyError:\n pass"))
    assert "a fault in nki-roundtrip, not in your kernel" in cli(*args, "k.py", status=3).stderr


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)])
def test_help_warns_that_loading_runs_the_file(cli, command):
    assert "Loading a kernel runs its file" in " ".join(cli(*command, "--help").stdout.split())


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("nisa.reciprocal(data=tile)", "pass it as `dst`"),
        ("nisa.activation(tile, nl.exp, tile, mask=None)", "unexpected keyword argument 'mask'"),
    ],
)
def test_wrong_arguments_to_an_instruction_are_the_callers_error(cli, write, call, expected):
    imports = "import nki, nki.isa as nisa, nki.language as nl"
    write(f"{imports}\n@nki.jit\ndef k():\n    tile = nl.ndarray((4, 4), nl.float32)\n    {call}\nk()\n")
    message = cli("print", "k.py", status=1).stderr
    assert message.startswith("k.py:5: error[python-error]") and expected in message


@pytest.mark.parametrize("call", ["nl.expand_dims(t, t)", "nl.zeros((2, 4), dtype=[1])"])
def test_an_argument_of_the_wrong_kind_is_the_kernels_error(cli, write, call):
    text = write(script(f"\n@nki.jit\ndef wrong(x):\n    t = nl.load(x)\n    {call}  # here\n", X, "wrong(x)"))
    assert cli("print", "k.py", status=1).stderr.startswith(f"k.py:{line_of(text, '# here')}: error[invalid-argument]")
