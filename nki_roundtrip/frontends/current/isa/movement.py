"""Instructions that copy, fill and rearrange."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.isa import constants
from nki_roundtrip.frontends.current.isa.releases import inserted
from nki_roundtrip.frontends.current.operands import emit, integers, optional_integer, tile, tiles
from nki_roundtrip.frontends.current.repeats import repeatable
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.values import alu_op, choice, integer, number
from penguin_ir import instructions as ir
from penguin_ir.enums import DgeMode, Engine, OobMode


@repeatable
@inserted("priority", before=constants.oob_mode)
def dma_copy(
    dst: NkiTensor,
    src: NkiTensor,
    priority: int | None = None,
    oob_mode: constants.oob_mode = constants.oob_mode.error,
    dge_mode: constants.dge_mode = constants.dge_mode.unknown,
    engine: constants.engine = constants.engine.unknown,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.DMACopyOp(
        dst=tile(dst, "dst"),
        src=tile(src, "src"),
        oob_mode=choice(OobMode, oob_mode, "oob_mode"),
        dge_mode=choice(DgeMode, dge_mode, "dge_mode"),
        priority=optional_integer(priority, "priority"),
        engine=choice(Engine, engine, "engine"),
    )
    return emit(instruction, name)


@repeatable
@inserted("priority", before=constants.dge_mode)
def dma_transpose(
    dst: NkiTensor,
    src: NkiTensor,
    axes: Any = None,
    priority: int | None = None,
    dge_mode: constants.dge_mode = constants.dge_mode.unknown,
    oob_mode: constants.oob_mode = constants.oob_mode.error,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.DMATransposeCopy(
        dst=tile(dst, "dst"),
        src=tile(src, "src"),
        dge_mode=choice(DgeMode, dge_mode, "dge_mode"),
        oob_mode=choice(OobMode, oob_mode, "oob_mode"),
        priority=optional_integer(priority, "priority"),
    )
    if axes is not None and tuple(axes) != instruction.axes:
        raise instruction.refuse(
            "invalid-axis", f"axes={tuple(axes)} for {instruction.describe('src')}", f"use {instruction.axes}"
        )
    return emit(instruction, name)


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


@repeatable
def tensor_copy(
    dst: NkiTensor, src: NkiTensor, engine: constants.engine = constants.engine.unknown, name: str | None = None
) -> NkiInstruction:
    target, source, chosen = tile(dst, "dst"), tile(src, "src"), choice(Engine, engine, "engine")
    kind = (
        ir.TensorCopyDynamicDst if target.indirect else ir.TensorCopyDynamicSrc if source.indirect else ir.TensorCopyOp
    )
    return emit(kind(dst=target, src=source, engine=chosen), name)


def memset(
    dst: NkiTensor, value: Any, engine: constants.engine = constants.engine.unknown, name: str | None = None
) -> NkiInstruction:
    return emit(
        ir.MemsetOp(dst=tile(dst, "dst"), value=number(value, "value"), engine=choice(Engine, engine, "engine")), name
    )


def nc_stream_shuffle(dst: NkiTensor, src: NkiTensor, shuffle_mask: Any, name: str | None = None) -> NkiInstruction:
    return emit(
        ir.StreamShuffleInst(
            dst=tile(dst, "dst"), src=tile(src, "src"), shuffle_mask=integers(shuffle_mask, "shuffle_mask")
        ),
        name,
    )


def local_gather(
    dst: NkiTensor,
    src_buffer: NkiTensor,
    index: NkiTensor,
    num_elem_per_idx: int = 1,
    num_valid_indices: int | None = None,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.IndirectCopy(
        dst=tile(dst, "dst"),
        src_buffer=tile(src_buffer, "src_buffer"),
        index=tile(index, "index"),
        num_elem_per_idx=integer(num_elem_per_idx, "num_elem_per_idx"),
        num_valid_indices=optional_integer(num_valid_indices, "num_valid_indices"),
    )
    return emit(instruction, name)


def nc_n_gather(dst: NkiTensor, data: NkiTensor, indices: NkiTensor, name: str | None = None) -> NkiInstruction:
    return emit(ir.PoolGather(dst=tile(dst, "dst"), data=tile(data, "data"), indices=tile(indices, "indices")), name)
