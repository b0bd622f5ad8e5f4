"""The calls that an instruction's declaration alone does not give.

By default an instruction prints as `nisa.<mnemonic>(...)`, with its fields as keywords.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from penguin_ir import Instruction, Shape
from penguin_ir import instructions as ir
from penguin_ir.affine import ALWAYS, ZERO, Expr, Predicate
from penguin_ir.enums import ReduceCmd
from printer.codegen import NkiCodegen
from printer.literals import Call, list_of

F = TypeVar("F", bound=Callable[..., Any])

EMITTERS: dict[type[Instruction], Callable[[NkiCodegen, Any], Call]] = {}

_RENAMED: dict[type[Instruction], str] = {
    ir.PoolGather: "nc_n_gather",
    ir.TensorCopyDynamicSrc: "tensor_copy",
    ir.TensorCopyDynamicDst: "tensor_copy",
}


def emit(out: NkiCodegen, op: Instruction) -> Call:
    return EMITTERS.get(type(op), isa_call)(out, op)


def emitter(*classes: type[Instruction]) -> Callable[[F], F]:
    def register(function: F) -> F:
        EMITTERS.update(dict.fromkeys(classes, function))
        return function

    return register


def isa_call(out: NkiCodegen, op: Instruction, *left_out: str) -> Call:
    return out.declared_call(f"nisa.{_RENAMED.get(type(op), op.mnemonic)}", op, *left_out)


@emitter(ir.TensorScalarPtrOp)
def _tensor_scalar(out: NkiCodegen, op: ir.TensorScalarPtrOp) -> Call:
    call = isa_call(out, op, "is_scalar_tensor_tensor")
    return call._replace(function="nisa.scalar_tensor_tensor") if op.is_scalar_tensor_tensor else call


@emitter(ir.ActivationOp)
def _activation(out: NkiCodegen, op: ir.ActivationOp) -> Call:
    if op.reduce_cmd is ReduceCmd.reset_reduce and op.reduce_res is not None and op.reduce_op is not None:
        return isa_call(out, op, "reduce_cmd")._replace(function="nisa.activation_reduce")
    return isa_call(out, op)


def with_accumulate(out: NkiCodegen, op: Instruction) -> Call:
    """Here a matmul's `accumulate` is None unless it is given."""
    call, accumulate = isa_call(out, op, "accumulate"), vars(op)["accumulate"]
    if accumulate is not None:
        is_condition = isinstance(accumulate, Predicate)
        call.keywords["accumulate"] = accumulate.text(out.name_of.__getitem__) if is_condition else str(accumulate)
    return call


EMITTERS[ir.MatMulOp] = with_accumulate


@emitter(ir.RangeSelect)
def _range_select(out: NkiCodegen, op: ir.RangeSelect) -> Call:
    call = isa_call(out, op, "reduce_cmd")
    if op.reduce_cmd is not ReduceCmd.reset_reduce:
        call.keywords["reduce_cmd"] = out.reduce_cmd(op.reduce_cmd)
    return call


@emitter(ir.StreamShuffleInst)
def _stream_shuffle(out: NkiCodegen, op: ir.StreamShuffleInst) -> Call:
    call = isa_call(out, op)
    call.keywords["shuffle_mask"] = out.value(list(op.shuffle_mask))
    return call


def _pattern(out: NkiCodegen, expr: Expr, shape: Shape) -> dict[str, str]:
    split = expr.split_tile_axes()
    assert split is not None
    steps = {axis.position: step for axis, step in split[1].items()}
    pairs = [[steps.get(axis, 0), size] for axis, size in enumerate(shape) if axis and size > 1] or [[0, 1]]
    keywords = {"pattern": list_of(map(list_of, pairs)), "channel_multiplier": str(steps.get(0, 0))}
    return keywords if split[0] == ZERO else keywords | {"offset": out.expr(split[0])}


@emitter(ir.IndexValueInst)
def _iota(out: NkiCodegen, op: ir.IndexValueInst) -> Call:
    call = isa_call(out, op, "expr")
    call.keywords.update(_pattern(out, op.expr, op.domain))
    return call


@emitter(ir.AffSelTensorScalarOp)
def _affine_select(out: NkiCodegen, op: ir.AffSelTensorScalarOp) -> Call:
    constraints = list(op.pred.constraints())
    if not constraints:
        expr, comparison = Expr(0 if op.pred == ALWAYS else -1), "greater_equal"
    elif len(constraints) == 2:  # Below zero, or above.
        expr, comparison = constraints[1].expr + 1, "not_equal"
    else:
        expr, comparison = constraints[0].expr, "equal" if constraints[0].is_equality else "greater_equal"
    call = isa_call(out, op, "pred")
    call.keywords.update(_pattern(out, expr, op.domain), cmp_op=f"nl.{comparison}")
    return call
