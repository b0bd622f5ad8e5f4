"""A long printed kernel is compiled in pieces, which must change nothing."""

import pytest
from golden_cases import GOLDEN

import nki_roundtrip as rt
from nki_roundtrip.loading import pieces
from penguin_ir import walk

PRINTED = sorted((GOLDEN / "printed" / "nki").glob("*.py"))


def places(function):
    return [[call.line for call in statement.source.stack()] for statement in walk(function.body) if statement.source]


@pytest.mark.parametrize("line_length", [None, 60])
@pytest.mark.parametrize("path", PRINTED[::4], ids=lambda path: path.stem)
def test_pieces_trace_as_the_whole_does(path, line_length, monkeypatch):
    text = rt.to_source(rt.from_source(path.read_text()), line_length=line_length)
    whole = rt.from_source(text)
    monkeypatch.setattr(pieces, "PIECE_LINES", 1)
    pieced = rt.from_source(text)
    assert rt.first_difference(whole, pieced) is None
    assert rt.to_source(pieced) == rt.to_source(whole)
    assert places(pieced) == places(whole)


def module(*body):
    return (
        "import nki\nimport nki.isa as nisa\nimport nki.language as nl\n@nki.jit\ndef kernel():\n"
        "    tile = nl.ndarray((1, 1), nl.float32)\n"
        + "".join(f"    nisa.memset(tile, {n}.5)\n" for n in range(1200))
        + "".join(f"    {line}\n" for line in body)
        + "kernel()\n"
    )


def test_an_error_names_its_line_and_no_piece_is_the_whole():
    with pytest.raises(rt.KernelError) as raised:
        rt.from_source(module("nisa.memset(tile[0:2], 0.0)"))
    assert raised.value.location[1] == 1207
    function = rt.from_source(module("return tile"))
    assert len({statement.source.code for statement in function.body}) == 3
    assert rt.simulate(function) == 1199.5


def test_a_kernel_that_does_not_come_apart_is_compiled_whole():
    function = rt.from_source(module("if True:", "    return tile", "nisa.memset(tile, 0.0)"))
    assert rt.simulate(function) == 1199.5
