"""What the commands write, and where."""

import errno
import io
import os
import pty
import sys
from pathlib import Path

import numpy as np
import pytest
from cli_scripts import MISSPELT, ROWS, SCALE, X, script

from nki_roundtrip import progress
from nki_roundtrip.cli import main

ESCAPE = "\x1b["


def test_a_printed_module_prints_as_itself_and_runs(cli, write):
    write(script(ROWS, X, "nki.jit(rows, platform_target='trn2')[2](x)"))
    assert cli("print", "k.py", "-o", "printed.py").output == ""
    assert cli("print", "printed.py").stdout_bytes == Path("printed.py").read_bytes()
    assert cli("run", "--roundtrip", "printed.py").stderr == "1 launches round-tripped\n"


def test_line_length_changes_only_the_layout(cli, write):
    write(script(SCALE, X, "scale(x)"))
    cli("print", "k.py", "--line-length", "50", "-o", "narrow.py")
    plain = cli("print", "k.py").stdout
    assert max(map(len, Path("narrow.py").read_text().splitlines())) <= 50 < max(map(len, plain.splitlines()))
    assert cli("print", "narrow.py").stdout == plain


@pytest.mark.parametrize(("values", "is_seeded"), [("np.zeros((2, 4), np.float32)", True), ("x", False)])
def test_check_replaces_zeros_with_seeded_values(cli, write, monkeypatch, values, is_seeded):
    inputs = []
    monkeypatch.setattr(
        sys.modules["nki_roundtrip.cli.check"],
        "check_launch",
        lambda launch: inputs.extend(launch.input_arrays()) or {},
    )
    write(script(SCALE, X, f"scale({values})"))
    cli("check", "k.py")
    assert len(np.unique(inputs[0])) == 8
    assert np.array_equal(inputs[0].ravel(), np.arange(8)) != is_seeded


def test_check_warns_of_an_output_that_proves_nothing(cli, write):
    write(script(SCALE, X, "scale(x, float('nan'))"))
    assert "`out` is all NaN" in cli("check", "k.py").stderr


def test_simulate_summarises(cli, write):
    write(script(SCALE, X, "x[0, :2] = np.nan, np.inf\nscale(x)"))
    assert cli("simulate", "k.py").stdout == "out: float32[2,4]  min 4  max 14  mean 9  1 NaN  1 infinite\n"


def test_simulate_shows_an_argument_that_is_written(cli, write):
    write(script("@nki.jit\ndef double(file):\n nl.store(file, nl.load(file) * 2)", X, "double(x)"))
    cli("simulate", "k.py", "-o", "out.npz")
    with np.load("out.npz") as saved:
        np.testing.assert_array_equal(saved["file"].ravel(), np.arange(8) * 2)


def test_watch_shows_each_write(cli, write):
    loop = "@nki.jit\ndef each(x):\n for i in nl.affine_range(2):\n  row = nl.load(x[nl.ds(i, 1), :])"
    write(script(loop, X, "each(x)"))
    result = cli("simulate", "k.py", "--watch", "row")
    assert result.stdout.splitlines()[1::2] == ["[[0. 1. 2. 3.]]", "[[4. 5. 6. 7.]]"]
    assert "row, when i = 1" in result.stdout
    assert "returns no tensor" in result.stderr


@pytest.mark.parametrize("command", ["print", "simulate"])
def test_a_bad_kernel_leaves_the_output_file_alone(cli, write, command):
    write(script(MISSPELT, X, "misspelt(x)"))
    write("precious", "old")
    cli(command, "k.py", "-o", "old", status=1)
    cli(command, "k.py", "-o", "new", status=1)
    assert sorted(os.listdir()) == ["k.py", "old"] and Path("old").read_text() == "precious"


def test_a_write_that_fails_half_way_leaves_the_output_file_alone(cli, write, monkeypatch):
    def fill_the_disk(stream, *args, **kwargs):
        stream.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "save", fill_the_disk)
    write(script(SCALE, X, "scale(x)"))
    write("precious", "old")
    assert "cannot write old: No space left" in cli("simulate", "k.py", "-o", "old", status=1).stderr
    assert sorted(os.listdir()) == ["k.py", "old"] and Path("old").read_text() == "precious"


def test_output_follows_a_link_and_keeps_the_mode(cli, write):
    write(script(SCALE, X, "scale(x)"))
    write("", "real.py")
    Path("real.py").chmod(0o751)
    Path("link.py").symlink_to("real.py")
    cli("print", "k.py", "-o", "link.py")
    assert "def scale(" in Path("real.py").read_text() and Path("real.py").stat().st_mode & 0o777 == 0o751
    assert "cannot write" in cli("print", "k.py", "-o", "absent/out.py", status=1).stderr


def test_a_scripts_subprocess_stays_off_standard_output(cli, python, write):
    write(script(SCALE, X, "import os\nprint('from Python')\nos.system('echo from a shell')\nscale(x)"))
    done = python("-m", "nki_roundtrip", "print", "k.py")
    assert done.stderr == "from Python\nfrom a shell\n"
    assert done.stdout == cli("print", "k.py").stdout


@pytest.mark.parametrize("command", ["print", "run"])
def test_a_closed_pipe_ends_quietly(python, write, command):
    write(script(SCALE, X, "scale(x)", "print('result')" * (command == "run")))
    reader, writer = os.pipe()
    os.close(reader)
    done = python("-m", "nki_roundtrip", command, "k.py", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, "")


@pytest.fixture
def on_terminal(monkeypatch):
    """Runs a command with one of its streams on a pseudo-terminal, and gives what appears there."""
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)

    def shown(stream, *args):
        screen, device = pty.openpty()
        with open(device, "w", encoding="utf-8") as terminal, monkeypatch.context() as patch:
            patch.setattr(sys, stream, terminal)
            main(args, standalone_mode=False)
            print("end", file=terminal, flush=True)
            with io.FileIO(screen) as reader:
                seen = b""
                while not seen.endswith(b"end\r\n"):
                    seen += reader.read(4096)
        return seen.decode()

    return shown


def test_colour_only_on_a_terminal(cli, write, on_terminal, monkeypatch):
    write(script(SCALE, X, "scale(x)"))
    assert ESCAPE not in cli("print", "k.py").output
    assert ESCAPE in on_terminal("stdout", "print", "k.py")
    monkeypatch.setenv("NO_COLOR", "1")
    assert ESCAPE not in on_terminal("stdout", "print", "k.py")


def test_progress_only_for_long_work_on_a_terminal(cli, write, on_terminal, monkeypatch):
    loop = "@nki.jit\ndef spin(x):\n for i in nl.sequential_range(3000):\n  nl.store(x, nl.load(x))"
    write(script(loop, X, "spin(x)"))
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", 1e9)
    assert "simulating" not in on_terminal("stderr", "simulate", "k.py::spin")
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", -1)
    assert "simulating spin" in on_terminal("stderr", "simulate", "k.py::spin")
    assert cli("simulate", "k.py::spin").stderr == ""
