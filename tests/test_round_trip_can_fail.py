"""Breaks the printer on purpose. A round trip that could not fail would prove nothing."""

import dataclasses
import inspect
import itertools
import linecache
import re

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from click.testing import CliRunner

import nki_roundtrip as rt
import printer
from nki_roundtrip import roundtrip
from nki_roundtrip.cli import main
from printer.beta1.codegen import Beta1Codegen

X = np.arange(64, dtype=np.float32).reshape(8, 8)


@nki.jit
def kernel(x):
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    for i in nl.affine_range(2):
        tile = nl.load(x[nl.ds(4 * i, 4), :])
        flipped = nisa.tensor_scalar(tile, nl.subtract, 1.5, reverse0=True)
        placed = nisa.tensor_scalar(flipped, nl.multiply, -0.0, engine=nisa.engine.gpsimd)
        placed[...] = nisa.tensor_scalar(flipped, nl.add, 2.0, mask=nl.arange(8)[None, :] < 5)
        nl.store(out[nl.ds(4 * i, 4), :], placed)
    return out


def drop_keyword(monkeypatch, keyword):
    finished = Beta1Codegen._finished

    def without(self, emitted, instruction):
        finished(self, emitted, instruction)
        emitted.call.keywords.pop(keyword, None)
        return str(emitted.call)

    monkeypatch.setattr(Beta1Codegen, "_finished", without)


def edit_lines(monkeypatch, old, new):
    write_line = Beta1Codegen.write_line
    monkeypatch.setattr(Beta1Codegen, "write_line", lambda self, text="": write_line(self, text.replace(old, new)))


def failure():
    with pytest.raises(rt.RoundTripError) as raised:
        rt.check(kernel, X)
    return raised.value


def blamed_line(error):
    source = error.difference.left_statement.source
    assert str(source) in str(error)
    return linecache.getline(source.file, source.line)


def test_the_unbroken_printer_passes():
    assert rt.check(kernel, X) is None


@pytest.mark.parametrize("keyword", ["mask", "engine", "reverse0"])
def test_a_dropped_keyword(monkeypatch, keyword):
    drop_keyword(monkeypatch, keyword)
    error = failure()
    assert error.difference.path.endswith(f".{keyword}")
    assert f"{keyword}=" in blamed_line(error)


@pytest.mark.parametrize(
    ("old", "new", "field", "line"),
    [
        ("-0.0", "0.0", ".operand0", "nl.multiply"),
        ("1.5", "1.5000000000000002", ".operand0", "nl.subtract"),
        ("< 5", "< 6", ".mask", "mask="),
        ("x[nl.ds(4 * i, 4)", "x[nl.ds(3 * i, 4)", ".src", "nl.load"),
        ("affine_range", "sequential_range", ".axis.type", "for i in"),
    ],
)
def test_a_changed_value(monkeypatch, old, new, field, line):
    edit_lines(monkeypatch, old, new)
    error = failure()
    assert error.difference.path.endswith(field)
    assert line in blamed_line(error)


def test_a_lost_target(monkeypatch):
    edit_lines(monkeypatch, "trn1", "trn2")
    assert failure().difference.path.startswith(".target")


@pytest.mark.parametrize(("new", "code"), [("nl.lod(", "unknown-name"), ("nl.load((", "syntax-error")])
def test_text_that_does_not_trace(monkeypatch, new, code):
    edit_lines(monkeypatch, "nl.load(", new)
    assert f"error[{code}]" in str(failure())


def test_text_that_changes_on_each_trip(monkeypatch):
    print_function, trips = printer.print_function, itertools.count()
    monkeypatch.setattr(
        printer, "print_function", lambda f: re.sub(r"flipped|v\d", f"v{next(trips)}", print_function(f))
    )
    message = str(failure())
    assert "prints differently the second time" in message
    assert "-        v0 = " in message and "+        v1 = " in message


def test_different_bits_are_caught_even_if_the_comparison_is_blind(monkeypatch):
    round_trip = roundtrip.round_trip

    def with_the_other_zero(function):
        trip = round_trip(function)
        body = trip.retraced.body[1].body
        at = next(at for at, statement in enumerate(body) if getattr(statement, "operand0", None) == 0)
        body[at] = dataclasses.replace(body[at], operand0=0.0)
        return trip

    monkeypatch.setattr(roundtrip, "round_trip", with_the_other_zero)
    # Column 5 is the first that the mask leaves alone: (1.5 - 5) * -0.0.
    assert "give 0.0 and -0.0 for out[0, 5]" in str(failure())


@pytest.mark.parametrize(
    ("command", "status"), [("check", 1), ("print", 3), ("run --roundtrip", 3), ("print --no-verify", 0)]
)
def test_the_commands_notice(monkeypatch, tmp_path, command, status):
    path = tmp_path / "k.py"
    imports = "import neuronxcc.nki as nki, neuronxcc.nki.isa as nisa, neuronxcc.nki.language as nl, numpy as np"
    path.write_text(f"{imports}\n{inspect.getsource(kernel.func)}kernel(np.ones((8, 8), np.float32))\n")
    drop_keyword(monkeypatch, "reverse0")
    result = CliRunner().invoke(main, [*command.split(), str(path)])
    assert result.exit_code == status
    assert ("reverse0: True != False" in result.stderr) == bool(status)
    assert ("def kernel" in result.stdout) != bool(status)
