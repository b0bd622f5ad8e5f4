"""Beta 1: dependences between the iterations of an `affine_range`, which the compiler may reorder."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.analysis.timeline import Level
from penguin_ir.dtypes import Array
from penguin_ir.enums import REDUCTION_OPS, ALUOpcode, AxisType, Dialect
from penguin_ir.function import Loop, Statement, walk
from penguin_ir.instructions import Instruction, Value
from penguin_ir.lint.findings import Finding, finding, place_of
from penguin_ir.lint.history import History, Unrolled, iteration_start
from penguin_ir.lint.touches import Touch

_COPIES = (ir.TensorCopyOp, ir.DMACopyOp)


def check(kernel: Unrolled) -> Iterator[Finding]:
    if kernel.function.dialect is not Dialect.beta1:
        return
    loops = (s for s in walk(kernel.function.body) if isinstance(s, Loop) and s.axis.type is AxisType.Parallel)
    parallel = {loop.axis.var: loop for loop in loops}
    for history in kernel.histories.values():
        nests = dict.fromkeys(
            touch.site.levels[: depth + 1]
            for touch in history.touches
            if touch.is_write
            for depth, level in enumerate(touch.site.levels)
            if depth >= len(history.levels) and level.var in parallel and len(level.values) > 1
        )
        if nests:
            links = _Links(kernel, history)
            for levels in nests:
                yield from links.carried_by(parallel[levels[-1].var], levels)


class _Links:
    """Each event's neighbours in its place, whatever the loop."""

    def __init__(self, kernel: Unrolled, history: History) -> None:
        self.history = history
        reductions = _reductions(kernel, history)
        self.reduces = history.where(lambda touch: (touch.site.statement, touch.access) in reductions)
        self.is_located = history.where(lambda touch: touch.is_located)
        self.is_certain = history.where(lambda touch: touch.is_certain)
        self.last_write = history.previous(history.is_write)
        self.last_overwrite = history.previous(history.is_write & ~self.reduces)
        self.next_write = history.following(history.is_write)

    def carried_by(self, loop: Loop, levels: tuple[Level, ...]) -> list[Finding]:
        history, depth = self.history, len(levels)
        is_inside = history.where(lambda touch: touch.site.levels[:depth] == levels)
        run, iteration = iteration_start(levels[:-1], history.time), iteration_start(levels, history.time)

        def in_same_run(other: Array) -> Array:
            return np.asarray((other >= 0) & is_inside & is_inside[other] & (run[other] == run))

        def crosses(other: Array) -> Array:
            is_exempt = (self.reduces & self.reduces[other]) | ~self.is_located | ~self.is_located[other]
            return np.asarray(in_same_run(other) & (iteration[other] != iteration) & ~is_exempt)

        is_use = ~history.is_write | self.reduces
        # A tile that each iteration writes before it reads is scratch space, which the compiler can renew.
        is_own = in_same_run(self.last_overwrite) & (iteration[self.last_overwrite] == iteration)
        read_after = history.following(~history.is_write & ~is_inside)
        is_last = (self.next_write < 0) | (read_after < self.next_write)
        kinds = {
            "reads {} after {} wrote it": (self.last_write, is_use),
            "reads {} before {} overwrites it": (self.next_write, ~history.is_write & ~is_own),
            "overwrites {} after {} wrote it": (self.last_write, ~is_use & is_last & (read_after >= 0)),
        }
        for wording, (other, applies) in kinds.items():
            if events := list(history.firsts(applies & crosses(other))):
                return [self._finding(loop, wording, event, int(other[event])) for event in events]
        return []

    def _finding(self, loop: Loop, wording: str, event: int, other: int) -> Finding:
        history, var = self.history, loop.axis.var
        statement, name = history.statement(event), history.tensor.name
        mine, theirs = (f"iteration {var.name} = {history.point(at)[var]}" for at in (event, other))
        problem = wording.format(history.element(event), theirs)
        # The first iteration may start a reduction that the others continue.
        starts_reduction = self.reduces[event] and not self.reduces[other]
        return finding(
            bool(self.is_certain[event] and self.is_certain[other] and not starts_reduction),
            "affine-range-dependence",
            statement,
            f"{mine} {problem} {place_of(history.statement(other), statement)}, "
            f"but the affine_range {place_of(loop, statement)} may run them in any order",
            f"use nl.sequential_range for `{var.name}`, or give each iteration its own part of `{name}`",
            name,
        )


def _reductions(kernel: Unrolled, history: History) -> set[tuple[Statement, Access]]:
    """The reads and writes that only fold a term into the tensor, so that their order does not matter."""
    found: set[tuple[Statement, Access]] = set()
    for touch in history.touches:
        op = touch.site.statement
        if touch.is_write and isinstance(op, Instruction):
            reader = op if op.combiner else _reader(kernel, op, touch.access, folds=0)
            if reader is not None:
                found |= {(op, touch.access), *((reader, a) for a in reader.read() if _is_same(a, touch.access))}
    return found


def _reader(kernel: Unrolled, op: Instruction, total: Access, folds: int) -> Instruction | None:
    """The instruction that reads `total`, if `op` gives its old value folded with others, copies aside."""
    if isinstance(op, _COPIES):
        inputs = [op.src]
    elif (inputs := _folded_inputs(op)) and folds < 2:
        folds += 1
    else:
        return None
    for access in inputs:
        if _is_same(access, total):
            return op if folds else None
        writers = [touch for touch in kernel.touches[access.tensor] if touch.is_write]
        if _is_temporary(kernel, access, writers, op):
            writer = writers[0].site.statement
            assert isinstance(writer, Instruction)
            if reader := _reader(kernel, writer, total, folds):
                return reader
    return None


def _is_temporary(kernel: Unrolled, access: Access, writers: list[Touch], user: Instruction) -> bool:
    """Whether one instruction writes the tensor, and no other than `user` reads it."""
    readers = {touch.site.statement for touch in kernel.touches[access.tensor] if not touch.is_write}
    return len(writers) == 1 and readers == {user} and writers[0].site.statement is not user


def _folded_inputs(op: Instruction) -> list[Access]:
    """The inputs that the result is an associative fold of."""
    inputs: list[Value | None]
    if isinstance(op, ir.TensorTensorOp):
        operator, inputs = op.op, [op.data1, op.data2]
    elif isinstance(op, ir.TensorScalarPtrOp) and op.op1 is None:
        operator, inputs = op.op0, [op.operand0, op.data] if op.reverse0 else [op.data, op.operand0]
    elif isinstance(op, ir.TensorScalarPtrOp) and op.op1 is not None:
        operator, inputs = op.op1, [op.operand1] * (op.op1 is not ALUOpcode.subtract or op.reverse1)
    elif isinstance(op, ir.ActivationOp) and op.op.name == "copy":
        operator, inputs = ALUOpcode.add, [op.bias, op.data if op.scale == 1 else None]
    else:
        return []
    inputs = inputs[: 1 if operator is ALUOpcode.subtract else None]
    return [value for value in inputs if isinstance(value, Access) and operator in REDUCTION_OPS]


def _is_same(left: Access, right: Access) -> bool:
    return left.tensor is right.tensor and left.size == right.size and left.reshape(right.shape).index == right.index
