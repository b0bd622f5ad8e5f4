"""`nki.collectives`."""

from __future__ import annotations

import copy
import operator
import weakref
from dataclasses import dataclass
from enum import Enum
from typing import Any, NoReturn

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.objects import NKIObject
from nki_roundtrip.frontends.current.operands import emit, integers, optional_integer, tile, tiles
from nki_roundtrip.frontends.current.registers import VirtualRegister, new_register
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.lookup import unknown_name
from nki_roundtrip.frontends.values import alu_op, integer
from nki_roundtrip.tracing.cores import CoreCodegen, current_core
from nki_roundtrip.tracing.frames import assigned_name
from penguin_ir import KernelError
from penguin_ir import instructions as ir
from penguin_ir.diagnostics import KernelTypeError

Tensors = list[NkiTensor]
Variable = ir.AllGatherVOp | ir.AllToAllVOp

# For each core that is being traced, where the `prepare` that is waiting stands, and its `trigger`.
_prepared: weakref.WeakKeyDictionary[CoreCodegen, tuple[int, Variable]] = weakref.WeakKeyDictionary()


class rg_partition_op(Enum):
    div = "div"
    mod = "mod"
    bitwise_and = "and"


_LIST_OF_RANK = {"div": operator.floordiv, "mod": operator.mod, "and": operator.and_}


def _rank_lists(lists: Any, parameter: str) -> ir.RankLists:
    if not isinstance(lists, list | tuple) or not lists or not all(hasattr(r, "__len__") and len(r) for r in lists):
        problem = f"{parameter} takes lists of ranks, and was given {lists!r}"
        raise KernelTypeError("invalid-argument", problem, "pass a list such as [[0, 1], [2, 3]]")
    return tuple(integers(ranks, "a rank") for ranks in lists)


@dataclass(unsafe_hash=True)
class ReplicaGroup(NKIObject):
    """Lists of ranks. A collective runs within each list."""

    rank_lists: ir.RankLists

    def __post_init__(self) -> None:
        self.rank_lists = _rank_lists(self.rank_lists, "ReplicaGroup")
        ranks = [rank for ranks in self.rank_lists for rank in ranks]
        if len(set(ranks)) < len(ranks):
            raise KernelError("invalid-argument", f"a rank is repeated in {self}", "put each rank in one list")

    @staticmethod
    def from_partition_op(world_size: int, op: rg_partition_op, operand: int) -> ReplicaGroup:
        lists: dict[int, list[int]] = {}
        for rank in range(world_size):
            lists.setdefault(_LIST_OF_RANK[op.value](rank, operand), []).append(rank)
        return ReplicaGroup(tuple(map(tuple, lists.values())))


def _group(replica_group: Any) -> ir.RankLists:
    if not isinstance(replica_group, ReplicaGroup):
        problem = f"replica_group is {replica_group!r}"
        raise KernelTypeError("invalid-argument", problem, "wrap the lists of ranks in ReplicaGroup(...)")
    return replica_group.rank_lists


def _options(replica_group: ReplicaGroup, priority: int | None) -> dict[str, Any]:
    return {"replica_group": _group(replica_group), "priority": optional_integer(priority, "priority")}


def _common(srcs: Tensors, dsts: Tensors, replica_group: ReplicaGroup, priority: int | None) -> dict[str, Any]:
    return {"srcs": tiles(srcs, "srcs"), "dsts": tiles(dsts, "dsts"), **_options(replica_group, priority)}


def all_reduce(
    srcs: Tensors,
    dsts: Tensors,
    replica_group: ReplicaGroup,
    op: Any,
    priority: int | None = None,
    name: str | None = None,
) -> NkiInstruction:
    return emit(ir.CollectiveReduceOp(op=alu_op(op, "op"), **_common(srcs, dsts, replica_group, priority)), name)


def all_gather(
    srcs: Tensors,
    dsts: Tensors,
    replica_group: ReplicaGroup,
    collective_dim: int,
    priority: int | None = None,
    name: str | None = None,
) -> NkiInstruction:
    dim = integer(collective_dim, "collective_dim")
    return emit(ir.AllGatherOp(collective_dim=dim, **_common(srcs, dsts, replica_group, priority)), name)


def reduce_scatter(
    srcs: Tensors,
    dsts: Tensors,
    replica_group: ReplicaGroup,
    collective_dim: int,
    op: Any,
    priority: int | None = None,
    name: str | None = None,
) -> NkiInstruction:
    dim, common = integer(collective_dim, "collective_dim"), _common(srcs, dsts, replica_group, priority)
    return emit(ir.ReduceScatterOp(collective_dim=dim, op=alu_op(op, "op"), **common), name)


def all_to_all(
    srcs: Tensors,
    dsts: Tensors,
    replica_group: ReplicaGroup,
    collective_dim: int,
    priority: int | None = None,
    name: str | None = None,
) -> NkiInstruction:
    dim = integer(collective_dim, "collective_dim")
    return emit(ir.AllToAllOp(collective_dim=dim, **_common(srcs, dsts, replica_group, priority)), name)


