"""Instructions that copy, fill and rearrange."""

from __future__ import annotations

from penguin_ir import dtypes
from penguin_ir.access import Access
from penguin_ir.affine import Expr
from penguin_ir.enums import ALUOpcode, DgeMode, Dialect, Engine, OobMode
from penguin_ir.instructions.base import (
    HBM,
    ON_CHIP,
    REGISTER,
    SBUF,
    AxisMap,
    Instruction,
    Layout,
    Operand,
    Scalar,
    reads,
    writes,
)
from penguin_ir.targets import Target
from penguin_ir.tensor import Shape

_COPY_ENGINES = (Engine.vector, Engine.scalar, Engine.gpsimd)


class DMACopyOp(Instruction, mnemonic="dma_copy", engines=(Engine.dma, Engine.sync, Engine.scalar, Engine.gpsimd)):
    """Copies between any two memories, as loads and stores do."""

    dst: Access = writes(memories=HBM | SBUF, indirect=True)
    src: Access = reads(memories=HBM | ON_CHIP, indirect=True)
    dst_rmw_op: ALUOpcode | None = None
    oob_mode: OobMode = OobMode.error
    dge_mode: DgeMode = DgeMode.unknown
    priority: int | None = None
    engine: Engine = Engine.unknown

    keeps_partitions = False

    @property
    def combiner(self) -> ALUOpcode | None:
        return self.dst_rmw_op

    def check(self, target: Target) -> None:
        self.require_op("dst_rmw_op", [ALUOpcode.add])


class AtomicRMWOp(Instruction, mnemonic="atomic_rmw", engines=(Engine.dma,)):
    """Adds a tile into HBM, safely against other programs that do the same."""

    dst: Access = writes(memories=HBM, indirect=True)
    value: Access = reads()
    op: ALUOpcode

    dialects = (Dialect.beta1,)

    @property
    def combiner(self) -> ALUOpcode:
        return self.op

    def check(self, target: Target) -> None:
        self.require_op("op", [ALUOpcode.add])


class DMATransposeCopy(Instruction, mnemonic="dma_transpose", engines=(Engine.dma,)):
    """Copies a tile into SBUF with its first and last axes exchanged."""

    dst: Access = writes(Layout.OWN, SBUF)
    src: Access = reads(memories=HBM | SBUF, indirect=True)
    dge_mode: DgeMode = DgeMode.unknown
    oob_mode: OobMode = OobMode.error
    priority: int | None = None

    @property
    def axes(self) -> Shape:
        last = len(self.src.shape) - 1
        return (last, *range(1, last), 0)

    def result_shape(self) -> Shape:
        return tuple(self.src.shape[axis] for axis in self.axes)

    def axis_map(self, operand: Operand, access: Access) -> AxisMap:
        return self.axes if operand.is_written else super().axis_map(operand, access)

    def check(self, target: Target) -> None:
        self.require_rank("src", 4)
        if target.generation < 3:
            self.require_direct("src")


class TensorCopyOp(Instruction, mnemonic="tensor_copy", engines=_COPY_ENGINES):
    """Copies on chip: bit for bit between equal types, and otherwise through float32."""

    dst: Access = writes()
    src: Access = reads()
    engine: Engine = Engine.unknown


class TensorCopyDynamicSrc(Instruction, mnemonic="tensor_copy_dynamic_src", engines=_COPY_ENGINES):
    """Copies on chip from an offset that is read at run time."""

    dst: Access = writes()
    src: Access = reads(indirect=True)
    engine: Engine = Engine.unknown


class TensorCopyDynamicDst(Instruction, mnemonic="tensor_copy_dynamic_dst", engines=_COPY_ENGINES):
    """Copies on chip to an offset that is read at run time."""

    dst: Access = writes(indirect=True)
    src: Access = reads()
    engine: Engine = Engine.unknown


class BroadcastPartition(Instruction, mnemonic="broadcast_to", engines=(Engine.vector,)):
    """Copies a tile of one partition into many."""

    dst: Access = writes()
    src: Access = reads()

    dialects = (Dialect.beta1,)


