"""Tiles keep the names of their variables."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl

import nki_roundtrip as rt


def test_a_name_that_comes_through_a_builtin_survives_python_warming_the_code_up():
    @nki.jit
    def summed(x):
        tiles = [nl.load(x), nl.load(x)]
        total = sum(tiles, start=1.0)
        return nl.copy(total)

    texts = {rt.to_source(rt.trace(summed, rt.spec((4, 4)))) for _ in range(40)}
    assert len(texts) == 1 and "total = " in texts.pop()
