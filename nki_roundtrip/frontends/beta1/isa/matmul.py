"""Instructions of the Tensor engine."""

from __future__ import annotations

import math
from typing import Any

from nki_roundtrip.frontends.beta1 import operands
from nki_roundtrip.frontends.beta1.indices import TileMask
from nki_roundtrip.frontends.beta1.isa import constants
from nki_roundtrip.frontends.beta1.lowering import compute, in_sbuf
from nki_roundtrip.frontends.beta1.masks import mask_over
from nki_roundtrip.frontends.beta1.origins import limit_travel, mask_of
from nki_roundtrip.frontends.beta1.tile import Tile
from nki_roundtrip.tracing.codegen import current
from nki_roundtrip.tracing.salvage import tolerating
from penguin_ir import Access, KernelError
from penguin_ir import instructions as ir
from penguin_ir.access import identity_index, reshaped_position
from penguin_ir.affine import Predicate
from penguin_ir.enums import Engine, PerfMode

_PERF_MODES = {
    None: PerfMode.none,
    "": PerfMode.none,
    "none": PerfMode.none,
    "double_row_gen3": PerfMode.double_row,
    "double_row": PerfMode.double_row,
}


def _flattened(access: Access, mask: Predicate, kept: int) -> tuple[Access, Predicate]:
    """Merges the axes after the first `kept` into one."""
    shape = (*access.shape[:kept], math.prod(access.shape[kept:]))
    return access.reshape(shape), mask.at(reshaped_position(access.shape, shape))


def _operand(value: Tile, parameter: str) -> tuple[Access, Predicate]:
    access = operands.tile(value, parameter, masked=True)
    own = value.operand_mask if isinstance(value, Tile) else None
    travelling = mask_of(value) if own is None else None
    operand = in_sbuf(access, travelling if own is None else own)
    if travelling is not None and operand is not access:
        limit_travel(value, travelling)
    return operand, mask_over(own, access.shape)


def nc_matmul(
    stationary: Tile,
    moving: Tile,
    *,
    is_stationary_onezero: bool = False,
    is_moving_onezero: bool = False,
    is_transpose: bool = False,
    tile_position: Any = (),
    tile_size: Any = (),
    mask: Any = None,
    **kwargs: Any,
) -> Tile:
    perf_mode = _PERF_MODES.get(given := kwargs.pop("perf_mode", None))
    if perf_mode is None:
        raise KernelError("invalid-argument", f"nc_matmul has no perf_mode {given!r}", 'use "double_row_gen3"')
    (left, left_mask), (right, right_mask) = _operand(stationary, "stationary"), _operand(moving, "moving")
    instruction = ir.MatMulOp(
        stationary=left,
        moving=right,
        is_stationary_onezero=bool(is_stationary_onezero),
        is_moving_onezero=bool(is_moving_onezero),
        is_transpose=bool(is_transpose),
        tile_position=tuple(operands.integer(item, "tile_position") for item in tile_position or ()),
        tile_size=tuple(operands.integer(item, "tile_size") for item in tile_size or ()),
        perf_mode=perf_mode,
    )
    tolerating(instruction.check, current().function.target)
    contracted = instruction.contracted_rank
    if left_mask.tile_axes() or right_mask.tile_axes() or isinstance(mask, TileMask):
        # The rows of the result are the stationary operand's free axes, and a mask needs them as one.
        instruction.stationary, left_mask = _flattened(left, left_mask, contracted)
    axes = identity_index(instruction.domain)
    rank = len(instruction.stationary.shape)
    instruction.mask = left_mask & right_mask.at(axes[:contracted] + axes[rank:]) & _result_mask(instruction, mask)
    return compute(instruction, None, None, kwargs)


def _result_mask(instruction: ir.MatMulOp, mask: Any) -> Predicate:
    """`mask=` speaks of the result, unless the lengths of its axes show that it speaks of an operand."""
    axes, contracted = identity_index(instruction.domain), instruction.contracted_rank
    result = instruction.result_shape()
    readings = (
        (result, axes[contracted:]),
        (instruction.moving.shape, axes[:contracted] + axes[contracted + 1 :]),
        (instruction.stationary.shape, axes),
    )
    used = mask.predicate.tile_axes() if isinstance(mask, TileMask) else set()
    fitting = (r for r in readings if all(axis.size in (r[0][1:] if axis.position else r[0][:1]) for axis in used))
    shape, position = next(fitting, readings[0])
    return mask_over(mask, shape).at(position)


def nc_transpose(
    data: Tile,
    *,
    mask: Any = None,
    dtype: Any = None,
    engine: constants.engine = constants.engine.unknown,
    **kwargs: Any,
) -> Tile:
    tile = operands.tile(data, "data")
    instruction = ir.TransposeOp(
        data=tile, engine=operands.choice(Engine, engine, "engine"), mask=mask_over(mask, tile.shape)
    )
    if instruction.needs_tensor_engine:
        instruction.data = tile = in_sbuf(tile, mask)
    if instruction.mask.tile_axes():
        instruction.data, instruction.mask = _flattened(tile, instruction.mask, 1)
    return compute(instruction, dtype, None, kwargs)
