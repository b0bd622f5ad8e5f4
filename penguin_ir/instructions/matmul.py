"""Instructions of the Tensor engine."""

from __future__ import annotations

import math
from collections.abc import Sized

from penguin_ir import dtypes
from penguin_ir.access import Access
from penguin_ir.affine import Expr, Predicate
from penguin_ir.dtypes import DType
from penguin_ir.enums import ALUOpcode, Engine, Memory, PerfMode
from penguin_ir.instructions.base import PSUM, SBUF, AxisMap, Instruction, Layout, Operand, reads, writes
from penguin_ir.targets import PARTITIONS, STATIONARY_FREE_MAX, Target
from penguin_ir.tensor import Shape

_VECTOR_TRANSPOSE_MAX = 32


def check_array_tile(instruction: Instruction, position: Sized, size: Sized) -> None:
    if (len(position), len(size)) not in ((0, 0), (2, 2)):
        problem = "tile_position and tile_size go together"
        raise instruction.refuse("invalid-argument", problem, "give both as (row, column), or neither")


class MatMulOp(Instruction, mnemonic="nc_matmul", engines=(Engine.tensor,)):
    """`stationary.T @ moving` in float32. Where `accumulate` holds, it is added to whatever `dst` has
    been given; where it is None, only to what an earlier matmul wrote.

    The domain is the contracted axes, then the free axes of `stationary`, then those of `moving`.
    """

    dst: Access = writes(Layout.OWN, PSUM)
    stationary: Access = reads(Layout.OWN, SBUF)
    moving: Access = reads(Layout.OWN, SBUF)
    is_stationary_onezero: bool = False
    is_moving_onezero: bool = False
    is_transpose: bool = False
    accumulate: bool | Predicate | None = False
    tile_position: tuple[int | Expr, ...] = ()
    tile_size: tuple[int | Expr, ...] = ()
    perf_mode: PerfMode = PerfMode.none

    starts_afresh = True

    @property
    def contracted_rank(self) -> int:
        return 2 if self.perf_mode is PerfMode.double_row else 1

    @property
    def domain(self) -> Shape:
        return self.stationary.shape + self.moving.shape[self.contracted_rank :]

    @property
    def combiner(self) -> ALUOpcode | None:
        return None if self.accumulate is False else ALUOpcode.add

    def result_shape(self) -> Shape:
        contracted = self.contracted_rank
        return math.prod(self.stationary.shape[contracted:]), *self.moving.shape[contracted:]

    def result_dtype(self) -> DType:
        return dtypes.float32

    def result_memory(self) -> Memory:
        return Memory.psum

    def axis_map(self, operand: Operand, access: Access) -> AxisMap:
        contracted, rank = self.contracted_rank, len(self.stationary.shape)
        if operand.name == "stationary":
            return tuple(range(rank))
        first = range(contracted) if operand.name == "moving" else [contracted]
        return (*first, *range(rank, len(self.domain)))

    def check(self, target: Target) -> None:
        contracted = self.contracted_rank
        if self.stationary.shape[:contracted] != self.moving.shape[:contracted]:
            raise self.refuse(
                "num-partition-mismatch",
                f"{self.describe('stationary')} and {self.describe('moving')} differ in the contracted axis",
                "put the axis that is summed over first in both",
            )
        if contracted == 2 and not all(len(t.shape) > 2 and t.shape[1] == 2 for t in (self.stationary, self.moving)):
            problem = f"double_row cannot take {self.describe('stationary')} and {self.describe('moving')}"
            raise self.refuse("shape-mismatch", problem, "give both the shape (partitions, 2, free)")
        self.require_free_size("stationary", 1, STATIONARY_FREE_MAX * contracted)
        self.require_free_size("moving", 1, target.moving_free_max * contracted)
        check_array_tile(self, self.tile_position, self.tile_size)


class TransposeOp(Instruction, mnemonic="nc_transpose", engines=(Engine.tensor, Engine.vector)):
    """Exchanges the partition axis with the flattened free axes."""

    dst: Access = writes(Layout.OWN)
    data: Access = reads()
    engine: Engine = Engine.unknown

    @property
    def needs_tensor_engine(self) -> bool:
        is_large = max(self.result_shape()) > _VECTOR_TRANSPOSE_MAX
        return self.engine is Engine.tensor or (self.engine is Engine.unknown and is_large)

    def result_shape(self) -> Shape:
        return self.data.free_size, self.data.partitions

    def result_memory(self) -> Memory:
        return Memory.psum if self.needs_tensor_engine else Memory.sbuf

    def axis_map(self, operand: Operand, access: Access) -> AxisMap:
        return (1, 0) if operand.is_written else super().axis_map(operand, access)

    def check(self, target: Target) -> None:
        self.require_free_size("data", 1, PARTITIONS)
        if self.engine is Engine.vector and max(self.result_shape()) > _VECTOR_TRANSPOSE_MAX:
            raise self.refuse(
                "size-of-dimension-exceed-arch-limit",
                f"the Vector engine transposes at most 32 by 32, not {self.describe('data')}",
                "use the Tensor engine",
            )
        if self.needs_tensor_engine and self.dst.tensor.memory is not Memory.psum:
            problem = f"the Tensor engine cannot write {self.describe('dst')} in SBUF"
            raise self.refuse("unsupported-memory", problem, "transpose into PSUM, then copy")
