"""What one instruction reads and writes, including the state that its operands do not name."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access, identity_index
from penguin_ir.affine import Expr
from penguin_ir.enums import Engine, Memory, ReduceCmd
from penguin_ir.instructions import Instruction
from penguin_ir.targets import PARTITIONS
from penguin_ir.tensor import Tensor

# State that instructions share without naming it.
_ACCUMULATORS = {
    engine: Tensor((PARTITIONS,), dtypes.float32, Memory.register, name=f"{engine.name} accumulators")
    for engine in Engine
}
_RANDOM_STATE = Tensor((1,), dtypes.uint32, Memory.register, name="random state")

_RANDOM = (
    *(ir.RandomSeedOp, ir.RandomFillOp, ir.DropoutMaskInst),
    *(ir.RngOp, ir.Rand2Op, ir.SetRngSeedOp, ir.RandSetStateOp, ir.RandGetStateOp),
)


class Kind(Enum):
    flow = auto()  # The sink reads what the source wrote.
    anti = auto()  # The sink overwrites what the source read.
    output = auto()  # The sink overwrites what the source wrote.
    accumulator = auto()  # The sink adds to what the source left in a tile or in an engine's accumulators.

    @property
    def carries_values(self) -> bool:
        return self is Kind.flow or self is Kind.accumulator


class Effect(NamedTuple):
    access: Access
    read_as: Kind | None  # None for a write.
    is_certain: bool = False  # For a write: that it reaches every element of the access.


def effects(instruction: Instruction) -> Iterator[Effect]:
    """What an instruction reads, and then what it writes."""
    written = instruction.written()
    inputs = [access for _, access in instruction.tiles(instruction.inputs)]
    for access in instruction.read():
        is_merged = any(access is tile for tile in written) and not any(access is tile for tile in inputs)
        yield Effect(access, Kind.accumulator if is_merged else Kind.flow)
    is_unmasked = instruction.mask.decided() is True
    if instruction.uses_accumulators:
        partitions = instruction.domain[:1]
        used = Access.whole(_ACCUMULATORS[instruction.engines[0]]).view(identity_index(partitions), partitions)
        if instruction.reads_accumulators:
            yield Effect(used, Kind.accumulator)
        if instruction.accumulator_command is not ReduceCmd.idle:
            yield Effect(used, None, is_unmasked)
    if isinstance(instruction, _RANDOM):
        yield Effect(Access.whole(_RANDOM_STATE), Kind.flow)
        yield Effect(Access.whole(_RANDOM_STATE), None, is_unmasked)
    if isinstance(instruction, ir.CoreBarrierOp):  # It brings in what the other core wrote.
        yield Effect(instruction.data, None)
    yield from (Effect(access, None, is_unmasked and not may_write_partly(instruction)) for access in written)


def may_write_partly(instruction: Instruction) -> bool:
    """Whether it can leave a part of a destination as it was, even with no mask."""
    if isinstance(instruction, ir.StreamShuffleInst):
        return any(isinstance(entry, Expr) or entry == 255 for entry in instruction.shuffle_mask)
    return instruction.writes_partly or instruction.skips
