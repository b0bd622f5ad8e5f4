"""Instructions that generate integers from a pattern of steps and counts."""

from __future__ import annotations

import itertools
import math
import operator
from typing import Any

import numpy as np

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.operands import emit, integers, tile
from nki_roundtrip.frontends.current.registers import VirtualRegister
from nki_roundtrip.frontends.current.strides import restrided, terms_of
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.values import alu_op, integer, number
from penguin_ir import Access, Shape
from penguin_ir import instructions as ir
from penguin_ir.affine import Expr, Predicate
from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.enums import ALUOpcode

_TESTS = {
    ALUOpcode.equal: lambda value: Predicate.of(value, is_equality=True),
    ALUOpcode.not_equal: lambda value: ~Predicate.of(value, is_equality=True),
    ALUOpcode.greater_equal: lambda value: Predicate.of(value),
    ALUOpcode.greater: lambda value: Predicate.of(value - 1),
    ALUOpcode.less_equal: lambda value: Predicate.of(-value),
    ALUOpcode.less: lambda value: Predicate.of(-value - 1),
}


def _refined(first: Shape, second: Shape) -> Shape:
    """The shape whose axes split those of both, or else the second."""
    ends = sorted({1, *itertools.accumulate(first, operator.mul), *itertools.accumulate(second, operator.mul)})
    splits = [divmod(end, start) for start, end in itertools.pairwise(ends)]
    return second if any(spare for _, spare in splits) else tuple(size for size, _ in splits)


def _split_offset(offset: Any) -> tuple[int, Access | None]:
    """The part that is known now, and the register that holds the rest."""
    return (0, offset.access()) if isinstance(offset, VirtualRegister) else (integer(offset, "offset"), None)


def _over(view: NkiTensor, pattern: Any, offset: int, channel_multiplier: Any) -> tuple[NkiTensor, Expr]:
    """The view, with its axes split further if the pattern needs that, and the pattern over its axes."""
    tile(view, "the tile")
    steps, counts = (integers([pair[field] for pair in pattern], "pattern") for field in (0, 1))
    if math.prod(counts) != math.prod(view.shape[1:]):
        raise view.refuse(
            "shape-mismatch", f"does not fit the pattern {pattern}", "make the counts multiply to its free size"
        )
    if restrided(counts, steps, view.shape[1:]) is None:
        view = view.reshape((view.shape[0], *_refined(view.shape[1:], counts)))
    strides = (integer(channel_multiplier, "channel_multiplier"), *(restrided(counts, steps, view.shape[1:]) or ()))
    return view, Expr(offset, terms_of(view.shape, strides))


def iota(
    dst: NkiTensor, pattern: Any, offset: Any = 0, channel_multiplier: int = 0, name: str | None = None
) -> NkiInstruction:
    start, register = _split_offset(offset)
    view, expr = _over(dst, pattern, start, channel_multiplier)
    return emit(ir.IndexValueInst(dst=view.access(), expr=expr, offset=register), name)


def affine_select(
    dst: NkiTensor,
    pattern: Any,
    channel_multiplier: int,
    on_true_tile: NkiTensor,
    on_false_value: Any,
    cmp_op: Any = np.equal,
    offset: Any = 0,
    name: str | None = None,
) -> NkiInstruction:
    comparison = alu_op(cmp_op, "cmp_op")
    if comparison not in _TESTS:
        raise KernelTypeError(
            "unsupported-operator", f"cmp_op cannot be {cmp_op.__name__}", "use a comparison, such as nl.less"
        )
    start, register = _split_offset(offset)
    view, expr = _over(on_true_tile, pattern, start, channel_multiplier)
    operands: dict[str, Any] = {
        "dst": tile(dst, "dst"),
        "on_true_tile": view.access(),
        "on_false_value": number(on_false_value, "on_false_value"),
    }
    if register is None:
        return emit(ir.AffSelTensorScalarOp(pred=_TESTS[comparison](expr), **operands), name)
    return emit(ir.RegisterAffineSelect(expr=expr, offset=register, cmp_op=comparison, **operands), name)
