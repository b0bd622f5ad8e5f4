"""Registers, and what passes between two cores."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np

from penguin_ir import KernelError
from penguin_ir import instructions as ir
from penguin_ir.dtypes import Array
from penguin_ir.enums import ALUOpcode
from simulator.numerics import UFUNCS, apply
from simulator.program import Program, Rendezvous
from simulator.semantics.registry import meaning

_BOTH_CORES = frozenset({0})


@meaning(ir.RegisterMoveOp, ir.RegisterLoadOp, ir.ScalarLoadOp, keeps_axes=True)
def set_register(op: ir.Instruction, program: Program, src: Any) -> Array:
    return np.asarray(src).astype(np.int64).astype(np.int32)


@meaning(ir.RegisterStoreOp, ir.ScalarStoreOp)
def register_store(op: ir.RegisterStoreOp | ir.ScalarStoreOp, program: Program, src: Array) -> Array:
    return src if op.dst.dtype.is_float else src.astype(op.dst.dtype.storage)


@meaning(ir.ScalarArithOp)
def scalar_alu(op: ir.ScalarArithOp, program: Program, data1: Any, data2: Any) -> Array:
    left, right = np.asarray(data1, np.int64), np.asarray(data2, np.int64)
    if op.op in (ALUOpcode.divide, ALUOpcode.fmod) and not right.all():
        raise op.refuse("invalid-argument", "a scalar is divided by zero", "check the divisor")
    # float64 holds a quotient of 32-bit integers closely enough, and the cast rounds it towards zero.
    return np.asarray(UFUNCS[op.op](left, right)).astype(np.int64).astype(np.int32)


class _Message(NamedTuple):
    sender: ir.Instruction
    to: int
    pipe: int | None
    tile: Array


def exchange(
    op: ir.Instruction, program: Program, src: Array, to: int, source: int, pipe: int | None = None
) -> Generator[Rendezvous, Any, Array]:
    """Gives the tile that core `source` sends to this one."""
    core = program.ids[0]
    if to == source == core:
        return src
    messages: list[_Message] = yield Rendezvous(op, _BOTH_CORES, _Message(op, to, pipe, src.copy()))
    message = messages[source]
    if (message.to, message.pipe) != (core, pipe):
        waits, sends = ("" if number is None else f" on pipe {number}" for number in (pipe, message.pipe))
        here, there = (at.source and at.source.on_core(id_) for at, id_ in ((op, core), (message.sender, source)))
        raise KernelError(
            "deadlock",
            f"core {core} waits for core {source}{waits}, which sends to core {message.to}{sends} ({there})",
            "make each core's recv_from_rank the core that sends to it, and use the pipes in the same order",
            here,
        )
    received = message.tile
    if (received.shape, received.dtype) != (src.shape, src.dtype):
        problem = f"one core sends {src.dtype}{list(src.shape)}, and the other {received.dtype}{list(received.shape)}"
        raise op.refuse("shape-mismatch", problem, "exchange tiles of one shape and type")
    return received


@meaning(ir.SendRecvOp)
def sendrecv(
    op: ir.SendRecvOp, program: Program, src: Array, to: int, source: int, pipe: int
) -> Generator[Rendezvous, Any, Array]:
    return (yield from exchange(op, program, src, to, source, pipe))


@meaning(ir.SendRecvComputeOp)
def sendrecv_compute(
    op: ir.SendRecvComputeOp, program: Program, src: Array, to: int, source: int
) -> Generator[Rendezvous, Any, Array]:
    return apply(op.reduce_op, src, (yield from exchange(op, program, src, to, source)))


@meaning(ir.CoreBarrierOp, keeps_axes=True)
def core_barrier(op: ir.CoreBarrierOp, program: Program, data: Array) -> Generator[Rendezvous, Any, tuple[()]]:
    if len(set(op.cores)) > 1:
        yield Rendezvous(op, _BOTH_CORES)
    return ()
