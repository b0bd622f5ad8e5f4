"""Folds, scans and statistics."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.dtypes import Array
from penguin_ir.enums import Engine, ReduceCmd
from simulator.numerics import ALU, apply, f32, fold, identity
from simulator.program import Program, Rendezvous
from simulator.semantics.accumulators import registers
from simulator.semantics.elementwise import keeping_bits
from simulator.semantics.registry import Masking, meaning


@meaning(ir.TensorReduceOp, keeps_axes=True, batches=True)
def tensor_reduce(op: ir.TensorReduceOp, program: Program, data: Array) -> Array:
    merged = (*data.shape[: -len(op.axis)], -1)
    active = None if program.active is None else program.active.reshape(merged)
    result = keeping_bits(op.op, fold(op.op, data.reshape(merged), -1, active), op.dst)
    return -result if op.negate else result


@meaning(ir.PartitionReduceOp, batches=True)
def tensor_partition_reduce(op: ir.PartitionReduceOp, program: Program, data: Array) -> Array:
    return keeping_bits(op.op, fold(op.op, data, -2, program.active), op.dst).repeat(op.dst.partitions, axis=-2)


@meaning(ir.NeuronReduceMacro, keeps_axes=True, batches=True)
def loop_reduce(op: ir.NeuronReduceMacro, program: Program, x: Array) -> Array:
    return x  # The instruction's combiner does the folding.


@meaning(ir.AllReduceOp)
def all_reduce(op: ir.AllReduceOp, program: Program, x: Array) -> Generator[Rendezvous, list[Array], Array]:
    tiles = yield Rendezvous(op, frozenset(op.program_axes), x.copy())
    if len({tile.shape for tile in tiles}) > 1:
        problem = f"the programs' masks leave different parts of `{op.x.tensor.name}`"
        raise op.refuse("shape-mismatch", problem, "use a mask that does not depend on the program id")
    return keeping_bits(op.op, fold(op.op, np.stack(tiles), 0)[0], op.dst)


def _scan(advance: Callable[..., Array], start: Any, *tiles: Array) -> Array:
    """Runs `state = advance(state, *columns)` along the free axis, and keeps every state."""
    shape = np.broadcast_shapes(np.shape(start), *(tile.shape for tile in tiles))
    columns = [np.ascontiguousarray(np.moveaxis(f32(tile), -1, 0)) for tile in tiles]
    states = np.empty((shape[-1], *shape[:-1]), np.float32)
    state = np.broadcast_to(f32(start), (*shape[:-1], 1))[..., 0]
    for position, column in enumerate(zip(*columns, strict=True)):
        states[position] = state = advance(state, *column)
    return np.moveaxis(states, 0, -1)


@meaning(ir.TensorTensorScanOp, masking=Masking.RECTANGLE, batches=True)
def tensor_tensor_scan(op: ir.TensorTensorScanOp, program: Program, data0: Array, data1: Array, initial: Any) -> Array:
    op0, op1, reverse0, reverse1 = ALU[op.op0], ALU[op.op1], op.reverse0, op.reverse1

    def advance(state: Array, first: Array, second: Array) -> Any:
        partial = op0(state, first) if reverse0 else op0(first, state)
        return op1(second, partial) if reverse1 else op1(partial, second)

    return _scan(advance, initial, data0, data1)


@meaning(ir.TensorScalarCacheCumulative, masking=Masking.RECTANGLE)
def tensor_scalar_cumulative(
    op: ir.TensorScalarCacheCumulative, program: Program, src: Array, imm0: Any, imm1: Any
) -> Array:
    held = registers(program, Engine.vector, src)
    starts = {ReduceCmd.reduce: held, ReduceCmd.load_reduce: imm1}
    start = starts.get(op.reduce_cmd, identity(op.op1, held.dtype))
    op1 = ALU[op.op1]
    result = _scan(lambda state, term: op1(term, state), start, apply(op.op0, src, imm0))
    held[...] = result[..., -1:]
    return result


@meaning(ir.SundaBNStats, masking=Masking.RECTANGLE, batches=True)
def bn_stats(op: ir.SundaBNStats, program: Program, data: Array) -> Array:
    stats = np.zeros((*data.shape[:-1], 2, 3), np.float32)
    for parity in range(min(2, data.shape[-1])):
        half = f32(data[..., parity::2])
        mean = half.mean(axis=-1)
        stats[..., parity, 0] = half.shape[-1]
        stats[..., parity, 1] = mean
        stats[..., parity, 2] = np.square(half - mean[..., None]).sum(axis=-1)
    return stats.reshape(*data.shape[:-1], 6)


@meaning(ir.SundaBNAggr, masking=Masking.RECTANGLE, batches=True)
def bn_aggr(op: ir.SundaBNAggr, program: Program, data: Array) -> Array:
    if data.shape[-1] % 3:
        raise op.refuse("shape-mismatch", "the mask cuts through a triple", "mask whole triples")
    counts, means, squares = (f32(data[..., field::3]) for field in range(3))
    count = counts.sum(axis=-1, keepdims=True)
    mean = (counts * means).sum(axis=-1, keepdims=True) / count
    variance = (squares + counts * np.square(means - mean)).sum(axis=-1, keepdims=True) / count
    return np.concatenate([mean, variance], axis=-1)
