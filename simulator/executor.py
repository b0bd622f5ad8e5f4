"""Runs one program's statements in order."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any

import numpy as np

from penguin_ir import (
    Access,
    Alloc,
    Axis,
    Block,
    DeviceFor,
    DeviceLoop,
    DeviceWhile,
    Dialect,
    DoWhile,
    Function,
    If,
    Instruction,
    KernelError,
    Loop,
    Region,
    Statement,
    Tensor,
    limits,
    walk,
)
from penguin_ir.affine import Expr
from penguin_ir.analysis.uses import Uses
from simulator.fast.batching import Batching, calls_blas
from simulator.fast.threads import Threads
from simulator.memory import Storage
from simulator.program import AfterWrite, Options, Program, Rendezvous
from simulator.step import Step

# A run yields None to let the other core take a turn.
Run = Generator[Rendezvous | None, Any, None]
# An action gives None if it is done, or else a generator that is still to be run.
Action = Callable[[Program], Run | None]
Plan = list[tuple[Statement, Action]]


class Executor:
    """Prepares a function once, and runs it for any program of any launch. Running changes nothing in it."""

    def __init__(self, function: Function, options: Options) -> None:
        self.function = function
        self.after_write, self.reports = options.after_write, bool(options.progress)
        self.most_trips = limits.DEVICE_ITERATIONS.value
        uses = Uses(function.body)
        self.storage = Storage(function, uses, options)
        self.batching = Batching(function.body, uses) if options.fast else None
        self.batch: tuple[Axis, ...] = ()  # While planning: the batched loops around the statement.
        self.returned = function.returned_tensors()
        self.total = 0
        self.plan = self._plan(function.body, repeats=math.prod(axis.size for axis in function.grid))
        if function.dialect is Dialect.nki and any(axis.size > 1 for axis in function.grid):
            self.plan = self._taking_turns(self.plan)

    def start(self, program: Program) -> Run:
        program.buffers.update(program.shared.buffers)
        return self._run(self.plan, program)

    def _run(self, plan: Plan, program: Program) -> Run:
        statement = None
        try:
            for statement, action in plan:  # noqa: B007
                if rest := action(program):
                    yield from rest
        except KernelError as error:
            error.source = error.source or (statement.source if statement else None)
            raise

    def _plan(self, block: Block, repeats: int, keep: Iterable[Tensor] = ()) -> Plan:
        statements = list(_without_regions(block))
        self.total += repeats * len(statements)
        dying = _last_uses(statements, {*keep, *self.returned})
        plan: Plan = []
        for statement in statements:
            if isinstance(statement, Instruction):
                plan += self._plan_instruction(statement)
            else:
                plan.append((statement, self._action(statement, repeats)))
            if statement in dying:
                plan.append((statement, _release(dying[statement])))
        if self.reports and statements:
            plan.append((statements[-1], self._report(len(statements))))
        return plan

    def _taking_turns(self, plan: Plan) -> Plan:
        """Keeps two cores in step, as on the device. AWS's kernels clear an output on both, with no barrier after."""
        turns: Plan = []
        for statement, actions in itertools.groupby(plan, operator.itemgetter(0)):
            turns += actions
            written = (tile.tensor for op in walk([statement]) if isinstance(op, Instruction) for tile in op.written())
            if any(map(self.storage.is_shared, written)):
                turns.append((statement, _give_way))
        return turns

    def _plan_instruction(self, instruction: Instruction) -> Plan:
        step = Step(instruction, self.storage, self.batch)
        plan: Plan = [(instruction, step.run_with_others if step.meaning.waits else step.run)]
        if tell := self.after_write:
            plan += [(instruction, self._watcher(step, access, tell)) for access in instruction.written()]
        return plan

    def _watcher(self, step: Step, access: Access, tell: AfterWrite) -> Action:
        address = self.storage.address(access, skips=True)
        operand = next(operand for operand, tile in step.instruction.tiles(step.instruction.outputs) if tile is access)
        axis_map = step.instruction.axis_map(operand, access)

        def show(program: Program) -> None:
            part = step.mask and step.mask.select(program.values)
            if part or not step.mask:
                is_narrowed = part and step.mask and part is not step.mask.whole
                tile = address.read(program, part.of_operand(axis_map, access.shape) if part and is_narrowed else None)
                tell(step.instruction, access, program.values, tile)

        return show

    def _report(self, amount: int) -> Action:
        def report(program: Program) -> None:
            program.shared.done += amount
            if (progress := program.options.progress) and not program.is_helper:
                progress(min(1.0, program.shared.done / self.total))

        return report

    def _action(self, statement: Statement, repeats: int) -> Action:
        if isinstance(statement, Alloc):
            return self._allocation(statement)
        if isinstance(statement, Loop):
            is_counted = self.batching and (statement in self.batching.chunks or statement in self.batching.threaded)
            return (self._counted_loop if is_counted else self._loop)(statement, repeats)
        if isinstance(statement, If):
            body, orelse = (self._plan(block, repeats) for block in statement.blocks)
            holds = statement.condition.evaluate
            return lambda program: self._run(body if holds(program.values) else orelse, program)
        if isinstance(statement, DeviceLoop):
            return self._device_loop(statement, repeats)
        assert isinstance(statement, DoWhile)
        return self._do_while(statement, repeats)

    def _allocation(self, alloc: Alloc) -> Action:
        tensor = alloc.tensor
        blanks = self.storage.declare(alloc, len(self.batch))
        if tensor.constant is not None or not self.storage.is_shared(tensor):
            return lambda program: program.buffers.update(blanks)

        def allocate(program: Program) -> None:
            program.buffers.update(blanks)
            if tensor not in (shared := program.shared.buffers):
                shared[tensor] = self.storage.owned(program, tensor)
            program.buffers[tensor] = shared[tensor]

        return allocate

    def _counted_loop(self, loop: Loop, repeats: int) -> Action:
        """A loop that is batched, or shared among threads, or both."""
        assert self.batching is not None
        axis, outer = loop.axis, self.batch
        trips, chunk = axis.trip_count or 0, self.batching.chunks.get(loop)
        firsts = range(0, trips, chunk or 1)
        self.batch = (*outer, axis) if chunk else outer
        body = self._plan(loop.body, repeats * len(firsts))
        self.batch = outer
        written = self.batching.threaded.get(loop) if Threads.count > 1 else None
        blas = written is not None and calls_blas(loop)

        def run_from(program: Program, first: int) -> None:
            counts = program.counts
            program.values[axis.var] = axis.start.evaluate(program.values) + first * axis.step
            program.counts = (*counts, min(chunk, trips - first)) if chunk else counts
            next(self._run(body, program), None)  # Nothing in such a loop waits.
            program.counts = counts
            del program.values[axis.var]

        def run(program: Program) -> None:
            if written is None:
                for first in firsts:
                    run_from(program, first)
            else:
                self.storage.own_all(program, written)
                program.shared.threads.share(run_from, program, firsts, blas)

        return run

    def _loop(self, loop: Loop, repeats: int) -> Action:
        axis = loop.axis
        body = self._plan(loop.body, repeats * (axis.trip_count or 1))
        bound = self.storage.address(axis.stop) if isinstance(axis.stop, Access) else axis.stop

        def run(program: Program) -> Run:
            values = program.values
            stop = bound.evaluate(values) if isinstance(bound, Expr) else int(bound.read(program).flat[0])
            trips = range(axis.start.evaluate(values), stop, axis.step)
            if isinstance(axis.stop, Access) and len(trips) > self.most_trips:
                raise _runaway(f"`{axis.stop.tensor.name}` asks for {len(trips):,} iterations")
            for values[axis.var] in trips:
                yield from self._run(body, program)
            values.pop(axis.var, None)

        return run

    def _do_while(self, loop: DoWhile, repeats: int) -> Action:
        assert loop.condition is not None
        tensor = loop.condition.tensor
        body = self._plan(loop.body, repeats, keep=[tensor])
        condition = self.storage.address(loop.condition)

        def run(program: Program) -> Run:
            for _ in range(self.most_trips):
                yield from self._run(body, program)
                if not condition.read(program).flat[0]:
                    return
            raise _runaway(f"`{tensor.name}` never became zero")

        return run

    def _device_loop(self, loop: DeviceLoop, repeats: int) -> Action:
        body = self._plan(loop.body, repeats, keep=[access.tensor for access in loop.accesses()])
        addresses = {access: self.storage.address(access) for access in loop.accesses()}

        def values(program: Program) -> Iterator[int]:
            def read(value: int | Access) -> int:
                return int(addresses[value].read(program).flat[0]) if isinstance(value, Access) else value

            if isinstance(loop, DeviceFor):
                yield from range(read(loop.start), read(loop.stop), loop.step)
            elif isinstance(loop, DeviceWhile):
                condition = loop.first
                while value := read(condition):
                    yield value
                    condition = loop.next

        def run(program: Program) -> Run:
            for count, value in enumerate(values(program)):
                if count == self.most_trips:
                    raise _runaway("this loop has not ended")
                program.buffers[loop.register] = np.full((1, 1), value, np.int32)
                yield from self._run(body, program)

        return run


def _runaway(cause: str) -> KernelError:
    return limits.DEVICE_ITERATIONS.exceeded(cause, "check the value that ends the loop")


def _give_way(program: Program) -> Run:
    yield None


def _without_regions(block: Block) -> Iterable[Statement]:
    for statement in block:
        if isinstance(statement, Region):
            yield from _without_regions(statement.body)
        else:
            yield statement


def _last_uses(statements: list[Statement], keep: set[Tensor]) -> dict[Statement, list[Tensor]]:
    """The tensors allocated among these statements, by the last one that touches each."""
    last: dict[Tensor, Statement] = {}
    for statement in statements:
        if isinstance(statement, Alloc) and statement.tensor not in keep:
            last[statement.tensor] = statement
        for nested in walk([statement]) if last else ():
            last.update((access.tensor, statement) for access in nested.accesses() if access.tensor in last)
    dying: dict[Statement, list[Tensor]] = {}
    for tensor, statement in last.items():
        dying.setdefault(statement, []).append(tensor)
    return dying


def _release(tensors: list[Tensor]) -> Action:
    def release(program: Program) -> None:
        for tensor in tensors:
            del program.buffers[tensor]

    return release
