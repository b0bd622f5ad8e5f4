"""Instructions on microscaled (MX) data."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.indirection import for_tensor_engine
from nki_roundtrip.frontends.current.operands import emit, integers, tile
from nki_roundtrip.frontends.current.tensor import NkiTensor
from penguin_ir import instructions as ir


def quantize_mx(dst: NkiTensor, src: NkiTensor, dst_scale: NkiTensor, name: str | None = None) -> NkiInstruction:
    return emit(
        ir.QuantizeMXOp(dst=tile(dst, "dst"), src=tile(src, "src"), dst_scale=tile(dst_scale, "dst_scale")), name
    )


def nc_matmul_mx(
    dst: NkiTensor,
    stationary: NkiTensor,
    moving: NkiTensor,
    stationary_scale: NkiTensor,
    moving_scale: NkiTensor,
    tile_position: Any = None,
    tile_size: Any = None,
    accumulate: bool | None = None,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.MatMulMXOp(
        dst=for_tensor_engine(dst, "dst"),
        stationary=for_tensor_engine(stationary, "stationary"),
        moving=for_tensor_engine(moving, "moving"),
        stationary_scale=for_tensor_engine(stationary_scale, "stationary_scale"),
        moving_scale=for_tensor_engine(moving_scale, "moving_scale"),
        tile_position=integers(tile_position, "tile_position"),
        tile_size=integers(tile_size, "tile_size"),
        accumulate=None if accumulate is None else bool(accumulate),
    )
    return emit(instruction, name)
