"""Traces each core as Python runs it, loops and all, and then recovers the loops."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from nki_roundtrip.tracing.edges import Edge, edge_hints
from nki_roundtrip.tracing.loop_names import name_loops
from nki_roundtrip.tracing.salvage import tolerating
from nki_roundtrip.tracing.tracer import Tracer, active, environment
from penguin_ir import (
    Access,
    AxisType,
    DeviceLoop,
    Function,
    GridAxis,
    Instruction,
    KernelError,
    Memory,
    Statement,
    Tensor,
)
from penguin_ir.analysis.verify import check_operands, check_tensor
from penguin_ir.function import map_result
from penguin_ir.passes.loops import FlatTrace, Stencil, Templates, recover_loops

_as_written = ContextVar("as_written", default=False)


@contextmanager
def as_written() -> Iterator[None]:
    """For reports by line or by variable: lines that are alike stay apart, where otherwise they become one loop.

    The trace means the same, but need not be a fixed point of the round trip.
    """
    token = _as_written.set(True)
    try:
        yield
    finally:
        _as_written.reset(token)


def current_core() -> CoreCodegen:
    return active(CoreCodegen)


class CoreCodegen(Tracer):
    """Records one core's instructions in the order that they run."""

    def __init__(
        self, function: Function, core: int, has_grid: bool, templates: Templates, edges: Collection[Edge]
    ) -> None:
        super().__init__(function)
        self.core = core
        self.has_grid = has_grid
        self.trace = FlatTrace(templates, core, lambda op: tolerating(check_operands, op, function.target))
        self.latest: tuple[Instruction, Stencil]
        self.calls: dict[tuple[Any, ...], Any] = {}  # What the front end remembers of calls that it has seen.
        self.edges: set[Edge] = set()
        self.edge_hints = edge_hints(edges)
        self.open: list[Statement] = []
        self._made_inside: list[list[Tensor]] = []  # For each open device loop.
        self._expired: set[Tensor] = set()
        self._shared: Counter[Any] = Counter()
        for tensor in function.parameters:
            self.trace.pin(tensor, tensor)

    def allocate(self, tensor: Tensor) -> Tensor:
        """Gives the tensor to use, which for a shared one is the same on both cores."""
        check_tensor(tensor)
        if tensor.constant is not None:
            return self.trace.pin((tensor.shape, tensor.dtype, tensor.constant.tobytes()), tensor)
        if tensor.memory is Memory.shared_hbm:
            key = tensor.label, tensor.shape, tensor.dtype
            self._shared[key] += 1
            return self.trace.pin((key, self._shared[key]), tensor)
        if self._made_inside and tensor.memory is not Memory.register:
            self._made_inside[-1].append(tensor)
            self.trace.device_depths[tensor] = len(self._made_inside)
        return tensor

    def emit(self, instruction: Instruction) -> None:
        instruction.source = self.here()
        if self.edge_hints:
            instruction.hints += self.edge_hints.get(len(self.trace.sources), ())
        if self._expired:
            self._require_in_scope(access.tensor for access in instruction.accesses())
        self.latest = instruction, self.trace.add(instruction)

    def repeat(self, stencil: Stencil, tensors: list[Tensor], offsets: list[int], floats: tuple[str, ...]) -> None:
        if self._expired:
            self._require_in_scope(tensors)
        self.trace.repeat(stencil, tensors, offsets, floats, self.here())

    def _require_in_scope(self, tensors: Iterable[Tensor]) -> None:
        for name in (tensor.name for tensor in tensors if tensor in self._expired):
            raise KernelError(
                "local-variable-used-out-of-scope",
                f"`{name}` is used outside the device loop that made it",
                f"allocate `{name}` before the loop",
            )

    def enter(self, statement: Statement) -> None:
        statement.source = self.here()
        self.open.append(statement)
        self.trace.open(statement)
        if isinstance(statement, DeviceLoop):
            self._made_inside.append([statement.register])

    def leave(self, statement: Statement) -> None:
        self._require_closed(self.open[self.open.index(statement) + 1 :])
        self._require_in_scope(access.tensor for access in statement.accesses())
        self.trace.close(self.open.pop())
        if isinstance(statement, DeviceLoop):
            self._expired.update(self._made_inside.pop())

    def _require_closed(self, statements: list[Statement]) -> None:
        if statements:
            raise KernelError(
                "dynamic-control-flow-not-supported",
                "this block is left early, but its body is traced only once",
                "let it run to its end",
                statements[-1].source,
            )

    def finish(self, result: Any) -> Any:
        self._require_closed(self.open)
        self.trace.finish(dataclasses.replace(self.function, result=result).results())
        return result


def _core_count(outline: Function) -> int:
    count = str(outline.grid[0].size) if outline.grid else environment().get("NEURON_LOGICAL_NC_CONFIG") or "1"
    if count not in ("1", "2") or len(outline.grid) > 1:
        raise KernelError("invalid-grid", f"`{outline.name}` is launched on {count} cores", "use 1 or 2")
    return int(count)


def trace_cores(outline: Function, run: Callable[[Tracer], Any]) -> Function:
    axis = GridAxis.over("core", ((_core_count(outline), AxisType.Shard),))
    function = dataclasses.replace(outline, grid=(axis,))
    has_grid = bool(outline.grid) or axis.size > 1

    def trace(edges: Sequence[Collection[Edge]]) -> tuple[list[CoreCodegen], Any]:
        templates = Templates(_as_written.get())
        codegens = [CoreCodegen(function, core, has_grid, templates, own) for core, own in enumerate(edges)]
        return codegens, [codegen.finish(run(codegen)) for codegen in codegens][0]

    codegens, result = trace([()] * axis.size)
    if any(codegen.edges for codegen in codegens):  # An instruction cannot change once it is in the trace.
        codegens, result = trace([codegen.edges for codegen in codegens])
    function.body, tiles = recover_loops([codegen.trace for codegen in codegens], axis.var, function.parameters)
    returned = iter(tiles)
    function.result = map_result(result, Access, lambda _: next(returned))
    name_loops(function.body)
    return function
