"""Collectives with one rank, which receives what it sends. More ranks are refused."""

from __future__ import annotations

import numpy as np

from penguin_ir import Instruction, Memory, Tensor, dtypes
from penguin_ir import instructions as ir
from penguin_ir.diagnostics import OutOfBoundsError
from penguin_ir.dtypes import Array
from simulator.numerics import apply
from simulator.program import Program
from simulator.semantics.registry import Partial, meaning

# The metadata that the last `prepare` read.
_PREPARED = Tensor((4,), dtypes.uint32, Memory.register, name="prepared")
_RECEIVED_COUNT = 2


def _require_one_rank(op: Instruction, lists: ir.RankLists) -> None:
    if last := max(map(max, lists)):
        raise op.refuse(
            "unsupported-feature",
            f"simulating more than one rank is not supported, and this names ranks up to {last}",
            "simulate it with rank 0 alone, or only trace and print it",
        )


@meaning(ir.CollectiveReduceOp, ir.AllGatherOp, ir.ReduceScatterOp, ir.AllToAllOp, ir.RingPermuteOp)
def receive_own(op: Instruction, program: Program, srcs: list[Array]) -> tuple[Array, ...]:
    _require_one_rank(op, vars(op)["replica_group"])
    return tuple(src.copy() for src in srcs)  # One destination may be the source of another.


@meaning(ir.CollectivePermuteOp)
def collective_permute(op: ir.CollectivePermuteOp, program: Program, srcs: list[Array]) -> tuple[Array, ...]:
    _require_one_rank(op, op.source_target_pairs)
    return tuple(srcs)


@meaning(ir.RingPermuteReduceOp, keeps_axes=True)
def ring_reduce(
    op: ir.RingPermuteReduceOp, program: Program, lefts: list[Array], rights: list[Array]
) -> tuple[Array, ...]:
    _require_one_rank(op, op.replica_group)
    return tuple(apply(op.op, left, right.reshape(left.shape)) for left, right in zip(lefts, rights, strict=True))


@meaning(ir.AllGatherVOp, ir.AllToAllVOp)
def variable_length(
    op: ir.AllGatherVOp | ir.AllToAllVOp, program: Program, srcs: list[Array], metadata: Array
) -> tuple[Partial, ...]:
    _require_one_rank(op, op.replica_group)
    if op.phase == "prepare":
        program.buffers[_PREPARED] = metadata.copy()
        return ()
    rows = (program.buffers[_PREPARED] if op.phase else metadata).ravel()
    count, start, to = int(rows[0]), int(rows[1]), int(rows[3]) if op.has_rdispls else 0
    for tile, first in ((op.srcs[0], start), (op.dsts[0], to)):
        if first + count > tile.size:
            problem = f"{op.mnemonic}: elements {first} to {first + count - 1} are not all in `{tile.tensor.name}`"
            raise OutOfBoundsError("tensor-access-out-of-bound", problem, "correct the counts and displacements")
    offsets = np.arange(op.dsts[0].size) - to
    received = Partial(srcs[0].take(start + offsets, mode="clip"), (offsets >= 0) & (offsets < count))
    return received, Partial(np.full_like(rows, count), np.arange(rows.size) == _RECEIVED_COUNT)


@meaning(ir.RankIdOp, ir.RingRankIdOp)
def rank_id(op: ir.RankIdOp | ir.RingRankIdOp, program: Program) -> Array:
    if isinstance(op, ir.RingRankIdOp):
        _require_one_rank(op, op.replica_group)
    return np.zeros((), np.int32)
