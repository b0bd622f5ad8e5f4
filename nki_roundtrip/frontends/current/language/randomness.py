"""Random values, from the Vector engine's generator."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.current import isa
from nki_roundtrip.frontends.current.dtype import uint32
from nki_roundtrip.frontends.current.language.creation import is_hbm, ndarray, sbuf
from nki_roundtrip.frontends.current.language.elementwise import multiply, right_shift
from nki_roundtrip.frontends.current.language.results import dtype_for, result, scratch
from nki_roundtrip.frontends.current.operands import tile
from nki_roundtrip.frontends.current.tensor import NkiTensor


def random_seed(seed: NkiTensor) -> None:
    tile(seed, "seed")
    isa.set_rng_seed(seed.view(uint32))


def rand(shape: Any, dtype: Any, buffer: Any = sbuf, name: str = "") -> NkiTensor:
    dst = ndarray(shape, dtype, buffer, name)
    values = scratch("values", dst.shape, dtype) if is_hbm(buffer) else dst
    bits = scratch("bits", dst.shape, uint32)
    kept = dst.element.mantissa_bits + 1  # With more bits than the type holds, a value could round up to 1.
    isa.rng(bits)
    isa.tensor_scalar(bits, bits, right_shift, 32 - kept)
    isa.tensor_scalar(values, bits, multiply, 2.0**-kept)
    dst[...] = values
    return dst


def dropout(x: NkiTensor, rate: Any, dtype: Any = None) -> NkiTensor:
    dst = result("dropped", tile(x, "x").shape, dtype_for(dtype, x))
    isa.dropout(dst, x, rate)
    return dst
