"""Sums made by DMA, and the positions of nonzero elements."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.isa import constants
from nki_roundtrip.frontends.current.isa.releases import inserted
from nki_roundtrip.frontends.current.operands import emit, integer, tile
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.values import alu_op, choice, number
from penguin_ir import Access
from penguin_ir import instructions as ir
from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.enums import OobMode

__all__ = ["dma_compute", "nonzero_with_count"]


def tiles(values: Any, parameter: str) -> tuple[Access, ...]:
    if not isinstance(values, list | tuple) or not values:
        problem = f"{parameter} must be a list of tensors, and is {values!r}"
        raise KernelTypeError("invalid-argument", problem, "pass a list of one or more")
    return tuple(tile(value, f"each of {parameter}") for value in values)


@inserted("oob_mode", before=str)
def dma_compute(
    dst: NkiTensor,
    srcs: list[NkiTensor],
    reduce_op: Any,
    scales: Any = None,
    unique_indices: bool = True,
    oob_mode: constants.oob_mode = constants.oob_mode.error,
    name: str | None = None,
) -> NkiInstruction:
    sources = tiles(srcs, "srcs")
    factors = None if scales is None else tuple(float(number(scale, "a scale")) for scale in scales)
    instruction = ir.DMAComputeOp(
        dst=tile(dst, "dst"),
        srcs=sources,
        reduce_op=alu_op(reduce_op, "reduce_op"),
        scales=None if factors == (1.0,) * len(sources) else factors,
        unique_indices=bool(unique_indices),
        oob_mode=choice(OobMode, oob_mode, "oob_mode"),
    )
    return emit(instruction, name)


def nonzero_with_count(
    dst: NkiTensor, src: NkiTensor, index_offset: int = 0, padding_val: int = -1, name: str | None = None
) -> NkiInstruction:
    instruction = ir.NonzeroWithCountOp(
        dst=tile(dst, "dst"),
        src=tile(src, "src"),
        index_offset=integer(index_offset, "index_offset"),
        padding_val=integer(padding_val, "padding_val"),
    )
    return emit(instruction, name)
