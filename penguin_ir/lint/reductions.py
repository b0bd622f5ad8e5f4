"""Recognises the ways in which kernels write `total = total op term`, whose order does not matter."""

from __future__ import annotations

from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.enums import REDUCTION_OPS, ActivationFunctionType, ALUOpcode, ReduceCmd
from penguin_ir.function import Statement
from penguin_ir.instructions import Instruction, Value
from penguin_ir.lint.history import Unrolled
from penguin_ir.tensor import Tensor

_COPIES = (ir.TensorCopyOp, ir.DMACopyOp)
_LONGEST_CHAIN = 8


def reductions(kernel: Unrolled, tensor: Tensor) -> dict[tuple[Statement, Access], ALUOpcode]:
    """The reads and writes that only fold a term into the tensor, and by which operator."""
    found: dict[tuple[Statement, Access], ALUOpcode] = {}
    for touch in kernel.touches[tensor]:
        op, total = touch.site.statement, touch.access
        if not touch.is_write or not isinstance(op, Instruction):
            continue
        if op.combiner:
            found[op, total] = op.combiner
        elif touch.role == "reduce_res" and op.accumulator_command is ReduceCmd.reduce:
            found[op, total] = vars(op).get("reduce_op") or ALUOpcode.add
        elif start := _start_of_fold(kernel, op, total, None, _LONGEST_CHAIN):
            reader, read, operator = start
            found[op, total] = found[reader, read] = operator
    return found


def _start_of_fold(
    kernel: Unrolled, op: Instruction, total: Access, operator: ALUOpcode | None, steps: int
) -> tuple[Instruction, Access, ALUOpcode] | None:
    """The read of `total`, if `op` gives its old value folded with others by one operator, copies aside."""
    own, inputs = (operator, [op.src]) if isinstance(op, _COPIES) else _folded(op)
    if not steps or operator not in (None, own):
        return None
    for access in inputs:
        if _is_same(access, total):
            return (op, access, own) if own else None
        writer = _writer_of_temporary(kernel, access.tensor, op)
        if writer and (start := _start_of_fold(kernel, writer, total, own, steps - 1)):
            return start
    return None


def _writer_of_temporary(kernel: Unrolled, tensor: Tensor, user: Instruction) -> Instruction | None:
    """The one instruction that writes a tensor, if no other than `user` reads it."""
    others = [touch for touch in kernel.touches[tensor] if touch.is_write or touch.site.statement is not user]
    writer = others[0].site.statement if len(others) == 1 and others[0].is_write else None
    return writer if isinstance(writer, Instruction) and writer is not user else None


def _folded(op: Instruction) -> tuple[ALUOpcode | None, list[Access]]:
    """An associative operator, and the inputs that go into the result by that alone."""
    inputs: list[Value | None]
    if isinstance(op, ir.TensorTensorOp):
        operator, inputs = op.op, [op.data1, op.data2]
    elif isinstance(op, ir.TensorScalarPtrOp):
        operator, inputs = op.op0, [op.operand0, op.data] if op.reverse0 else [op.data, op.operand0]
        if op.op1 is not None:
            first = _terms(op.op0, inputs) if _family(op.op0) is _family(op.op1) else []
            left: list[Value | None] = [op.operand1] if op.reverse1 else [*first]
            right: list[Value | None] = [*first] if op.reverse1 else [op.operand1]
            operator, inputs = _family(op.op1), left + right * (op.op1 is not ALUOpcode.subtract)
    elif isinstance(op, ir.ActivationOp) and op.op is ActivationFunctionType.copy:
        operator, inputs = ALUOpcode.add, [op.bias, op.data if op.scale == 1 else None]
    else:
        return None, []
    return _family(operator), _terms(operator, inputs)


def _family(operator: ALUOpcode) -> ALUOpcode:
    return ALUOpcode.add if operator is ALUOpcode.subtract else operator


def _terms(operator: ALUOpcode, inputs: list[Value | None]) -> list[Access]:
    """What is subtracted changes its sign, so it cannot be the total."""
    kept = inputs[:1] if operator is ALUOpcode.subtract else inputs
    return [value for value in kept if isinstance(value, Access) and operator in REDUCTION_OPS]


def _is_same(left: Access, right: Access) -> bool:
    return left.tensor is right.tensor and left.size == right.size and left.reshape(right.shape).index == right.index
