"""Files, paths and streams as people bring them."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from cli_scripts import IMPORTS, SCALE, X, script

LAUNCHING = script(SCALE, X, "scale(x)")
# Only with its source can `range` be traced as a loop, and `if` as a branch.
LOOPING = script(SCALE.replace("    nl.store", "    for i in range(3):\n      if i:\n        nl.store"), X, "scale(x)")


@pytest.mark.parametrize(
    "path", ["my dir/v1.2-x/my-kernel.v2.py", "./-k.py", "ядро é.py", "k[1].py", "a::b.py", "no_suffix", "random.py"]
)
def test_any_path_prints_the_same(cli, write, path):
    write(LOOPING)
    write(LOOPING, path)
    assert cli("print", path).stdout == cli("print", f"{path}::scale").stdout == cli("print", "k.py::").stdout


def test_a_file_from_a_pipe_prints_the_same(cli, python, write):
    write(LOOPING)
    done = python("-m", "nki_roundtrip", "print", "/dev/stdin", "--arg", "factor=2.0", input=LOOPING)
    assert done.stdout == cli("print", "k.py").stdout


def test_a_notebook_cell_is_traced_like_a_file(cli, python, write):
    write(LOOPING)
    # As IPython runs a cell: from a file that exists only in `linecache`.
    session = """
import linecache, nki_roundtrip as rt
rt.install()
cell, name = open("k.py").read(), "/nowhere/ipykernel_1/2.py"
linecache.cache[name] = len(cell), None, cell.splitlines(True), name
exec(compile(cell, name, "exec"))
print(rt.to_source(rt.trace(scale, x)), end="")
"""
    assert python("-c", session).stdout == cli("print", "k.py").stdout


def test_names_that_are_not_ascii_are_kept(cli, write):
    write(LAUNCHING.replace("tile = nl.load(x)", "größe, tile = nl.load(x), nl.load(x)").replace("scale", "ядро"))
    text = cli("print", "k.py").stdout
    assert "def ядро(" in text and "größe = nl.load" in text and " tile = nl.load" in text


def test_a_name_that_the_terminal_cannot_show(python, write, monkeypatch):
    write(LAUNCHING.replace("scale", "я"))
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert python("-m", "nki_roundtrip", "check", "k.py").stdout == "ok   k.py::\\u044f(x=float32[2,4])\n"


@pytest.mark.parametrize(
    "wrapped",
    [
        "try:\n import neuronxcc.nki\n HAS_NKI = True\nexcept ImportError:\n HAS_NKI = False\nif HAS_NKI:{}",
        "def make(factor):{}\n return scale\nscale = make(2.0)",
        "class Kernels:\n factor = 2.0{}\nscale, factor = Kernels.scale, 2.0",
    ],
)
@pytest.mark.parametrize("flags", [[], ["--arg", "x=f32[2,4]"]])
def test_a_kernel_need_not_stand_at_the_top_of_its_file(cli, write, wrapped, flags):
    definition, launch = LOOPING.removeprefix(IMPORTS).replace(", factor=2.0", "").split(X)
    write(LOOPING)
    write(script("factor = 2.0", wrapped.format(definition.replace("\n", "\n ")), X, launch), "other.py")
    assert cli("print", "other.py::scale", *flags).stdout == cli("print", "k.py").stdout


@pytest.mark.parametrize(
    "line", ["sys.stdout = io.TextIOWrapper(sys.stdout.buffer, 'utf-8')\nprint('é')", "print('é')\nsys.stdout.close()"]
)
def test_a_script_may_wrap_or_close_its_standard_output(cli, write, line):
    write(script(SCALE, X, "import io, sys", line, "scale(x)"))
    result = cli("check", "k.py")
    assert result.stdout.startswith("ok ") and result.stderr == "é\n1 passed, 0 failed\n"


@pytest.mark.parametrize(("line", "fix"), [("from . import sibling", "__init__.py"), ("import folder", "PYTHONPATH")])
def test_an_import_that_python_could_not_resolve_either(cli, write, line, fix):
    write(script(line, SCALE), "folder/k.py")
    assert fix in cli("print", "folder/k.py", status=1).stderr


def test_a_dash_is_standard_output(cli, write):
    write(LAUNCHING)
    assert cli("print", "k.py", "-o", "-").stdout == cli("print", "k.py").stdout
    assert os.listdir() == ["k.py"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["print", "check"])
def test_a_full_disk_behind_standard_output(python, write, command):
    write(LAUNCHING)
    with open("/dev/full", "w") as full:
        done = python("-m", "nki_roundtrip", command, "k.py", stdout=full)
    assert (done.returncode, done.stderr) == (1, "error: cannot write the output: No space left on device\n")


def test_ctrl_c_while_writing_leaves_the_old_file(cli, write, monkeypatch):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    monkeypatch.setattr(np, "save", interrupt)
    write(LAUNCHING)
    write("precious", "old")
    cli("simulate", "k.py", "-o", "old", status=1)
    assert sorted(os.listdir()) == ["k.py", "old"] and Path("old").read_text() == "precious"


def test_parallel_runs_leave_one_whole_file(cli, write):
    write(LAUNCHING)
    flags = [["--arg", f"factor={factor}"] for factor in (1.0, 1e300, 0.123456789)]
    command = [sys.executable, "-m", "nki_roundtrip", "print", "k.py", "-o", "out.py"]
    assert [run.wait() for run in [subprocess.Popen(command + each) for each in flags]] == [0, 0, 0]
    assert Path("out.py").read_text() in [cli("print", "k.py", *each).stdout for each in flags]
    assert sorted(os.listdir()) == ["k.py", "out.py"]


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


@pytest.mark.parametrize("package", ["nki", "neuronxcc.nki"])
@pytest.mark.parametrize("name", ["trap.npy", "trap.npz"])
def test_array_files_are_never_unpickled(cli, write, package, name):
    np.save("trap.npy", np.array([Trap()]))
    np.savez("trap.npz", x=np.array([Trap()]))
    kernel = f"@nki.jit\ndef kernel(x=None):\n return nl.shared_constant({name!r})\nkernel()"
    write(f"import {package} as nki, {package}.language as nl\n{kernel}")
    cli("print", "k.py", "--arg", f"x={name}", status=2)
    cli("print", "k.py", status=1)
    assert not Path("unpickled").exists()


def test_a_scripts_precision_outlasts_it_and_its_environment_does_not(cli, write, monkeypatch):
    monkeypatch.delenv("NKI_PRECISE_FP", raising=False)
    rounding = SCALE.replace("nl.load(x)", "nl.load(x, dtype=nl.bfloat16)")
    for precise, expected in ("0", 514), ("1", 512):
        write(script(f"import os\nos.environ['NKI_PRECISE_FP'] = '{precise}'", rounding, X, "scale(x * 0 + 257)"))
        cli("simulate", "k.py", "-o", "out.npz")
        assert np.load("out.npz")["out"].max() == expected
        assert "NKI_PRECISE_FP" not in os.environ
