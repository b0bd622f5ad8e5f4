"""Loads, stores, copies and transposes."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.beta1 import operands
from nki_roundtrip.frontends.beta1.isa import constants, movement
from nki_roundtrip.frontends.beta1.isa.matmul import nc_transpose
from nki_roundtrip.frontends.beta1.lowering import compute, in_sbuf, perform, scratch
from nki_roundtrip.frontends.beta1.masks import restated
from nki_roundtrip.frontends.beta1.tile import Tile, as_shape
from penguin_ir import Access, KernelError
from penguin_ir import instructions as ir
from penguin_ir.enums import DgeMode, OobMode
from penguin_ir.targets import PARTITIONS


def _in_hbm(function: str, parameter: str, access: Access) -> Access:
    if access.tensor.memory.on_chip:
        problem = f"{function}: {parameter} `{access.tensor.name}` is in {access.tensor.memory.name}, not in HBM"
        raise KernelError("unsupported-memory", problem, "between on-chip tiles, assign or use nl.copy")
    return movement.with_legal_indices(access)


def _dma_options(kwargs: dict[str, Any]) -> dict[str, Any]:
    mode = kwargs.pop("mode", None) or kwargs.pop("oob_mode", None) or constants.oob_mode.error
    dge_mode = kwargs.pop("dge_mode", constants.dge_mode.unknown)
    return {
        "oob_mode": operands.choice(OobMode, mode, "mode"),
        "dge_mode": operands.choice(DgeMode, dge_mode, "dge_mode"),
    }


def _stored(function: str, value: Any, dst: Access, mask: Any) -> Access:
    """The value to store, as a tile in SBUF."""
    if not operands.is_tile(value):
        if dst.partitions > PARTITIONS:
            raise KernelError(
                "num-partition-exceed-arch-limit",
                f"{function}: filling `{dst.tensor.name}` of shape {dst.shape} needs {dst.partitions} partitions, "
                f"and the chip has {PARTITIONS}",
                f"loop over tiles of at most {PARTITIONS} rows",
            )
        return scratch(movement.memset((dst.partitions, 1), value, dst.dtype), "fill").access
    access = operands.tile(value, "value")
    if not access.tensor.memory.on_chip:
        name = access.tensor.name
        raise KernelError(
            "unsupported-memory",
            f"{function}: value `{name}` is in HBM",
            f"use nl.load({name}) as the value, or nisa.dma_copy",
        )
    return in_sbuf(access, restated(mask, dst.shape, access.shape))


def load(src: Tile, *, mask: Any = None, dtype: Any = None, **kwargs: Any) -> Tile:
    instruction = ir.DMACopyOp(src=_in_hbm("load", "src", operands.tile(src, "src")), **_dma_options(kwargs))
    return compute(instruction, dtype, mask, kwargs)


def store(dst: Tile, value: Any, *, mask: Any = None, **kwargs: Any) -> None:
    target = _in_hbm("store", "dst", operands.destination(dst, "dst"))
    target, source, mask = movement.matched(target, _stored("store", value, target, mask), mask)
    perform(ir.DMACopyOp(dst=target, src=source, **_dma_options(kwargs)), mask, kwargs)


def atomic_rmw(dst: Tile, value: Any, op: Any, *, mask: Any = None, **kwargs: Any) -> None:
    target = _in_hbm("atomic_rmw", "dst", operands.destination(dst, "dst"))
    target, source, mask = movement.matched(target, _stored("atomic_rmw", value, target, mask), mask)
    perform(ir.AtomicRMWOp(dst=target, value=source, op=operands.alu_op(op, "op")), mask, kwargs)


def load_transpose2d(src: Tile, *, mask: Any = None, dtype: Any = None, **kwargs: Any) -> Tile:
    instruction = ir.DMATransposeCopy(src=_in_hbm("load_transpose2d", "src", operands.tile(src, "src")))
    instruction.require_rank("src", 2)
    instruction.require_direct("src")
    return compute(instruction, dtype, mask, kwargs)


def copy(src: Tile, *, mask: Any = None, dtype: Any = None, **kwargs: Any) -> Tile:
    return movement.tensor_copy(src, mask=mask, dtype=dtype, **kwargs)


def transpose(x: Tile, *, dtype: Any = None, mask: Any = None, **kwargs: Any) -> Tile:
    ir.TransposeOp(data=operands.tile(x, "x")).require_rank("data", 2)
    return nc_transpose(x, dtype=dtype, mask=mask, **kwargs)


def broadcast_to(src: Tile, *, shape: Any, **kwargs: Any) -> Tile:
    tile = Tile(operands.tile(src, "src"))
    if tile.shape == as_shape(shape):
        return src
    return compute(ir.BroadcastPartition(src=tile.broadcast_to(shape).access), None, kwargs.pop("mask", None), kwargs)


def gather_flattened(data: Tile, indices: Tile, *, mask: Any = None, dtype: Any = None, **kwargs: Any) -> Tile:
    return compute(
        ir.PoolGather(data=operands.tile(data, "data"), indices=operands.tile(indices, "indices")),
        dtype,
        mask,
        kwargs,
    )


def device_print(prefix: str, x: Tile, *, mask: Any = None, **kwargs: Any) -> None:
    perform(ir.DevicePrintOp(prefix=str(prefix), x=operands.tile(x, "x")), mask, kwargs)
