"""Beta 1: dependences between the iterations of an `affine_range`, which the compiler may reorder."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.analysis.timeline import Level
from penguin_ir.dtypes import Array
from penguin_ir.enums import AxisType, Dialect, ReduceCmd
from penguin_ir.function import Alloc, Directive, Function, Loop, Region, walk
from penguin_ir.instructions import Instruction
from penguin_ir.lint.findings import Finding, finding, place_of
from penguin_ir.lint.history import History, Unrolled, iteration_start
from penguin_ir.lint.reductions import reductions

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
    restarted = {op.engines[0] for op in users if op.accumulator_command not in (ReduceCmd.idle, ReduceCmd.reduce)}
    own = {statement.tensor for statement in nested if isinstance(statement, Alloc)}
    for op in users:
        total = op.dst if isinstance(op, ir.TensorScalarCacheCumulative) else vars(op)["reduce_res"]
        goes_on = op.accumulator_command is ReduceCmd.reduce and op.engines[0] not in restarted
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
        found = reductions(kernel, history.tensor)
        operators = (found.get((touch.site.statement, touch.access)) for touch in history.touches)
        self.operator = np.array([operator.value if operator else 0 for operator in operators], int)[history.touch]
        self.reduces = self.operator > 0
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
            commutes = self.reduces & (self.operator == self.operator[other])
            is_exempt = commutes | ~self.is_located | ~self.is_located[other]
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
