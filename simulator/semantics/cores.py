"""Registers, and what passes between two cores."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.dtypes import Array
from simulator.program import Program, Rendezvous
from simulator.semantics.registry import meaning

_BOTH_CORES = frozenset({0})


@meaning(ir.RegisterMoveOp, ir.RegisterLoadOp, keeps_axes=True)
def set_register(op: ir.Instruction, program: Program, src: Any) -> Array:
    return np.asarray(src).astype(np.int64).astype(np.int32)


@meaning(ir.RegisterStoreOp)
def register_store(op: ir.RegisterStoreOp, program: Program, src: Array) -> Array:
    return src if op.dst.dtype.is_float else src.astype(op.dst.dtype.storage)


def exchange(
    op: ir.Instruction, program: Program, src: Array, to: int, source: int
) -> Generator[Rendezvous, Any, Array]:
    """Gives the tile that core `source` sends to this one."""
    if to == source == program.ids[0]:
        return src
    messages = yield Rendezvous(op, _BOTH_CORES, (to, src.copy()))
    if source not in range(len(messages)) or messages[source][0] != program.ids[0]:
        problem = f"core {program.ids[0]} waits for core {source}, which sends it nothing"
        raise op.refuse("deadlock", problem, "make each core's recv_from_rank the core that sends to it")
    received: Array = messages[source][1]
    if (received.shape, received.dtype) != (src.shape, src.dtype):
        problem = f"one core sends {src.dtype}{list(src.shape)}, and the other {received.dtype}{list(received.shape)}"
        raise op.refuse("shape-mismatch", problem, "exchange tiles of one shape and type")
    return received


@meaning(ir.SendRecvOp)
def sendrecv(
    op: ir.SendRecvOp, program: Program, src: Array, to: int, source: int, pipe: int
) -> Generator[Rendezvous, Any, Array]:
    return (yield from exchange(op, program, src, to, source))


@meaning(ir.CoreBarrierOp, keeps_axes=True)
def core_barrier(op: ir.CoreBarrierOp, program: Program, data: Array) -> Generator[Rendezvous, Any, tuple[()]]:
    if len(set(op.cores)) > 1:
        yield Rendezvous(op, _BOTH_CORES)
    return ()
