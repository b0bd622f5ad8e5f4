"""`neuronxcc.nki.isa`."""

from typing import NoReturn

from nki_roundtrip.frontends import beta1
from nki_roundtrip.frontends.beta1.isa.constants import (
    dge_mode,
    dma_engine,
    engine,
    gpsimd_engine,
    nc_version,
    oob_mode,
    reduce_cmd,
    scalar_engine,
    tensor_engine,
    unknown_engine,
    vector_engine,
)
from nki_roundtrip.frontends.beta1.isa.custom import builtin_custom_op, extended_inst, get_nc_version
from nki_roundtrip.frontends.beta1.isa.elementwise import (
    activation,
    activation_reduce,
    dropout,
    reciprocal,
    scalar_tensor_tensor,
    tensor_scalar,
    tensor_scalar_reduce,
    tensor_tensor,
)
from nki_roundtrip.frontends.beta1.isa.matmul import nc_matmul, nc_transpose
from nki_roundtrip.frontends.beta1.isa.movement import (
    dma_copy,
    dma_transpose,
    iota,
    local_gather,
    memset,
    nc_stream_shuffle,
    tensor_copy,
    tensor_copy_dynamic_dst,
    tensor_copy_dynamic_src,
)
from nki_roundtrip.frontends.beta1.isa.reduction import (
    bn_aggr,
    bn_stats,
    tensor_partition_reduce,
    tensor_reduce,
    tensor_scalar_cumulative,
    tensor_tensor_scan,
)
from nki_roundtrip.frontends.beta1.isa.selection import (
    affine_select,
    max8,
    nc_find_index8,
    nc_match_replace8,
    range_select,
    select_reduce,
    sequence_bounds,
    tensor_copy_predicated,
)
from nki_roundtrip.frontends.beta1.language.constants import fp32
from nki_roundtrip.frontends.lookup import unknown_name


def __getattr__(name: str) -> NoReturn:
    sibling = vars(beta1).get("language")  # Absent while the package is being imported.
    unknown_name("nki.isa", name, globals(), f"nl.{name}" if sibling and name in vars(sibling) else "")
