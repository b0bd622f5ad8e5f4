"""Rules on where an operand lies: inside its tensor, and in a pattern that the engines can follow."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.affine import Expr, TileAxis
from penguin_ir.analysis.bounds import describe_iteration, doubtful_dims, out_of_bounds
from penguin_ir.dtypes import Array
from penguin_ir.enums import Dialect, Engine
from penguin_ir.function import Function
from penguin_ir.instructions import Instruction
from penguin_ir.lint.cells import Cases
from penguin_ir.lint.findings import Finding, finding
from penguin_ir.lint.history import Unrolled
from penguin_ir.lint.stretches import TooLargeError, stretches
from penguin_ir.lint.touches import Touch
from penguin_ir.targets import PARTITIONS, PSUM_BANK_BYTES, QUADRANT, TRN3

_MOST_FREE_DIMS = 4
_NOT_ON_AN_ENGINE = (ir.DevicePrintOp, ir.CustomOp, ir.ExtendedInst)


def check(kernel: Unrolled) -> Iterator[Finding]:
    for touches in kernel.touches.values():
        for touch in touches:
            op, times = touch.site.statement, kernel.times(touch.site)
            if not isinstance(op, Instruction) or not touch.is_located or not times.size:
                continue
            if outside := list(_bounds(touch, times)):
                yield from outside
            elif _is_part_of_a_tile(touch) and (split := touch.access.joined_index().split_tile_axes()):
                yield from _Pattern(kernel.function, op, touch, times, *split).check()


def _is_part_of_a_tile(touch: Touch) -> bool:
    access, tensor = touch.access, touch.access.tensor
    is_whole = access.is_all_in_order and access.partitions == tensor.shape[tensor.par_dim]
    return tensor.memory.on_chip and touch.role != "index" and not is_whole


def _bounds(touch: Touch, times: Array) -> Iterator[Finding]:
    """The tracer refuses these too, but gives up on a large search."""
    access = touch.access
    for dim in doubtful_dims(access):
        cases = Cases.of(touch, times)
        try:
            case, start, stop = stretches(access.index[dim], touch.mask, cases.values, cases.size)
        except TooLargeError:
            problem = f"this access to `{access.tensor.name}` has too many separate pieces to check its bounds"
            yield finding(False, "partly-checked", touch.site.statement, problem, "lint it with smaller shapes too")
            return
        for at in np.flatnonzero((start < 0) | (stop > access.dims[dim]))[:1]:
            point = {var: int(values[case[at]]) for var, values in cases.values.items()}
            error = out_of_bounds(access, dim, int(start[at] if start[at] < 0 else stop[at] - 1), point)
            yield finding(True, error.code, touch.site.statement, error.message, error.fix, touch.role)


class _Pattern:
    """An on-chip operand as the hardware sees it. Arrays have an element for each time that it runs."""

    def __init__(
        self, function: Function, op: Instruction, touch: Touch, times: Array, origin: Expr, steps: dict[TileAxis, int]
    ) -> None:
        self.function, self.op, self.touch, self.times = function, op, touch, times
        access, tensor = touch.access, touch.access.tensor
        self.width = width = access.dtype.itemsize
        self.row = tensor.tile_bytes
        by_axis = {axis.position: step * width for axis, step in steps.items()}
        self.partition_step = by_axis.get(0, 0)
        self.free = [(by_axis.get(axis, 0), size) for axis, size in enumerate(access.shape) if axis and size > 1]
        first = np.broadcast_to(origin.evaluate(touch.site.point(times)), times.shape) * width
        self.partition, column = first // self.row % tensor.shape[tensor.par_dim], first % self.row
        self.low = column + sum(min(0, step * (size - 1)) for step, size in self.free)
        self.high = column + sum(max(0, step * (size - 1)) for step, size in self.free) + width - 1

    def check(self) -> Iterator[Finding]:
        is_nki = self.function.dialect is Dialect.nki
        is_computed = self.op.engines[0] not in (Engine.dma, Engine.sync) and not isinstance(self.op, _NOT_ON_AN_ENGINE)
        if is_nki:
            yield from self._within_partitions()
        if is_computed:
            yield from self._partitions(is_certain=is_nki)  # Beta 1's compiler can move a tile by itself.
        if is_computed and is_nki:
            yield from self._free_dims()
            yield from self._within_a_bank()

    def _report(self, is_certain: bool, code: str, at: int, problem: str, fix: str) -> Finding:
        touch, point = self.touch, self.touch.site.point(int(self.times[at]))
        message = f"{self.op.mnemonic}: {touch.role} `{touch.access.tensor.name}` {problem}{describe_iteration(point)}"
        return finding(is_certain, code, self.op, message, fix, touch.role)

    def _elements(self, at: int) -> str:
        return f"elements {self.low[at] // self.width} to {self.high[at] // self.width}"

    def _within_partitions(self) -> Iterator[Finding]:
        for at in np.flatnonzero((self.low < 0) | (self.high >= self.row))[:1]:
            problem = f"reaches {self._elements(at)} of a partition that holds {self.row // self.width}"
            fix = "correct the strides, counts or offset; a pattern cannot run on into the next partition"
            yield self._report(True, "tensor-access-out-of-bound", at, problem, fix)

    def _partitions(self, is_certain: bool) -> Iterator[Finding]:
        count = self.touch.access.partitions
        if count > 1 and self.partition_step != self.row and (is_certain or self.partition_step):
            problem = "takes its partitions with a step" if self.partition_step else "repeats one partition"
            fix = "copy it to consecutive partitions first, with nisa.dma_copy or nisa.nc_stream_shuffle"
            yield self._report(is_certain, "partition-step", 0, f"{problem}, which only DMA can do", fix)
        elif not self.touch.role.endswith("_scale") and all(a.position for a in self.op.mask.tile_axes()):
            multiple = max(QUADRANT, 1 << (count - 1).bit_length() if self.partition_step else 1)
            for at in np.flatnonzero(self.partition % multiple)[:1]:
                allowed = " or ".join(map(str, range(0, PARTITIONS, multiple)))
                problem = (
                    f"starts at partition {self.partition[at]}, and a tile of its size can start only at {allowed}"
                )
                fix = "move it there first with nisa.dma_copy, which can start anywhere"
                yield self._report(is_certain, "start-partition", at, problem, fix)

    def _free_dims(self) -> Iterator[Finding]:
        joined = sum(outer == step * size for (outer, _), (step, size) in itertools.pairwise(self.free))
        if (count := len(self.free) - joined) > _MOST_FREE_DIMS:
            problem = f"needs {count} free dimensions, and an engine follows {_MOST_FREE_DIMS}"
            yield self._report(True, "exceed-max-supported-dimension", 0, problem, "loop over the outermost one")

    def _within_a_bank(self) -> Iterator[Finding]:
        is_product = isinstance(self.op, ir.MatMulOp) and self.touch.is_write
        if is_product and self.function.target is not TRN3:
            for at in np.flatnonzero(self.low // PSUM_BANK_BYTES != self.high // PSUM_BANK_BYTES)[:1]:
                problem = f"covers {self._elements(at)} of each partition, which lie in more than one PSUM bank"
                fix = f"keep each matmul's result inside one bank of {PSUM_BANK_BYTES // self.width} elements"
                yield self._report(False, "psum-bank-crossed", at, problem, fix)