def _variable_length(kind: type[Variable], phase: ir.Phase | None) -> Any:
    def collective(
        srcs: Tensors,
        dsts: Tensors,
        replica_group: ReplicaGroup,
        metadata_tensor: NkiTensor,
        recv_counts_known: bool = False,
        has_rdispls: bool = False,
        priority: int | None = None,
        name: str | None = None,
    ) -> NkiInstruction:
        metadata = tile(metadata_tensor, "metadata_tensor")
        instruction = kind(
            metadata_tensor=metadata,
            recv_counts=None if recv_counts_known else metadata,
            has_rdispls=bool(has_rdispls),
            phase=phase,
            **_common(srcs, dsts, replica_group, priority),
        )
        trigger = copy.copy(instruction)
        trigger.phase = "trigger"
        handle = emit(instruction, name)
        if phase and _prepared.setdefault(handle.core, (handle.position, trigger))[1] is not trigger:
            raise instruction.refuse("invalid-argument", "an earlier prepare is still waiting", "trigger that first")
        return handle

    collective.__qualname__ = collective.__name__ = kind.mnemonic + "_prepare" * bool(phase)
    return collective


all_gather_v = _variable_length(ir.AllGatherVOp, None)
all_to_all_v = _variable_length(ir.AllToAllVOp, None)
all_gather_v_prepare = _variable_length(ir.AllGatherVOp, "prepare")
all_to_all_v_prepare = _variable_length(ir.AllToAllVOp, "prepare")


def _trigger(kind: type[Variable], prepare_instr: NkiInstruction, name: str | None) -> NkiInstruction:
    position, trigger = _prepared.pop(current_core(), (None, None))
    if not isinstance(trigger, kind) or getattr(prepare_instr, "position", None) != position:
        problem = f"{kind.mnemonic}_trigger is not given the prepare that is waiting"
        raise KernelError("invalid-argument", problem, f"pass what {kind.mnemonic}_prepare returned, once")
    return emit(trigger, name)


def all_gather_v_trigger(prepare_instr: NkiInstruction, name: str | None = None) -> NkiInstruction:
    return _trigger(ir.AllGatherVOp, prepare_instr, name)


def all_to_all_v_trigger(prepare_instr: NkiInstruction, name: str | None = None) -> NkiInstruction:
    return _trigger(ir.AllToAllVOp, prepare_instr, name)


def collective_permute(
    srcs: Tensors, dsts: Tensors, source_target_pairs: Any, priority: int | None = None, name: str | None = None
) -> NkiInstruction:
    instruction = ir.CollectivePermuteOp(
        srcs=tiles(srcs, "srcs"),
        dsts=tiles(dsts, "dsts"),
        source_target_pairs=_rank_lists(source_target_pairs, "source_target_pairs"),
        priority=optional_integer(priority, "priority"),
    )
    return emit(instruction, name)


def _by_channel(channels: list[Tensors], parameter: str) -> ir.Tiles:
    if not isinstance(channels, list | tuple) or not all(isinstance(c, list | tuple) and len(c) == 1 for c in channels):
        problem = f"{parameter} must hold a list of one tensor for each channel"
        raise KernelTypeError("invalid-argument", problem, "pass [[first], [second], ...]")
    return tiles([channel[0] for channel in channels], parameter)


def collective_permute_implicit(
    srcs_by_channel: list[Tensors],
    dsts_by_channel: list[Tensors],
    replica_group: ReplicaGroup,
    channel_ids: Any = (0,),
    priority: int | None = None,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.RingPermuteOp(
        srcs_by_channel=_by_channel(srcs_by_channel, "srcs_by_channel"),
        dsts_by_channel=_by_channel(dsts_by_channel, "dsts_by_channel"),
        channel_ids=integers(channel_ids, "channel_ids"),
        **_options(replica_group, priority),
    )
    return emit(instruction, name)


def collective_permute_implicit_reduce(
    srcs0_by_channel: list[Tensors],
    srcs1_by_channel: list[Tensors],
    dsts_by_channel: list[Tensors],
    replica_group: ReplicaGroup,
    op: Any,
    channel_ids: Any = (0,),
    priority: int | None = None,
    name: str | None = None,
) -> NkiInstruction:
    instruction = ir.RingPermuteReduceOp(
        srcs0_by_channel=_by_channel(srcs0_by_channel, "srcs0_by_channel"),
        srcs1_by_channel=_by_channel(srcs1_by_channel, "srcs1_by_channel"),
        dsts_by_channel=_by_channel(dsts_by_channel, "dsts_by_channel"),
        op=alu_op(op, "op"),
        channel_ids=integers(channel_ids, "channel_ids"),
        **_options(replica_group, priority),
    )
    return emit(instruction, name)


def collective_permute_implicit_current_processing_rank_id(
    iteration_id: int, replica_group: ReplicaGroup, channel_id: int = 0, name: str | None = None
) -> VirtualRegister:
    rank = new_register(assigned_name(follow_returns=True) or "rank")
    instruction = ir.RingRankIdOp(
        dst=rank.access(),
        iteration_id=integer(iteration_id, "iteration_id"),
        replica_group=_group(replica_group),
        channel_id=integer(channel_id, "channel_id"),
    )
    emit(instruction, name)
    return rank


def rank_id(name: str | None = None) -> VirtualRegister:
    rank = new_register(assigned_name(follow_returns=True) or "rank")
    emit(ir.RankIdOp(dst=rank.access()), name)
    return rank


def __getattr__(name: str) -> NoReturn:
    unknown_name("nki.collectives", name, globals())
