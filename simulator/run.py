"""Simulates a whole launch: binds the arguments, runs the grid and collects the results."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from penguin_ir import Access, Dialect, Function, Instruction, KernelError, Tensor, walk
from penguin_ir.collector import collector_paused
from penguin_ir.dtypes import Array
from penguin_ir.passes.sink import sink_allocations
from simulator.executor import Executor, Run
from simulator.fast.preparation import prepared
from simulator.fast.threads import Threads
from simulator.program import Options, Program
from simulator.scheduler import Ids, run_programs


def written_parameters(function: Function) -> list[Tensor]:
    instructions = (statement for statement in walk(function.body) if isinstance(statement, Instruction))
    written = {access.tensor for instruction in instructions for access in instruction.written()}
    return [tensor for tensor in function.parameters if tensor in written]


def simulate(function: Function, arguments: Sequence[Array], options: Options | None = None) -> Any:
    """What the kernel returns, with arrays for tensors. Arguments that it writes are updated in place."""
    options = options or Options()
    if options.after_read or options.after_write:
        options = dataclasses.replace(options, fast=False)
    written = written_parameters(function)
    given = _bind(function, arguments, written)
    inputs = {tensor: np.asarray(array, order="C") for tensor, array in given.items()}
    # One array may be passed for two parameters, and then changes under a kernel that only reads it.
    aliased = {t for t in inputs for w in written if t is not w and np.may_share_memory(inputs[t], inputs[w])}
    options = dataclasses.replace(options, fast=options.fast and not aliased)
    unchanging = [tensor for tensor in inputs if tensor not in written and tensor not in aliased]
    inputs |= {tensor: np.broadcast_to(inputs[tensor], tensor.shape) for tensor in unchanging}  # Read-only views.
    threads = Threads()
    with collector_paused():
        if options.fast:
            function = prepared(function, unchanging)
        elif function.dialect is Dialect.beta1:
            function = sink_allocations(function)
        executor = Executor(function, options, inputs, threads)
    grid = tuple(axis.size for axis in function.grid)
    executor.total *= int(np.prod(grid))
    # An on-chip tile that the kernel returns is the last program's.
    last = Program(function, tuple(size - 1 for size in grid), options)

    def programs() -> Iterator[tuple[Ids, Run]]:
        for ids in itertools.product(*map(range, grid)):
            yield ids, executor.start(last if ids == last.ids else Program(function, ids, options))

    def collect(result: Any) -> Any:
        if isinstance(result, Access):
            if result.tensor in given and result.is_all_in_order and result.shape == result.tensor.shape:
                return given[result.tensor].view(result.dtype.host) if result.dtype.lane else given[result.tensor]
            tile = executor.storage.address(result).read(last)
            is_all = tile.flags.carray and tile.nbytes == result.tensor.nbytes and result.tensor not in given
            return (tile if is_all else tile.copy()).view(result.dtype.host)
        return type(result)(map(collect, result)) if isinstance(result, tuple | list) else result

    with threads, np.errstate(all="ignore"):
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
