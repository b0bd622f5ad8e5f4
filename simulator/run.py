"""Simulates a whole launch: binds the arguments, runs the grid and collects the results."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from penguin_ir import Access, Dialect, Function, Instruction, KernelError, Tensor, walk
from penguin_ir.collector import collector_paused
from penguin_ir.dtypes import Array
from penguin_ir.limits import DEVICE_ITERATIONS
from penguin_ir.passes.sink import sink_allocations
from simulator.executor import Executor, Run
from simulator.fast.preparation import prepared
from simulator.fast.threads import Threads
from simulator.program import Options, Program, Shared
from simulator.scheduler import Ids, run_programs


def written_parameters(function: Function) -> list[Tensor]:
    instructions = (statement for statement in walk(function.body) if isinstance(statement, Instruction))
    written = {access.tensor for instruction in instructions for access in instruction.written()}
    return [tensor for tensor in function.parameters if tensor in written]


class Plans:
    """What is worked out about a function before it runs. Whoever keeps this saves that work the next time."""

    def __init__(self, function: Function) -> None:
        self.function = dataclasses.replace(function)  # A copy, so that this may be kept for as long as the original.
        self.written = written_parameters(function)
        self._executors: dict[Hashable, Executor] = {}

    def executor(self, options: Options, unchanging: list[Tensor]) -> Executor:
        settings = options.fast, options.precise_fp, id(options.after_write), bool(options.progress)
        key = *settings, DEVICE_ITERATIONS.value, *unchanging
        if key not in self._executors:
            with collector_paused():
                self._executors[key] = Executor(self._rewritten(options, unchanging), options)
        return self._executors[key]

    def _rewritten(self, options: Options, unchanging: list[Tensor]) -> Function:
        if options.fast:
            return prepared(self.function, unchanging)
        return sink_allocations(self.function) if self.function.dialect is Dialect.beta1 else self.function


def simulate(
    function: Function, arguments: Sequence[Array], options: Options | None = None, plans: Plans | None = None
) -> Any:
    """What the kernel returns, with arrays for tensors. Arguments that it writes are updated in place."""
    options = options or Options()
    if options.after_read or options.after_write:
        options = dataclasses.replace(options, fast=False)
    plans = plans or Plans(function)
    written = plans.written
    given = _bind(function, arguments, written)
    inputs = {tensor: np.asarray(array, order="C") for tensor, array in given.items()}
    # One array may be passed for two parameters, and then changes under a kernel that only reads it.
    aliased = {t for t in inputs for w in written if t is not w and np.may_share_memory(inputs[t], inputs[w])}
    options = dataclasses.replace(options, fast=options.fast and not aliased)
    unchanging = [tensor for tensor in inputs if tensor not in written and tensor not in aliased]
    inputs |= {tensor: np.broadcast_to(inputs[tensor], tensor.shape) for tensor in unchanging}  # Read-only views.
    executor = plans.executor(options, unchanging)
    function, shared = executor.function, Shared(dict(inputs), Threads())
    grid = tuple(axis.size for axis in function.grid)
    # An on-chip tile that the kernel returns is the last program's.
    last = Program(function, tuple(size - 1 for size in grid), options, shared)

    def programs() -> Iterator[tuple[Ids, Run]]:
        for ids in itertools.product(*map(range, grid)):
            yield ids, executor.start(last if ids == last.ids else Program(function, ids, options, shared))

    def collect(result: Any) -> Any:
        if isinstance(result, Access):
            if result.tensor in given and result.is_all_in_order and result.shape == result.tensor.shape:
                return given[result.tensor].view(result.dtype.host) if result.dtype.lane else given[result.tensor]
            tile = executor.storage.address(result).read(last)
            is_all = tile.flags.carray and tile.nbytes == result.tensor.nbytes and result.tensor not in given
            return (tile if is_all else tile.copy()).view(result.dtype.host)
        return type(result)(map(collect, result)) if isinstance(result, tuple | list) else result

    with shared.threads, np.errstate(all="ignore"):
        run_programs(programs(), grid)
    for tensor in written:
        if inputs[tensor] is not given[tensor]:
            given[tensor][...] = inputs[tensor]
    return collect(function.result)


def _bind(function: Function, arguments: Sequence[Array], written: list[Tensor]) -> dict[Tensor, Array]:
    if len(arguments) != len(function.parameters):
        raise KernelError(
            "argument-mismatch",
            f"`{function.name}` takes {len(function.parameters)} tensors, and was given {len(arguments)}",
            f"pass {', '.join(tensor.name for tensor in function.parameters) or 'none'}, in that order",
        )
    for tensor, array in zip(function.parameters, arguments, strict=True):
        if array.shape != tensor.shape or array.dtype != tensor.dtype.storage:
            raise KernelError(
                "argument-mismatch",
                f"`{tensor.name}` was traced as {tensor.dtype}{list(tensor.shape)}, "
                f"and was given {array.dtype}{list(array.shape)}",
                "trace the kernel again for these arguments",
            )
        if tensor in written and not array.flags.writeable:
            raise KernelError(
                "read-only-argument", f"the kernel writes `{tensor.name}`, which is read-only", "pass a copy"
            )
    return dict(zip(function.parameters, arguments, strict=True))
