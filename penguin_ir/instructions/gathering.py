"""Instructions that gather: several tiles into their sum, and the positions of a tile's nonzero elements."""

from __future__ import annotations

from penguin_ir import dtypes
from penguin_ir.access import Access
from penguin_ir.affine import Expr
from penguin_ir.enums import ALUOpcode, Dialect, Engine, OobMode
from penguin_ir.instructions.base import HBM, SBUF, Instruction, Layout, reads, writes
from penguin_ir.targets import TRN2, Target
from penguin_ir.tensor import Shape

_MOST_SOURCES = 16


class DMAComputeOp(Instruction, mnemonic="dma_compute", engines=(Engine.dma,)):
    """Sums its sources, each times its scale, in float32. What `dst` held counts only if it is a source."""

    dst: Access = writes(Layout.OWN, HBM | SBUF, indirect=True)
    srcs: tuple[Access, ...] = reads(Layout.OWN, HBM | SBUF, indirect=True)
    reduce_op: ALUOpcode
    scales: tuple[float, ...] | None = None
    unique_indices: bool = True
    oob_mode: OobMode = OobMode.error

    dialects = (Dialect.nki,)
    keeps_partitions = False

    def check(self, target: Target) -> None:
        self.require_op("reduce_op", [ALUOpcode.add])
        count = len(self.srcs)
        if not 1 <= count <= _MOST_SOURCES:
            raise self.refuse("invalid-argument", f"there are {count} srcs", f"give 1 to {_MOST_SOURCES}")
        if self.scales is not None and len(self.scales) != count:
            problem = f"there are {len(self.scales)} scales for {count} srcs"
            raise self.refuse("invalid-argument", problem, "give one for each, or none")
        for src in self.srcs:
            if src.size != self.dst.size:
                problem = f"the source `{src.tensor.name}` of shape {src.shape} does not fit {self.describe('dst')}"
                raise self.refuse("shape-mismatch", problem, "slice them to the same number of elements")
        if not self.unique_indices and any(indices.used_axes() for _, indices in self.dst.indirect):
            problem = "unique_indices=False is not supported in a scatter"
            raise self.refuse("invalid-argument", problem, "scatter repeated indices in separate calls")


class NonzeroWithCountOp(Instruction, mnemonic="nonzero_with_count", engines=(Engine.gpsimd,)):
    """In every 16th partition: the positions of the nonzero elements, then padding, and last their count."""

    dst: Access = writes(Layout.OWN, SBUF)
    src: Access = reads(memories=SBUF)
    index_offset: int | Expr = reads(Layout.OWN, default=0)
    padding_val: int | Expr = reads(Layout.OWN, default=-1)

    dialects = (Dialect.nki,)
    writes_partly = True

    def result_shape(self) -> Shape:
        return self.src.partitions, self.src.free_size + 1

    def check(self, target: Target) -> None:
        self.require_target(target, TRN2)
        self.require_dtype("src", [dtypes.float32, dtypes.int32])
        self.require_dtype("dst", [dtypes.int32])
