"""Beta 1: dependences between the iterations of an `affine_range`, which the compiler may reorder."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.analysis.timeline import Level
from penguin_ir.dtypes import Array
from penguin_ir.enums import REDUCTION_OPS, ALUOpcode, AxisType, Dialect, ReduceCmd
from penguin_ir.function import Alloc, Directive, Function, Loop, Region, Statement, walk
from penguin_ir.instructions import Instruction, Value
from penguin_ir.lint.findings import Finding, finding, place_of
from penguin_ir.lint.history import History, Unrolled, iteration_start
from penguin_ir.lint.touches import Touch

_COPIES = (ir.TensorCopyOp, ir.DMACopyOp)
_IN_ORDER = Directive("no_reorder")


def check(kernel: Unrolled) -> Iterator[Finding]:
    if kernel.function.dialect is not Dialect.beta1:
        return
    parallel = {loop.axis.var: loop for loop in _unordered_loops(kernel.function)}
    for loop in parallel.values():
        yield from _running_totals(loop)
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


def _unordered_loops(function: Function) -> Iterator[Loop]:
    """Software pipelines carry values through an `affine_range`, and ask the compiler to keep its order."""
    if _IN_ORDER in function.directives:
        return
    regions = (s for s in walk(function.body) if isinstance(s, Region) and s.directive == _IN_ORDER)
    ordered = set(walk(regions))
    for loop in walk(function.body):
        if isinstance(loop, Loop) and loop.axis.type is AxisType.Parallel and loop not in ordered:
            given = (item for _, value in loop.hints for item in (value if isinstance(value, tuple) else [value]))
            if _IN_ORDER not in given and not dict(loop.hints).get("precise_schedule"):
                yield loop


def _running_totals(loop: Loop) -> Iterator[Finding]:
    """An engine's accumulators may sum over the iterations, as long as none keeps the total so far."""
    var, nested = loop.axis.var, list(walk(loop.body))
    users = [op for op in nested if isinstance(op, Instruction) and hasattr(op, "reduce_cmd")]
    restarted = {op.engines[0] for op in users if vars(op)["reduce_cmd"] not in (ReduceCmd.idle, ReduceCmd.reduce)}
    own = {statement.tensor for statement in nested if isinstance(statement, Alloc)}
    for op in users:
        total = op.dst if isinstance(op, ir.TensorScalarCacheCumulative) else vars(op)["reduce_res"]
        goes_on = vars(op)["reduce_cmd"] is ReduceCmd.reduce and op.engines[0] not in restarted
        if goes_on and total and var.high > var.low and (total.tensor in own or var in total.variables()):
            problem = (
                f"`{total.tensor.name}` gets what the iterations before it left in the engine's accumulators, "
                f"but the affine_range {place_of(loop, op)} may run them in any order"
            )
            yield finding(True, "affine-range-dependence", op, problem, f"use nl.sequential_range for `{var.name}`")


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
        self.next_overwrite = history.following(history.is_write & ~self.reduces)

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
        final_overwrite = history.following(~is_use & ~in_same_run(self.next_overwrite))
        kinds = [
            ("reads {} after {} wrote it", self.last_write, is_use),
            ("reads {} before {} overwrites it", self.next_write, ~history.is_write & ~is_own),
            ("reads {} before {} overwrites it", final_overwrite, is_use & ~is_own),
            ("overwrites {} after {} wrote it", self.last_write, ~is_use & is_last & (read_after >= 0)),
        ]
        for wording, other, applies in kinds:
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
            is_running_total = touch.role == "reduce_res" and vars(op)["reduce_cmd"] is ReduceCmd.reduce
            reader = op if op.combiner or is_running_total else _reader(kernel, op, touch.access, folds=0)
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
