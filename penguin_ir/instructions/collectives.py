"""Instructions that exchange tensors among ranks: devices that run the same kernel."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from penguin_ir import dtypes
from penguin_ir.access import Access
from penguin_ir.affine import Expr
from penguin_ir.enums import ALUOpcode, Dialect, Engine
from penguin_ir.instructions.base import HBM, REGISTER, SBUF, Instruction, Layout, reads, writes
from penguin_ir.targets import Target

# Lists of ranks. A collective runs within each list.
RankLists = tuple[tuple[int, ...], ...]
Tiles = tuple[Access, ...]
Phase = Literal["prepare", "trigger"]

_REDUCTIONS = (ALUOpcode.add, ALUOpcode.minimum, ALUOpcode.maximum)


def _check_pairs(op: Instruction, srcs: Tiles, dsts: Tiles, grows: int = 1, shrinks: int = 1) -> None:
    if len(srcs) != len(dsts):
        problem = f"there are {len(srcs)} sources and {len(dsts)} destinations"
        raise op.refuse("invalid-argument", problem, "give one destination for each source")
    for src, dst in zip(srcs, dsts, strict=True):
        if src.size * grows != dst.size * shrinks:
            raise op.refuse(
                "shape-mismatch",
                f"`{dst.tensor.name}` of shape {dst.shape} does not fit `{src.tensor.name}` of shape {src.shape}",
                f"give it {src.size * grows / shrinks:.12g} elements",
            )


def _check_coalesced(op: Instruction, srcs: Tiles, dsts: Tiles, grows: int = 1, shrinks: int = 1) -> None:
    _check_pairs(op, srcs, dsts, grows, shrinks)
    on_chip = [tile.tensor.memory.on_chip for tile in srcs + dsts]
    if any(on_chip) and on_chip != [True, True]:
        fix = "pass one source and one destination in SBUF, or have them all in HBM"
        raise op.refuse("unsupported-memory", "SBUF is mixed with HBM, or holds several sources", fix)


def _check_channels(op: Instruction, channel_ids: tuple[int, ...], dsts: Tiles) -> None:
    if channel_ids != tuple(range(len(dsts))):
        problem = f"channel_ids is {list(channel_ids)} for {len(dsts)} channels"
        raise op.refuse("invalid-argument", problem, f"use {list(range(len(dsts)))}")


class CollectiveReduceOp(Instruction, mnemonic="all_reduce", engines=(Engine.dma,)):
    """Gives every rank the reduction of all the ranks' sources."""

    srcs: Tiles = reads(Layout.OWN, HBM | SBUF)
    dsts: Tiles = writes(Layout.OWN, HBM | SBUF)
    replica_group: RankLists
    op: ALUOpcode
    priority: int | None = None

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        self.require_op("op", _REDUCTIONS)
        _check_coalesced(self, self.srcs, self.dsts)


class AllGatherOp(Instruction, mnemonic="all_gather", engines=(Engine.dma,)):
    """Gives every rank all the ranks' sources, joined along `collective_dim`."""

    srcs: Tiles = reads(Layout.OWN, HBM | SBUF)
    dsts: Tiles = writes(Layout.OWN, HBM | SBUF)
    replica_group: RankLists
    collective_dim: int
    priority: int | None = None

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        _check_coalesced(self, self.srcs, self.dsts, grows=len(self.replica_group[0]))


class ReduceScatterOp(Instruction, mnemonic="reduce_scatter", engines=(Engine.dma,)):
    """Gives each rank its part, along `collective_dim`, of the reduction of all the ranks' sources."""

    srcs: Tiles = reads(Layout.OWN, HBM | SBUF)
    dsts: Tiles = writes(Layout.OWN, HBM | SBUF)
    replica_group: RankLists
    collective_dim: int
    op: ALUOpcode
    priority: int | None = None

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        self.require_op("op", _REDUCTIONS)
        _check_coalesced(self, self.srcs, self.dsts, shrinks=len(self.replica_group[0]))


class AllToAllOp(Instruction, mnemonic="all_to_all", engines=(Engine.dma,)):
    """Gives each rank its part, along `collective_dim`, of every rank's source."""

    srcs: Tiles = reads(Layout.OWN, HBM)
    dsts: Tiles = writes(Layout.OWN, HBM)
    replica_group: RankLists
    collective_dim: int
    priority: int | None = None

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        _check_pairs(self, self.srcs, self.dsts)


