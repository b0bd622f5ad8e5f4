"""Instructions of the Tensor engine."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.indirection import for_tensor_engine
from nki_roundtrip.frontends.current.isa import constants
from nki_roundtrip.frontends.current.operands import emit, integers, tile
from nki_roundtrip.frontends.current.repeats import repeatable
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.values import choice
from penguin_ir import instructions as ir
from penguin_ir.enums import Engine, PerfMode


@repeatable
def nc_matmul(
    dst: NkiTensor,
    stationary: NkiTensor,
    moving: NkiTensor,
    is_stationary_onezero: bool = False,
    is_moving_onezero: bool = False,
    is_transpose: bool = False,
    accumulate: bool | None = None,
    tile_position: Any = (),
    tile_size: Any = (),
    perf_mode: Any = constants.matmul_perf_mode.none,
    name: str | None = None,
) -> NkiInstruction:
    if perf_mode is None or isinstance(perf_mode, str):  # Before 0.3 it was a string.
        perf_mode = constants.matmul_perf_mode.__members__.get(perf_mode or "none", perf_mode)
    instruction = ir.MatMulOp(
        dst=for_tensor_engine(dst, "dst"),
        stationary=for_tensor_engine(stationary, "stationary"),
        moving=for_tensor_engine(moving, "moving"),
        is_stationary_onezero=bool(is_stationary_onezero),
        is_moving_onezero=bool(is_moving_onezero),
        is_transpose=bool(is_transpose),
        accumulate=None if accumulate is None else bool(accumulate),
        tile_position=integers(tile_position, "tile_position"),
        tile_size=integers(tile_size, "tile_size"),
        perf_mode=choice(PerfMode, perf_mode, "perf_mode"),
    )
    return emit(instruction, name)


@repeatable
def nc_transpose(
    dst: NkiTensor, data: NkiTensor, engine: constants.engine = constants.engine.unknown, name: str | None = None
) -> NkiInstruction:
    return emit(
        ir.TransposeOp(dst=tile(dst, "dst"), data=tile(data, "data"), engine=choice(Engine, engine, "engine")), name
    )
