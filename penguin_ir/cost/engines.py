"""Which engine runs an instruction, and how fast each engine is."""

from __future__ import annotations

from enum import Enum

from penguin_ir import instructions as ir
from penguin_ir.enums import ALUOpcode, Engine
from penguin_ir.targets import TRN1, TRN2, TRN3, Target

COMPUTE_ENGINES = (Engine.tensor, Engine.vector, Engine.scalar, Engine.gpsimd)

# What one core does in a nanosecond: cycles, from AWS's architecture guides, or bytes, from its DMA bandwidth guide.
_RATES = {
    TRN1: {Engine.tensor: 2.8, Engine.vector: 1.12, Engine.scalar: 1.4, Engine.gpsimd: 1.4, Engine.dma: 272},
    TRN2: {Engine.tensor: 2.4, Engine.vector: 0.96, Engine.scalar: 1.2, Engine.gpsimd: 1.2, Engine.dma: 368},
    TRN3: {Engine.tensor: 2.4, Engine.vector: 1.2, Engine.scalar: 1.2, Engine.gpsimd: 1.2, Engine.dma: 528},
}


def microseconds(target: Target, engine: Engine, work: int) -> float:
    """How long one core's engine takes over so many cycles, or DMA over so many bytes."""
    return work / _RATES[target][engine] / 1000


def engine_of(op: ir.Instruction) -> Engine:
    """The engine that was asked for, or else the usual one. A DMA's `engine` only starts it."""
    asked: Engine = getattr(op, "engine", Engine.unknown)
    if isinstance(op, ir.TransposeOp):
        return Engine.tensor if op.needs_tensor_engine else Engine.vector
    if isinstance(op, ir.TensorTensorOp) and (op.is_integer_arithmetic or op.op is ALUOpcode.power):
        return Engine.gpsimd
    if isinstance(op, ir.TensorScalarPtrOp) and op.op0 is ALUOpcode.rsqrt:
        return Engine.gpsimd
    if isinstance(op, ir.CoreBarrierOp) and asked is Engine.unknown:
        return Engine.sync
    return op.engines[0] if asked is Engine.unknown or op.engines[0] is Engine.dma else asked


def operators_of(op: ir.Instruction) -> list[Enum]:
    operators = (getattr(op, name, None) for name in ("op", "op0", "op1"))
    return [operator for operator in operators if isinstance(operator, Enum)]
