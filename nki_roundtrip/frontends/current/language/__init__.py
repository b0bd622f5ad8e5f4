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
from nki_roundtrip.frontends.current.language.composed import ceil, cos, floor, sin, tan, trunc
from nki_roundtrip.frontends.current.language.creation import (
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
)
from nki_roundtrip.frontends.current.language.elementwise import (
    abs,
    abs_max,
    abs_min,
    add,
    arctan,
    average,
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    bypass,
    divide,
    equal,
    erf,
    erf_dx,
    exp,
    fmod,
    gelu,
    gelu_apprx_sigmoid,
    gelu_apprx_sigmoid_dx,
    gelu_apprx_tanh,
    gelu_dx,
    greater,
    greater_equal,
    invert,
    left_shift,
    less,
    less_equal,
    log,
    log1p,
    logical_and,
    logical_not,
    logical_or,
    logical_xor,
    maximum,
    minimum,
    mish,
    mod,
    multiply,
    negative,
    not_equal,
    power,
    prelu,
    reciprocal,
    relu,
    right_shift,
    rsqrt,
    sigmoid,
    sign,
    silu,
    silu_dx,
    softplus,
    sqrt,
    square,
    subtract,
    tanh,
    where,
)
from nki_roundtrip.frontends.current.language.grid import NkiBlockGrid, NkiGrid, NkiTileGrid
from nki_roundtrip.frontends.current.language.layout import (
    alloc_blocks,
    alloc_tiles,
    blocks,
    empty_like,
    tiles,
    zeros_like,
)
from nki_roundtrip.frontends.current.language.memory import (
    broadcast_to,
    copy,
    device_print,
    expand_dims,
    gather_flattened,
    load,
    load_transpose2d,
    matmul,
    store,
    transpose,
)
from nki_roundtrip.frontends.current.language.randomness import dropout, rand, random_seed
from nki_roundtrip.frontends.current.language.reductions import all, max, mean, min, prod, rms_norm, softmax, sum, var
from nki_roundtrip.frontends.current.language.structure import (
    affine_range,
    ds,
    no_reorder,
    num_programs,
    profiler_region_close,
    profiler_region_open,
    program_id,
    program_ndim,
    sequential_range,
    static_range,
    tile_size,
)
from nki_roundtrip.frontends.current.objects import NKIObject
from nki_roundtrip.frontends.current.registers import dynamic_range, fori_loop, while_loop
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.current.view import MemoryRegion
from nki_roundtrip.frontends.lookup import unknown_name

# Spellings from before 0.6 that AWS's own kernels use.
bool = bool_
range = affine_range
tensor = NkiTensor
DType = dtype


def __getattr__(name: str) -> NoReturn:
    unknown_name("nki.language", name, globals())