class MemsetOp(Instruction, mnemonic="memset", engines=(Engine.vector, Engine.gpsimd)):
    """Fills a tile with one value."""

    dst: Access = writes()
    value: Scalar = reads(Layout.VECTOR)
    engine: Engine = Engine.unknown

    def check(self, target: Target) -> None:
        if self.dst.dtype.lane is not None and isinstance(self.value, int | float) and self.value != 0:
            problem = f"`{self.dst.tensor.name}` is {self.dst.dtype}, and cannot be filled with {self.value}"
            raise self.refuse("invalid-argument", problem, "fill a packed type only with 0")


class IndexValueInst(Instruction, mnemonic="iota", engines=(Engine.gpsimd,)):
    """Fills a tile with the values of an affine expression, plus a register's, computed in 32 bits."""

    dst: Access = writes()
    expr: Expr = reads()
    offset: Access | None = reads(Layout.OWN, REGISTER, default=None)

    @property
    def primary(self) -> Access:
        return self.dst


class StreamShuffleInst(Instruction, mnemonic="nc_stream_shuffle", engines=(Engine.vector,)):
    """Moves partitions within each group of 32. An entry of 255 leaves its partition as it is."""

    dst: Access = writes()
    src: Access = reads(Layout.OWN)
    shuffle_mask: tuple[int | Expr, ...] = reads(Layout.OWN)

    writes_partly = True

    @property
    def domain(self) -> Shape:
        return self.dst.shape

    def check(self, target: Target) -> None:
        self.require_dtype("dst", [self.src.dtype])
        self.require_free_size("src", self.dst.free_size, self.dst.free_size)
        numbers = [entry for entry in self.shuffle_mask if isinstance(entry, int)]
        if len(self.shuffle_mask) != 32 or any(entry not in range(32) and entry != 255 for entry in numbers):
            raise self.refuse(
                "invalid-argument",
                f"shuffle_mask is {list(self.shuffle_mask)}",
                "give 32 entries, each from 0 to 31, or 255",
            )


class IndirectCopy(Instruction, mnemonic="local_gather", engines=(Engine.gpsimd,)):
    """Gathers along the free axis, with one list of offsets for each group of 16 partitions."""

    dst: Access = writes(memories=SBUF)
    src_buffer: Access = reads(Layout.ROWS, SBUF)
    index: Access = reads(Layout.ROWS, SBUF)
    num_elem_per_idx: int = 1
    num_valid_indices: int | None = None

    @property
    def domain(self) -> Shape:
        return self.result_shape()

    @property
    def index_count(self) -> int:
        return self.num_valid_indices or 16 * self.index.free_size

    def result_shape(self) -> Shape:
        indices = (self.index_count,) if self.index_count % 16 else (self.index_count // 16, 16)
        return (self.index.partitions, *indices, self.num_elem_per_idx)

    def check(self, target: Target) -> None:
        self.require_dtype("index", [dtypes.uint16])
        self.require_dtype("dst", [self.src_buffer.dtype])
        if self.index.partitions % 16:
            problem = f"{self.describe('index')} does not fill whole groups of 16 partitions"
            raise self.refuse("shape-mismatch", problem, "use a multiple of 16 partitions")
        if self.num_elem_per_idx not in (1, 2, 4, 8, 16, 32):
            problem = f"num_elem_per_idx is {self.num_elem_per_idx}"
            raise self.refuse("invalid-argument", problem, "use 1, 2, 4, 8, 16 or 32")
        most = min(4096, 16 * self.index.free_size)
        if not 0 < self.index_count <= most:
            problem = f"{self.index_count} indices for each group, from {self.describe('index')}"
            raise self.refuse("invalid-argument", problem, f"set num_valid_indices to at most {most}")


class PoolGather(Instruction, mnemonic="gather_flattened", engines=(Engine.gpsimd,)):
    """Gathers along the flattened free axes, with each partition's own indices."""

    dst: Access = writes()
    data: Access = reads(Layout.ROWS)
    indices: Access = reads()

    @property
    def domain(self) -> Shape:
        return self.indices.shape

    def check(self, target: Target) -> None:
        self.require_dtype("indices", [dtypes.uint32])
