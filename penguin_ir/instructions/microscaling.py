"""Microscaling (MX): small floats that share one power of two in each block of 8 partitions by 4 values.

The scales of each quadrant of 32 partitions lie in the first 4 partitions of the same quadrant of a scale tile.
"""

from __future__ import annotations

from penguin_ir import dtypes
from penguin_ir.access import Access
from penguin_ir.affine import Expr, Predicate
from penguin_ir.enums import ALUOpcode, Dialect, Engine
from penguin_ir.instructions.base import PSUM, SBUF, Instruction, Layout, reads, writes
from penguin_ir.instructions.matmul import check_array_tile
from penguin_ir.targets import PSUM_BANK_BYTES, PSUM_BANKS, QUADRANT, STATIONARY_FREE_MAX, TRN3, Target
from penguin_ir.tensor import Shape

BLOCK_PARTITIONS = 8
_FLOAT8_X4 = (dtypes.float8_e4m3fn_x4, dtypes.float8_e5m2_x4)


def scale_partitions(partitions: int) -> list[int]:
    """For each row of blocks, the partition of the scale tile that holds its scales."""
    starts = range(0, partitions, BLOCK_PARTITIONS)
    return [start - start % QUADRANT + start % QUADRANT // BLOCK_PARTITIONS for start in starts]


def _check_scales(instruction: Instruction, data_name: str, scale_name: str) -> None:
    data, scale = getattr(instruction, data_name), getattr(instruction, scale_name)
    instruction.require_dtype(scale_name, [dtypes.float8_e8m0fnu, dtypes.uint8])
    if data.partitions % QUADRANT:
        problem = f"{instruction.describe(data_name)} does not fill whole quadrants"
        raise instruction.refuse("shape-mismatch", problem, f"pad it to a multiple of {QUADRANT} partitions")
    needed = scale_partitions(data.partitions)[-1] + 1
    if scale.partitions < needed or scale.free_size != data.free_size:
        raise instruction.refuse(
            "shape-mismatch",
            f"{instruction.describe(scale_name)} cannot hold the scales of {instruction.describe(data_name)}",
            f"give it {data.free_size} elements in at least {needed} partitions: scales stay in their data's quadrant",
        )


class QuantizeMXOp(Instruction, mnemonic="quantize_mx", engines=(Engine.vector,)):
    """Finds each block's scale, divides by it, and packs the results four to an element."""

    dst: Access = writes(Layout.OWN, SBUF)
    src: Access = reads(memories=SBUF)
    dst_scale: Access = writes(Layout.OWN, SBUF)

    dialects = (Dialect.nki,)
    writes_partly = True

    def check(self, target: Target) -> None:
        self.require_target(target, TRN3)
        self.require_dtype("src", [dtypes.bfloat16, dtypes.float16])
        self.require_dtype("dst", _FLOAT8_X4)
        self.require_free_size("src", 4 * self.dst.free_size, 4 * self.dst.free_size)
        _check_scales(self, "dst", "dst_scale")

    def result_shape(self) -> Shape:
        return self.src.partitions, self.src.free_size // 4


class MatMulMXOp(Instruction, mnemonic="nc_matmul_mx", engines=(Engine.tensor,)):
    """`MatMulOp` on scaled values. It contracts the partitions and the four values of each element."""

    dst: Access = writes(Layout.OWN, PSUM, indirect=True)
    stationary: Access = reads(memories=SBUF, indirect=True)
    moving: Access = reads(Layout.ROWS, SBUF, indirect=True)
    stationary_scale: Access = reads(Layout.OWN, SBUF, indirect=True)
    moving_scale: Access = reads(Layout.OWN, SBUF, indirect=True)
    tile_position: tuple[int | Expr, ...] = ()
    tile_size: tuple[int | Expr, ...] = ()
    accumulate: bool | Predicate | None = None

    dialects = (Dialect.nki,)
    starts_afresh = True

    @property
    def combiner(self) -> ALUOpcode | None:
        return None if self.accumulate is False else ALUOpcode.add

    def result_shape(self) -> Shape:
        return self.stationary.free_size, self.moving.free_size

    def check(self, target: Target) -> None:
        self.require_target(target, TRN3)
        self.require_dtype("dst", [dtypes.float32, dtypes.bfloat16])
        for name in ("stationary", "moving"):
            self.require_dtype(name, [*_FLOAT8_X4, dtypes.float4_e2m1fn_x4])
            _check_scales(self, name, f"{name}_scale")
        self.require_free_size("stationary", 1, STATIONARY_FREE_MAX)
        self.require_free_size("moving", 1, PSUM_BANKS * PSUM_BANK_BYTES // self.dst.dtype.itemsize)
        if self.stationary.free_size % 2:
            problem = f"{self.describe('stationary')} has an odd number of elements in each partition"
            raise self.refuse("shape-mismatch", problem, "pad it to an even number")
        check_array_tile(self, self.tile_position, self.tile_size)
