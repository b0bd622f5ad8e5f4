"""Pieces of the scripts that the command-line tests write."""

IMPORTS = """\
import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
"""

SCALE = """
@nki.jit
def scale(x, factor=2.0):
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    tile = nl.load(x)
    scaled = nl.multiply(tile, factor)
    nl.store(out, scaled)
    return out
"""

NEGATE = SCALE.replace("scale(x, factor=2.0)", "negate(x)").replace("factor", "-1.0")
MISSPELT = SCALE.replace("def scale", "def misspelt").replace("nl.load", "nl.lod")

ROWS = """
@nki.jit
def rows(x):
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    row = nl.ds(nl.program_id(0), 1)
    nl.store(out[row, :], nl.load(x[row, :]))
    return out
"""

# Whether this stays in bounds depends on the values in `picks`.
GATHER = """
@nki.jit
def gather(x, picks):
    out = nl.ndarray((2, 4), dtype=x.dtype, buffer=nl.shared_hbm)
    chosen = nl.load(picks)
    nl.store(out, nl.load(x[chosen, nl.arange(4)[None, :]]))
    return out
"""

X = "\nx = np.arange(8, dtype=np.float32).reshape(2, 4)\n"


def script(*parts):
    return IMPORTS + "\n".join(parts) + "\n"


def line_of(text, fragment):
    (number,) = [number for number, line in enumerate(text.splitlines(), 1) if fragment in line]
    return number
