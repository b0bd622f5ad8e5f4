"""The scripts that the tests of goldens put in a scratch repository."""

from pathlib import Path

IMPORTS = """\
import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np
"""

MATMUL = (
    IMPORTS
    + """
TILE = 32

@nki.jit
def matmul(left, right):
    out = nl.ndarray((left.shape[1], right.shape[1]), np.float32, buffer=nl.shared_hbm)
    total = nl.zeros(out.shape, np.float32, buffer=nl.psum)
    for k in nl.affine_range(left.shape[0] // TILE):
        rows = nl.ds(k * TILE, TILE)
        total += nl.matmul(nl.load(left[rows, :]), nl.load(right[rows, :]), transpose_x=True)
    scaled = nl.multiply(total, 0.5)
    nl.store(out, scaled)
    return out

matmul(np.random.randn(128, 16).astype("f4"), np.random.randn(128, 24).astype("f4"))
"""
)

SCALE = (
    IMPORTS
    + """
@nki.jit
def scale(x, factor=2.0):
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    tile = nl.load(x)
    nl.store(out, nl.multiply(tile, factor))
    return out

x = np.random.rand(4, 8).astype("f4")
"""
)

GATHER = (
    IMPORTS
    + """
@nki.jit
def gather(table, picks):
    out = nl.ndarray((picks.shape[0], 4), table.dtype, buffer=nl.shared_hbm)
    for block in nl.affine_range(picks.shape[0] // 16):
        rows = nl.ds(16 * block, 16)
        chosen = nl.subtract(nl.load(picks[rows, :]), 1000, dtype=np.int32)
        nl.store(out[rows, :], nl.load(table[chosen, nl.arange(4)[None, :]]))
    return out

table = np.random.rand(500, 4).astype("f4")
"""
)


def contents(folder="."):
    return {path.as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))
