"""Printed `nki` kernels keep to the Python that every release's compiler takes."""

from pathlib import Path

import pytest
from python_subset import breaches

PRINTED = Path(__file__).parents[2] / "golden/printed/nki"


@pytest.mark.parametrize("path", sorted(PRINTED.glob("*.py")), ids=lambda path: path.stem)
def test_a_printed_golden_keeps_to_the_subset(path):
    assert breaches(path.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize(
    ("line", "breach"),
    [
        ("y = [x for _ in range(2)]", "ListComp"),
        ("y = lambda: x", "Lambda"),
        ("raise x", "Raise"),
        ("y = x is None", "Is"),
        ("y = 1 in x", "In"),
        ("y = x @ x", "MatMult"),
        ("nl.load(*x)", "Starred"),
        ("nl.load(**x)", "** expansion"),
        ("y = np.float32", "the name np"),
        ("y = x[4294967296]", "more than 32 bits"),
        ("y = x[...]", "the constant Ellipsis"),
        ("y = {1: x}", "not a string"),
        ("x[0], y = x", "unpacking"),
        ("with nl.no_reorder() as y: pass", "a with other than"),
        ("def helper(): pass", "an inner function"),
    ],
)
def test_the_checker_finds(line, breach):
    found = breaches(f"import numpy as np\n@nki.jit\ndef kernel(x):\n    {line}\n")
    assert any(line.startswith("line 4") and breach in line for line in found)
