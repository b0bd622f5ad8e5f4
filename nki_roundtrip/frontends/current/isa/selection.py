"""Instructions that choose between values, or search for them."""

from __future__ import annotations

from typing import Any

import numpy as np

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.isa import constants
from nki_roundtrip.frontends.current.isa.releases import inserted
from nki_roundtrip.frontends.current.operands import emit, optional_tile, tile, tile_or_number
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.values import alu_op, choice, integer, number
from penguin_ir import instructions as ir
from penguin_ir.dtypes import FLOAT32_MIN
from penguin_ir.enums import ReduceCmd


def tensor_copy_predicated(
    dst: NkiTensor, src: Any, predicate: NkiTensor, reverse_pred: bool = False, name: str | None = None
) -> NkiInstruction:
    instruction = ir.TensorCopyPredicated(
        dst=tile(dst, "dst"),
        src=tile_or_number(src, "src"),
        predicate=tile(predicate, "predicate"),
        reverse_pred=bool(reverse_pred),
    )
    return emit(instruction, name)


def range_select(
    dst: NkiTensor,
    on_true_tile: NkiTensor,
    comp_op0: Any,
    comp_op1: Any,
    bound0: NkiTensor,
    bound1: NkiTensor,
    reduce_cmd: constants.reduce_cmd = constants.reduce_cmd.reset_reduce,
    reduce_res: NkiTensor | None = None,
    reduce_op: Any = np.maximum,
    range_start: int = 0,
    on_false_value: Any = FLOAT32_MIN,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.RangeSelect(
        dst=tile(dst, "dst"),
        on_true_tile=tile(on_true_tile, "on_true_tile"),
        comp_op0=alu_op(comp_op0, "comp_op0"),
        comp_op1=alu_op(comp_op1, "comp_op1"),
        bound0=tile(bound0, "bound0"),
        bound1=tile(bound1, "bound1"),
        reduce_cmd=choice(ReduceCmd, reduce_cmd, "reduce_cmd"),
        reduce_res=optional_tile(reduce_res, "reduce_res"),
        reduce_op=alu_op(reduce_op or np.maximum, "reduce_op"),
        range_start=integer(range_start, "range_start"),
        on_false_value=number(on_false_value, "on_false_value"),
    )
    return emit(instruction, name)


def select_reduce(
    dst: NkiTensor,
    predicate: NkiTensor,
    on_true: NkiTensor,
    on_false: Any,
    reduce_res: NkiTensor | None = None,
    reduce_cmd: constants.reduce_cmd = constants.reduce_cmd.idle,
    reduce_op: Any = np.maximum,
    reverse_pred: bool = False,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.SelectReduce(
        dst=tile(dst, "dst"),
        predicate=tile(predicate, "predicate"),
        on_true=tile(on_true, "on_true"),
        on_false=tile_or_number(on_false, "on_false"),
        reduce_res=optional_tile(reduce_res, "reduce_res"),
        reduce_cmd=choice(ReduceCmd, reduce_cmd, "reduce_cmd"),
        reduce_op=alu_op(reduce_op, "reduce_op"),
        reverse_pred=bool(reverse_pred),
    )
    return emit(instruction, name)


def max8(dst: NkiTensor, src: NkiTensor, name: str | None = None) -> NkiInstruction:
    return emit(ir.SundaMax8(dst=tile(dst, "dst"), src=tile(src, "src")), name)


def nc_find_index8(dst: NkiTensor, data: NkiTensor, vals: NkiTensor, name: str | None = None) -> NkiInstruction:
    return emit(ir.SundaMaxIndex8(dst=tile(dst, "dst"), data=tile(data, "data"), vals=tile(vals, "vals")), name)


def nc_match_replace8(
    dst: NkiTensor,
    data: NkiTensor,
    vals: NkiTensor,
    imm: float,
    dst_idx: NkiTensor | None = None,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.SundaMatchReplace8(
        dst=tile(dst, "dst"),
        dst_idx=optional_tile(dst_idx, "dst_idx"),
        data=tile(data, "data"),
        vals=tile(vals, "vals"),
        imm=number(imm, "imm"),
    )
    return emit(instruction, name)


@inserted("sorted", before=str)
def topk(
    val_dst: NkiTensor, idx_dst: NkiTensor, src: NkiTensor, n: int, sorted: bool = False, name: str | None = None
) -> NkiInstruction:
    instruction = ir.TopKOp(
        val_dst=tile(val_dst, "val_dst"),
        idx_dst=tile(idx_dst, "idx_dst"),
        src=tile(src, "src"),
        n=integer(n, "n"),
        sorted=bool(sorted),
    )
    return emit(instruction, name)


def sequence_bounds(dst: NkiTensor, segment_ids: NkiTensor, name: str | None = None) -> NkiInstruction:
    return emit(ir.GetSequenceBounds(dst=tile(dst, "dst"), segment_ids=tile(segment_ids, "segment_ids")), name)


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