@dataclass(eq=False, repr=False, kw_only=True)
class VariableLength:
    """The fields of a collective whose counts and displacements are the rows of `metadata_tensor`.

    It can be split in two. `prepare` only reads the metadata, and `trigger` does the rest.
    """

    srcs: Tiles = reads(Layout.OWN, HBM)
    dsts: Tiles = writes(Layout.OWN, HBM)
    replica_group: RankLists
    metadata_tensor: Access = reads(Layout.OWN, HBM | SBUF)
    # The metadata again, if the received counts are to be written into its row 2.
    recv_counts: Access | None = writes(Layout.OWN, HBM | SBUF)
    has_rdispls: bool = False
    priority: int | None = None
    phase: Phase | None = None

    def check(self, target: Target) -> None:
        assert isinstance(self, Instruction)
        if len(self.srcs) != 1 or len(self.dsts) != 1:
            raise self.refuse("invalid-argument", "it takes one source and one destination", "make a call for each")
        self.require_dtype("metadata_tensor", [dtypes.uint32])
        rows, ranks = 3 + self.has_rdispls, len(self.replica_group[0])
        if self.metadata_tensor.size not in (rows * ranks, 4 * ranks):
            problem = f"{self.describe('metadata_tensor')} does not describe {ranks} ranks"
            raise self.refuse("shape-mismatch", problem, f"give it {rows} rows of {ranks}")


class AllGatherVOp(VariableLength, Instruction, mnemonic="all_gather_v", engines=(Engine.dma,)):
    """Sends one stretch of the source to every rank."""

    dialects = (Dialect.nki,)
    writes_partly = True


class AllToAllVOp(VariableLength, Instruction, mnemonic="all_to_all_v", engines=(Engine.dma,)):
    """Sends each rank a stretch of the source of its own."""

    dialects = (Dialect.nki,)
    writes_partly = True


class CollectivePermuteOp(Instruction, mnemonic="collective_permute", engines=(Engine.dma,)):
    """Sends from the first rank of each pair to the second."""

    srcs: Tiles = reads(Layout.OWN, HBM)
    dsts: Tiles = writes(Layout.OWN, HBM)
    source_target_pairs: RankLists
    priority: int | None = None

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        _check_pairs(self, self.srcs, self.dsts)


class RingPermuteOp(Instruction, mnemonic="collective_permute_implicit", engines=(Engine.dma,)):
    """Sends one tile on each channel to the next rank of a ring."""

    srcs_by_channel: Tiles = reads(Layout.OWN, HBM | SBUF)
    dsts_by_channel: Tiles = writes(Layout.OWN, HBM | SBUF)
    replica_group: RankLists
    channel_ids: tuple[int, ...] = (0,)
    priority: int | None = None

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        _check_pairs(self, self.srcs_by_channel, self.dsts_by_channel)
        _check_channels(self, self.channel_ids, self.dsts_by_channel)


class RingPermuteReduceOp(Instruction, mnemonic="collective_permute_implicit_reduce", engines=(Engine.dma,)):
    """Sends `op` of two tiles on each channel to the next rank of a ring."""

    srcs0_by_channel: Tiles = reads(Layout.OWN, HBM | SBUF)
    srcs1_by_channel: Tiles = reads(Layout.OWN, HBM | SBUF)
    dsts_by_channel: Tiles = writes(Layout.OWN, HBM | SBUF)
    replica_group: RankLists
    op: ALUOpcode
    channel_ids: tuple[int, ...] = (0,)
    priority: int | None = None

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        self.require_op("op", _REDUCTIONS)
        for srcs in (self.srcs0_by_channel, self.srcs1_by_channel):
            _check_pairs(self, srcs, self.dsts_by_channel)
        _check_channels(self, self.channel_ids, self.dsts_by_channel)


class RankIdOp(Instruction, mnemonic="rank_id", engines=(Engine.sync,)):
    """Makes a register that holds this rank."""

    dst: Access = writes(memories=REGISTER)

    dialects = (Dialect.nki,)


class RingRankIdOp(
    Instruction, mnemonic="collective_permute_implicit_current_processing_rank_id", engines=(Engine.sync,)
):
    """Makes a register that holds the rank whose tile has arrived after so many steps around a ring."""

    dst: Access = writes(memories=REGISTER)
    iteration_id: int | Expr
    replica_group: RankLists
    channel_id: int | Expr = 0

    dialects = (Dialect.nki,)
