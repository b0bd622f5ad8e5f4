"""The calls that an instruction's declaration alone does not give.

By default an instruction prints as `nisa.<mnemonic>(...)`, with its fields as keywords.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from penguin_ir import Access, Instruction, Shape
from penguin_ir import instructions as ir
from penguin_ir.affine import ALWAYS, ZERO, Expr, Predicate
from penguin_ir.enums import COMPARISON_OPS, ALUOpcode, ReduceCmd
from printer.codegen import NkiCodegen
from printer.literals import Call, list_of

F = TypeVar("F", bound=Callable[..., Any])

EMITTERS: dict[type[Instruction], Callable[[NkiCodegen, Any], Call]] = {}

RENAMED: dict[type[Instruction], str] = {
    ir.PoolGather: "nc_n_gather",
    ir.TensorCopyDynamicSrc: "tensor_copy",
    ir.TensorCopyDynamicDst: "tensor_copy",
}

_SCALAR_SYMBOLS = {
    ALUOpcode.add: "+",
    ALUOpcode.subtract: "-",
    ALUOpcode.multiply: "*",
    ALUOpcode.divide: "//",
    ALUOpcode.fmod: "%",
    ALUOpcode.less: "<",
    ALUOpcode.less_equal: "<=",
    ALUOpcode.greater: ">",
    ALUOpcode.greater_equal: ">=",
    ALUOpcode.equal: "==",
    ALUOpcode.not_equal: "!=",
}


class _Operation(Call):
    """A statement that is written with an operator, and so has no arguments."""

    def __str__(self) -> str:
        return self.function


def emit(out: NkiCodegen, op: Instruction) -> Call:
    return EMITTERS.get(type(op), isa_call)(out, op)


def emitter(*classes: type[Instruction]) -> Callable[[F], F]:
    def register(function: F) -> F:
        EMITTERS.update(dict.fromkeys(classes, function))
        return function

    return register


def isa_call(out: NkiCodegen, op: Instruction, *left_out: str) -> Call:
    return out.declared_call(f"nisa.{RENAMED.get(type(op), op.mnemonic)}", op, *left_out)


@emitter(ir.TensorScalarPtrOp)
def _tensor_scalar(out: NkiCodegen, op: ir.TensorScalarPtrOp) -> Call:
    call = isa_call(out, op, "is_scalar_tensor_tensor", "is_tensor_scalar_addr")
    if op.reduce_cmd is not ReduceCmd.idle:
        call.keywords["reduce_op"] = out.value(ALUOpcode.add)
    return call._replace(function="nisa.scalar_tensor_tensor") if op.is_scalar_tensor_tensor else call


@emitter(ir.ActivationOp)
def _activation(out: NkiCodegen, op: ir.ActivationOp) -> Call:
    if op.reduce_cmd is ReduceCmd.reset_reduce and op.reduce_res is not None and op.reduce_op is not None:
        return isa_call(out, op, "reduce_cmd")._replace(function="nisa.activation_reduce")
    return isa_call(out, op)


@emitter(ir.MatMulOp, ir.MatMulMXOp)
def _matmul(out: NkiCodegen, op: Instruction) -> Call:
    """Here a matmul's `accumulate` is None unless it is given."""
    call, accumulate = isa_call(out, op, "accumulate"), vars(op)["accumulate"]
    if accumulate is not None:
        is_condition = isinstance(accumulate, Predicate)
        call.keywords["accumulate"] = accumulate.text(out.name_of.__getitem__) if is_condition else str(accumulate)
    return call


@emitter(ir.DMAComputeOp)
def _dma_compute(out: NkiCodegen, op: ir.DMAComputeOp) -> Call:
    call = isa_call(out, op)
    call.keywords["srcs"] = out.value(list(op.srcs))
    return call


@emitter(ir.DevicePrintOp)
def _device_print(out: NkiCodegen, op: ir.DevicePrintOp) -> Call:
    return Call("nl.device_print", [out.value(op.prefix), out.value(op.x)], {})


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


@emitter(ir.IndexValueInst, ir.RegisterAffineSelect)
def _with_pattern(out: NkiCodegen, op: ir.IndexValueInst | ir.RegisterAffineSelect) -> Call:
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


@emitter(ir.ScalarLoadOp)
def _assignment(out: NkiCodegen, op: ir.ScalarLoadOp | ir.ScalarArithOp) -> Call:
    call = isa_call(out, op, "dst")
    return call._replace(function=f"{out.tile(op.dst)} = {call.function}")


@emitter(ir.ScalarArithOp)
def _scalar_arithmetic(out: NkiCodegen, op: ir.ScalarArithOp) -> Call:
    # Python would turn `3 < s` round, and so trace it to another instruction.
    is_reflected = op.op in COMPARISON_OPS and not isinstance(op.data1, Access)
    if op.hints or is_reflected or op.op not in _SCALAR_SYMBOLS:
        return _assignment(out, op)
    left, right = (
        f"({out.value(value)})" if isinstance(value, Expr) and " " in out.value(value) else out.value(value)
        for value in (op.data1, op.data2)
    )
    return _Operation(f"{out.tile(op.dst)} = {left} {_SCALAR_SYMBOLS[op.op]} {right}", [], {})
