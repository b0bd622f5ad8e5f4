"""`nki.isa`."""

from typing import NoReturn

from nki_roundtrip.frontends.current.handles import NkiInstruction, dependency
from nki_roundtrip.frontends.current.isa.constants import (
    dge_mode,
    dma_engine,
    engine,
    gpsimd_engine,
    matmul_perf_mode,
    nc_version,
    oob_mode,
    reduce_cmd,
    scalar_engine,
    tensor_engine,
    unknown_engine,
    vector_engine,
)
from nki_roundtrip.frontends.current.isa.cores import (
    core_barrier,
    get_nc_sub_version,
    get_nc_version,
    sendrecv,
    sendrecv_compute,
)
from nki_roundtrip.frontends.current.isa.elementwise import (
    activate2,
    activation,
    activation_reduce,
    dropout,
    exponential,
    reciprocal,
    scalar_tensor_tensor,
    tensor_scalar,
    tensor_scalar_reduce,
    tensor_tensor,
)
from nki_roundtrip.frontends.current.isa.matmul import nc_matmul, nc_transpose
from nki_roundtrip.frontends.current.isa.microscaling import nc_matmul_mx, quantize_mx
from nki_roundtrip.frontends.current.isa.movement import (
    dma_compute,
    dma_copy,
    dma_transpose,
    local_gather,
    memset,
    nc_n_gather,
    nc_stream_shuffle,
    tensor_copy,
)
from nki_roundtrip.frontends.current.isa.patterns import affine_select, iota
from nki_roundtrip.frontends.current.isa.randomness import rand2, rand_get_state, rand_set_state, rng, set_rng_seed
from nki_roundtrip.frontends.current.isa.reduction import (
    bn_aggr,
    bn_stats,
    tensor_partition_reduce,
    tensor_reduce,
    tensor_scalar_cumulative,
    tensor_tensor_scan,
)
from nki_roundtrip.frontends.current.isa.registers import register_alloc, register_load, register_move, register_store
from nki_roundtrip.frontends.current.isa.scalars import NkiScalar, scalar_alu, scalar_load, scalar_store
from nki_roundtrip.frontends.current.isa.selection import (
    max8,
    nc_find_index8,
    nc_match_replace8,
    nonzero_with_count,
    range_select,
    select_reduce,
    sequence_bounds,
    tensor_copy_predicated,
    topk,
)
from nki_roundtrip.frontends.current.objects import NKIObject
from nki_roundtrip.frontends.current.registers import VirtualRegister
from nki_roundtrip.frontends.lookup import unknown_name
from penguin_ir import KernelError as NkiValidationError


def __getattr__(name: str) -> NoReturn:
    unknown_name("nki.isa", name, globals())
