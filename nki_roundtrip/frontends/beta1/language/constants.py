"""Types, limits and host-side casts."""

from __future__ import annotations

from typing import Any

import ml_dtypes
import numpy as np

from nki_roundtrip.frontends.beta1.tile import TFLOAT32, Tile
from nki_roundtrip.tracing.codegen import current
from nki_roundtrip.tracing.tracer import is_tracing
from penguin_ir import dtypes, targets
from penguin_ir.dtypes import as_dtype
from simulator import cast

bool_, int8, int16, int32 = np.bool_, np.int8, np.int16, np.int32
uint8, uint16, uint32 = np.uint8, np.uint16, np.uint32
float16, float32, tfloat32 = np.float16, np.float32, TFLOAT32
bfloat16 = dtypes.bfloat16.storage
float8_e4m3 = dtypes.float8_e4m3.storage
float8_e4m3fn = dtypes.float8_e4m3fn.storage
float8_e5m2 = dtypes.float8_e5m2.storage

psum_min_align = 4
sbuf_min_align = 1


class fp32:
    min = dtypes.FLOAT32_MIN


class bfp16:
    min = float("-inf")  # The documented bit pattern, 0xff80.


class _TileSize:
    pmax = targets.PARTITIONS
    psum_fmax = gemm_moving_fmax = targets.PSUM_BANK_BYTES // 4
    gemm_stationary_fmax = targets.STATIONARY_FREE_MAX
    bn_stats_fmax = targets.BN_STATS_MAX
    psum_min_align = psum_min_align
    sbuf_min_align = sbuf_min_align

    @property
    def total_available_sbuf_size(self) -> int:
        return (current().function.target if is_tracing() else targets.TRN1).usable_sbuf_partition_bytes


tile_size = _TileSize()


def finfo(dtype: Any) -> Any:
    return ml_dtypes.finfo(as_dtype(dtype).storage)


def sizeinbytes(dtype: Any) -> int:
    return as_dtype(dtype).itemsize


def static_cast(input_data: Any, dtype: Any) -> Any:
    """Casts a number or an array on the host. Between types that numpy has, it is numpy's own cast."""
    if isinstance(input_data, Tile):
        return input_data.astype(dtype)
    array = np.asarray(input_data)
    array = array.view(np.float32) if array.dtype == TFLOAT32 else array
    if dtype in ("tfloat32", TFLOAT32):
        return cast(array, dtypes.tfloat32).view(TFLOAT32)
    return array.astype(dtype)[()]
