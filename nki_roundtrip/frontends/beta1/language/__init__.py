"""`neuronxcc.nki.language`."""

from typing import NoReturn

from nki_roundtrip.frontends import beta1
from nki_roundtrip.frontends.beta1.buffers import hbm, private_hbm, psum, sbuf, shared_hbm
from nki_roundtrip.frontends.beta1.grid import cc_pipeline, nc, par_dim, spmd_dim
from nki_roundtrip.frontends.beta1.language.across import all_reduce, loop_reduce
from nki_roundtrip.frontends.beta1.language.constants import (
    bfloat16,
    bfp16,
    bool_,
    finfo,
    float8_e4m3,
    float8_e4m3fn,
    float8_e5m2,
    float16,
    float32,
    fp32,
    int8,
    int16,
    int32,
    static_cast,
    tfloat32,
    tile_size,
    uint8,
    uint16,
    uint32,
)
from nki_roundtrip.frontends.beta1.language.creation import (
    empty_like,
    full,
    ndarray,
    ones,
    rand,
    random_seed,
    shared_constant,
    shared_identity_matrix,
    zeros,
    zeros_like,
)
from nki_roundtrip.frontends.beta1.language.elementwise import (
    abs,
    add,
    arctan,
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    ceil,
    cos,
    divide,
    dropout,
    equal,
    erf,
    erf_dx,
    exp,
    floor,
    fmod,
    gelu,
    gelu_apprx_sigmoid,
    gelu_apprx_tanh,
    gelu_dx,
    greater,
    greater_equal,
    invert,
    left_shift,
    less,
    less_equal,
    log,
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
    reciprocal,
    relu,
    right_shift,
    rsqrt,
    sigmoid,
    sign,
    silu,
    silu_dx,
    sin,
    softplus,
    sqrt,
    square,
    subtract,
    tan,
    tanh,
    trunc,
    where,
)
from nki_roundtrip.frontends.beta1.language.indexing import (
    arange,
    ds,
    expand_dims,
    gemm_grid,
    gemm_stationary_grid,
    mgrid,
)
from nki_roundtrip.frontends.beta1.language.iterators import (
    affine_range,
    sequential_range,
    static_range,
    sync_program,
)
from nki_roundtrip.frontends.beta1.language.memory import (
    atomic_rmw,
    broadcast_to,
    copy,
    device_print,
    gather_flattened,
    load,
    load_transpose2d,
    store,
    transpose,
)
from nki_roundtrip.frontends.beta1.language.programming_model import num_programs, program_id, program_ndim
from nki_roundtrip.frontends.beta1.language.reductions import (
    all,
    matmul,
    max,
    mean,
    min,
    prod,
    rms_norm,
    softmax,
    sum,
    var,
)
from nki_roundtrip.frontends.lookup import unknown_name


def __getattr__(name: str) -> NoReturn:
    sibling = vars(beta1).get("isa")  # Absent while the package is being imported.
    unknown_name("nki.language", name, globals(), f"nisa.{name}" if sibling and name in vars(sibling) else "")
