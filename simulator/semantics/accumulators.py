"""The registers, one for each partition, in which an engine carries a reduction between instructions."""

from __future__ import annotations

from typing import Any

import numpy as np

from penguin_ir.dtypes import Array
from penguin_ir.enums import ALUOpcode, Engine, ReduceCmd
from simulator.numerics import apply, f32, fold, identity
from simulator.program import Program


def registers(program: Program, engine: Engine, data: Array) -> Array:
    """A view of the registers of the partitions that `data` covers."""
    first = program.box[0].start if program.box else 0
    return program.accumulators[engine][first : first + data.shape[-2]]


def accumulate(
    program: Program, engine: Engine, command: ReduceCmd, op: ALUOpcode, data: Array, loaded: Any = None
) -> Array:
    """Carries out a `reduce_cmd` over `data`, and reads the registers out. `load_reduce` starts from `loaded`."""
    held = registers(program, engine, data)
    if command is ReduceCmd.reset_reduce:
        total = fold(op, data, -1, program.active)
        held[...] = total[(-1,) * (total.ndim - 2)]  # Of a batch of iterations, the last one's stays.
        return f32(total)
    if command is ReduceCmd.load_reduce:
        held[...] = f32(loaded)
    if command is ReduceCmd.reset:
        held[...] = identity(op, held.dtype)
    elif command is not ReduceCmd.idle:
        # Subtraction does not associate: every element is taken from what the registers hold.
        inner = ALUOpcode.add if op is ALUOpcode.subtract else op
        held[...] = apply(op, held, fold(inner, data, -1, program.active))
    return np.array(held)
