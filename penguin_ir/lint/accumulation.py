"""Sums that are carried from one instruction to the next: in PSUM, and in an engine's accumulators."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.affine import Predicate
from penguin_ir.analysis.bounds import describe_iteration
from penguin_ir.analysis.timeline import Site
from penguin_ir.dtypes import Array
from penguin_ir.enums import ALUOpcode, Dialect, Engine, Memory, ReduceCmd
from penguin_ir.instructions import Instruction
from penguin_ir.lint.findings import Finding, finding, place_of
from penguin_ir.lint.history import History, Unrolled
from penguin_ir.lint.touches import Touch
from penguin_ir.targets import TRN3

_MATMULS = (ir.MatMulOp, ir.MatMulMXOp)
# AWS says that these may change the Vector engine's accumulators even when they are idle.
_RESTLESS = (ir.SelectReduce, ir.ExponentialOp, ir.RangeSelect)


def check(kernel: Unrolled) -> Iterator[Finding]:
    for history in kernel.histories.values():
        if history.tensor.memory is Memory.psum and any(map(_may_accumulate, history.touches)):
            yield from _psum(kernel, history)
    for engine in (Engine.scalar, Engine.vector):
        yield from _accumulators(kernel, engine)


def _may_accumulate(touch: Touch) -> bool:
    op = touch.site.statement
    return touch.is_write and touch.is_certain and isinstance(op, _MATMULS) and op.accumulate is not False


def _told_to_accumulate(history: History) -> Array:
    found = np.zeros(len(history.time), bool)
    for at, touch in enumerate(history.touches):
        if _may_accumulate(touch) and (flag := vars(touch.site.statement)["accumulate"]) is not None:
            own = history.touch == at
            found[own] = flag.evaluate(touch.site.point(history.time[own])) if isinstance(flag, Predicate) else flag
    return found


def _psum(kernel: Unrolled, history: History) -> Iterator[Finding]:
    function, name = kernel.function, history.tensor.name
    is_told, last = _told_to_accumulate(history), history.previous(history.is_write)
    is_nki, is_exact = function.dialect is Dialect.nki, not kernel.timeline.most_trips
    start = "pass accumulate=False to the first matmul" if is_nki else "start from nl.zeros"
    if is_nki and not history.starts_written:
        for event in history.firsts(is_told & (last < 0)):
            problem = (
                f"accumulate=True adds to {history.element(event)}, which nothing has written{history.when(event)}"
            )
            yield finding(is_exact, "psum-accumulation", history.statement(event), problem, start, name)
    by_other = history.where(lambda t: t.is_write and not isinstance(t.site.statement, (*_MATMULS, ir.TransposeOp)))
    is_zero = history.where(lambda t: isinstance(t.site.statement, ir.MemsetOp) and t.site.statement.value == 0)
    follows_other = (last >= 0) & by_other[last]
    follows_value = (follows_other & ~is_zero[last]) | ((last < 0) & bool(history.fill))
    fix = f"{start}, and add the other value afterwards with nisa.tensor_tensor"
    if function.target.generation < TRN3.generation:
        for event in history.firsts(is_told & (follows_other if is_nki else follows_value)):
            op = history.statement(event)
            other = history.statement(last[event]) if last[event] >= 0 else kernel.origin(history.tensor)
            problem = (
                f"this matmul adds to {history.element(event)}, which was set {place_of(other, op)} and not by a "
                f"matmul{history.when(event)}; on {function.target.name} that is undefined"
            )
            yield finding(is_nki and is_exact, "psum-accumulation", op, problem, fix, name)
    is_inferred = history.where(_may_accumulate) & history.where(
        lambda t: vars(t.site.statement).get("accumulate") is None
    )
    for event in history.firsts(is_inferred & follows_value & (last == np.arange(len(last)) - 1)):
        op = history.statement(event)
        problem = (
            f"{history.element(event)} was set {place_of(history.statement(last[event]), op)}, and the first matmul "
            f"after that may overwrite it instead of adding to it{history.when(event)}"
        )
        yield finding(False, "psum-accumulation", op, problem, fix, name)


class _Use(NamedTuple):
    """An instruction, as its engine's accumulators see it."""

    site: Site
    op: Instruction
    command: ReduceCmd
    operator: ALUOpcode
    result: Any  # The tensor that it reads them out to, or None.

    @property
    def kind(self) -> tuple[Any, ...]:
        return type(self.op), self.operator


def _uses(kernel: Unrolled, engine: Engine) -> Iterator[_Use]:
    for site in kernel.timeline.sites:
        op, fields = site.statement, vars(site.statement)
        if isinstance(op, Instruction) and "reduce_cmd" in fields and op.engines[0] is engine:
            command, result = op.accumulator_command, fields.get("reduce_res")
            operator = op.op1 if isinstance(op, ir.TensorScalarCacheCumulative) else fields.get("reduce_op")
            if isinstance(op, ir.TensorScalarCacheCumulative):
                result = op.dst
            if op.uses_accumulators or isinstance(op, _RESTLESS):
                yield _Use(site, op, command, operator or ALUOpcode.add, result and result.tensor)


def _accumulators(kernel: Unrolled, engine: Engine) -> Iterator[Finding]:
    uses = list(_uses(kernel, engine))
    continuing = [use.op.reads_accumulators for use in uses]
    if not any(continuing):
        return
    runs = sorted((time, at) for at, use in enumerate(uses) for time in kernel.times(use.site).tolist())
    program, done = -1, set()
    last = displaced = idle = None  # The latest to add, the last before the latest reset, and an idle one since.
    for time, at in runs:
        use = uses[at]
        if program != (program := kernel.barriers.program(time)):
            last = displaced = idle = None
        if continuing[at] and at not in done and (found := _break_in_chain(use, last, displaced, idle)):
            done.add(at)
            is_certain, problem = found
            yield finding(
                is_certain and not kernel.timeline.most_trips,
                "accumulator-overwritten" if last else "accumulator-not-reset",
                use.op,
                f"{use.op.mnemonic} goes on from the {engine.name.title()} engine's accumulators"
                f"{describe_iteration(use.site.point(time))}, but {problem}",
                "start each reduction with reduce_cmd=nisa.reduce_cmd.reset_reduce, and finish it before the next",
            )
        if use.command is ReduceCmd.idle and not use.result:
            idle = use
        elif use.command is ReduceCmd.idle:
            last = last and last._replace(result=use.result)
        else:
            last, displaced, idle = use, None if use.command is ReduceCmd.reduce else last, None


def _break_in_chain(use: _Use, last: _Use | None, displaced: _Use | None, idle: _Use | None) -> tuple[bool, str] | None:
    if last is None:
        return True, "nothing has reset them"
    culprit = f"the {last.op.mnemonic} {place_of(last.op, use.op)}"
    if displaced:
        was_open = displaced.result is None or displaced.result is use.result
        is_complete = last.result is not None and last.result is not use.result
        if displaced.kind == use.kind and was_open and (is_complete or last.kind != use.kind):
            return True, f"{culprit} has overwritten what was summed {place_of(displaced.op, use.op)}"
    if last.operator is not use.operator and ReduceCmd.reset is not last.command and use.command is ReduceCmd.reduce:
        return False, f"{culprit} left a reduction by {last.operator.name} in them, not by {use.operator.name}"
    if idle:
        return False, f"the {idle.op.mnemonic} {place_of(idle.op, use.op)} may change them even though it is idle"
    return None
