"""`nki.language`."""

from typing import NoReturn

from nki_roundtrip.frontends.current.dtype import (
    bfloat16,
    bool_,
    dtype,
    float4_e2m1fn_x4,
    float8_e4m3,
    float8_e4m3fn,
    float8_e4m3fn_x4,
    float8_e5m2,
    float8_e5m2_x4,
    float8_e8m0fnu,
    float16,
    float32,
    int8,
    int16,
    int32,
    tfloat32,
    uint8,
    uint16,
    uint32,
)
from nki_roundtrip.frontends.current.language.creation import (
    empty_like,
    full,
    hbm,
    is_hbm,
    is_on_chip,
    is_psum,
    is_sbuf,
    ndarray,
    ones,
    private_hbm,
    psum,
    sbuf,
    shared_constant,
    shared_hbm,
    shared_identity_matrix,
    zeros,
    zeros_like,
)
from nki_roundtrip.frontends.current.language.elementwise import OPERATORS
from nki_roundtrip.frontends.current.language.structure import (
    NKIObject,
    affine_range,
    ds,
    no_reorder,
    num_programs,
    program_id,
    program_ndim,
    sequential_range,
    static_range,
    tile_size,
)
from nki_roundtrip.frontends.current.registers import dynamic_range, fori_loop, while_loop
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.current.view import MemoryRegion
from nki_roundtrip.frontends.lookup import unknown_name

globals().update(OPERATORS)

# Spellings from before 0.6 that AWS's own kernels use.
bool = bool_
range = affine_range
tensor = NkiTensor
DType = dtype


def __getattr__(name: str) -> NoReturn:
    unknown_name("nki.language", name, globals())
