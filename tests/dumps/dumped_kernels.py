"""The kernels that the tests of dumps look at."""

import runpy

import nki_roundtrip as rt

HOSTILE = "\"a' \\N \\ &lt; $data\n</script><script>document.title='taken'</script><!-- {x} ``` \u2028\x07é"

PRODUCT = """\
import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl


def squash(tile):
    return nl.exp(tile)


@nki.jit
def kernel(a, b):
    out = nl.ndarray((64, 64), a.dtype, buffer=nl.shared_hbm)
    other = nl.ndarray((128, 64), a.dtype, buffer=nl.shared_hbm)
    total = nl.zeros((64, 64), nl.float32, buffer=nl.psum)
    for k in nl.affine_range(3):
        left = nl.load(a[nl.ds(k * 128, 128), :])
        total += nisa.nc_matmul(left, left)
    result = squash(total)
    nl.store(out, result, mask=nl.arange(64)[:, None] < 60)
    unrelated = nl.load(b)
    nl.store(other, unrelated)
    return out, other
"""

STRINGS = f"""\
import nki
import nki.isa as nisa
import nki.language as nl


@nki.jit
def kernel(a, b):  # </script><img src=x onerror="document.title='taken'">
    out = nl.ndarray(b.shape, b.dtype, buffer=nl.shared_hbm)
    tile = nl.ndarray(b.shape, b.dtype, name={HOSTILE!r})
    nisa.dma_copy(tile, b, name={HOSTILE + "!"!r})
    nl.device_print({HOSTILE!r}, tile)
    nisa.dma_copy(out, tile)
    return out
"""


def traced(path, text=PRODUCT):
    path.write_text(text, encoding="utf-8")
    return rt.trace(runpy.run_path(str(path))["kernel"], rt.spec((384, 64)), rt.spec((128, 64)))


def hostile(folder):
    """Its file, its name, a tensor's name and its strings would each break out of a careless format."""
    function = traced(folder / '"<b>\\\n&.py', STRINGS)
    function.name = function.body[0].tensor.name = HOSTILE
    return function
