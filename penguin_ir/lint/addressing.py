"""Rules on where an operand lies: inside its tensor, and on partitions that the engines can reach."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.affine import tile_index
from penguin_ir.analysis.bounds import describe_iteration, doubtful_dims, out_of_bounds
from penguin_ir.analysis.liveness import tile_bytes
from penguin_ir.dtypes import Array
from penguin_ir.enums import Dialect, Engine, Memory
from penguin_ir.instructions import Instruction
from penguin_ir.lint.cells import Cases
from penguin_ir.lint.findings import Finding, finding
from penguin_ir.lint.history import Unrolled
from penguin_ir.lint.stretches import TooLargeError, flat_index, stretches
from penguin_ir.lint.touches import QUADRANT, Touch
from penguin_ir.targets import PARTITIONS, PSUM_BANK_BYTES, TRN3


def check(kernel: Unrolled) -> Iterator[Finding]:
    for tensor, touches in kernel.touches.items():
        for touch in touches:
            op, times = touch.site.statement, kernel.times(touch.site)
            if not isinstance(op, Instruction) or not touch.is_located or not times.size:
                continue
            if outside := list(_bounds(touch, times)):
                yield from outside
            elif tensor.memory.on_chip and touch.role != "index":
                yield from _on_chip(kernel, op, touch, times)


def _bounds(touch: Touch, times: Array) -> Iterator[Finding]:
    """The tracer refuses these too, but gives up on a large search."""
    access = touch.access
    for dim in doubtful_dims(access):
        cases = Cases.of(touch, times)
        try:
            case, start, stop = stretches(access.index[dim], touch.mask, cases.values, cases.size)
        except TooLargeError:
            continue  # The tensor's history is too large as well, and the tracer has had its try.
        for at in np.flatnonzero((start < 0) | (stop > access.dims[dim]))[:1]:
            point = {var: int(values[case[at]]) for var, values in cases.values.items()}
            error = out_of_bounds(access, dim, int(start[at] if start[at] < 0 else stop[at] - 1), point)
            yield finding(True, error.code, touch.site.statement, error.message, error.fix)


def _on_chip(kernel: Unrolled, op: Instruction, touch: Touch, times: Array) -> Iterator[Finding]:
    access, tensor = touch.access, touch.access.tensor
    if (split := flat_index(access).split_tile_axes()) is None:
        return
    width, row, is_nki = access.dtype.itemsize, tile_bytes(tensor), kernel.function.dialect is Dialect.nki
    steps = {axis.position: step * width for axis, step in split[1].items()}
    row_step = steps.pop(0, 0)
    if access.is_whole and tensor.placement is None and tensor.memory is Memory.sbuf:
        return
    point = touch.site.point(times)
    rows, column = np.divmod(np.broadcast_to(split[0].evaluate(point), times.shape) * width, row)
    what = f"{touch.role} `{tensor.name}`"

    def report(is_certain: bool, code: str, where: Array, problem: str, fix: str) -> Iterator[Finding]:
        for at in np.flatnonzero(where)[:1]:
            when = describe_iteration({var: values[at] for var, values in point.items() if var.high > var.low})
            shown = problem.format(start=start[at], low=low[at] // width, high=(high[at] - 1) // width)
            yield finding(is_certain, code, op, f"{op.mnemonic}: {what} {shown}{when}", fix, tensor.name)

    start = rows % tensor.shape[tensor.par_dim]
    low = column + sum(min(0, step * (access.shape[axis] - 1)) for axis, step in steps.items())
    high = column + sum(max(0, step * (access.shape[axis] - 1)) for axis, step in steps.items()) + width
    if is_nki:
        problem = f"reaches elements {{low}} to {{high}} of a partition that holds {row // width}"
        fix = "correct the strides, counts or offset; a pattern cannot run on into the next partition"
        yield from report(True, "tensor-access-out-of-bound", (low < 0) | (high > row), problem, fix)
    if op.engines[0] in (Engine.dma, Engine.sync) or isinstance(op, ir.DevicePrintOp | ir.CustomOp | ir.ExtendedInst):
        return
    if access.partitions > 1 and row_step != row and (is_nki or row_step):
        problem = "takes its partitions with a step" if row_step else "repeats one partition"
        fix = "copy it to consecutive partitions first, with nisa.dma_copy or nisa.nc_stream_shuffle"
        yield from report(is_nki, "partition-step", times >= 0, f"{problem}, which only DMA can do", fix)
    elif (
        not touch.role.endswith("_scale") and not touch.mask.tile_axes() & tile_index(0, access.partitions).tile_axes()
    ):
        count = access.partitions if row_step else 1
        multiple = max(QUADRANT, 1 << (count - 1).bit_length())
        allowed = " or ".join(map(str, range(0, PARTITIONS, multiple)))
        problem = f"starts at partition {{start}}, and a tile of {count} partitions can start only at {allowed}"
        fix = "move it there first with nisa.dma_copy, which can start anywhere"
        yield from report(is_nki, "start-partition", start % multiple != 0, problem, fix)
    is_matmul = isinstance(op, ir.MatMulOp) and touch.is_write
    if is_matmul and is_nki and kernel.function.target.generation < TRN3.generation:
        problem = "covers elements {low} to {high} of each partition, which lie in more than one PSUM bank"
        fix = f"keep each matmul's result inside one bank of {PSUM_BANK_BYTES // width} elements"
        yield from report(
            False, "psum-bank-crossed", low // PSUM_BANK_BYTES != (high - 1) // PSUM_BANK_BYTES, problem, fix
        )
