"""The chips that a kernel can be traced for."""

from __future__ import annotations

from dataclasses import dataclass

from penguin_ir.diagnostics import KernelError

PARTITIONS = 128
QUADRANT = 32  # Of the partitions.
GPSIMD_PARTITIONS = 16  # Those that one of its cores serves.
PSUM_BANKS = 8
PSUM_BANK_BYTES = 2048
STATIONARY_FREE_MAX = 128
BN_STATS_MAX = 512


@dataclass(frozen=True)
class Target:
    name: str
    generation: int
    sbuf_partition_bytes: int
    moving_free_max: int

    @property
    def usable_sbuf_partition_bytes(self) -> int:
        """What is left of a partition once the compiler has reserved its 16 KiB."""
        return self.sbuf_partition_bytes - 16 * 1024


TRN1 = Target("trn1", 2, 192 * 1024, 512)
TRN2 = Target("trn2", 3, 224 * 1024, 512)
TRN3 = Target("trn3", 4, 256 * 1024, 8192)

TARGETS = {target.name: target for target in (TRN1, TRN2, TRN3)}
_ALIASES = {"inf2": TRN1, "trn1n": TRN1, "gen2": TRN1, "trn2n": TRN2, "gen3": TRN2, "gen4": TRN3}


def target_named(name: str) -> Target:
    if target := (TARGETS | _ALIASES).get(name):
        return target
    raise KernelError("unknown-target", f"there is no target {name!r}", f"use one of {', '.join(TARGETS)}")
