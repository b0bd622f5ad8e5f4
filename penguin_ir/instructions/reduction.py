"""Instructions that fold or scan along axes, loops or programs."""

from __future__ import annotations

from penguin_ir import dtypes
from penguin_ir.access import Access
from penguin_ir.affine import Expr
from penguin_ir.dtypes import DType, promote
from penguin_ir.enums import (
    ARITHMETIC_OPS,
    FOLDING_OPS,
    REDUCTION_OPS,
    UNARY_OPS,
    ALUOpcode,
    Dialect,
    Engine,
    ReduceCmd,
)
from penguin_ir.instructions.base import AxisMap, Instruction, Layout, Operand, Value, reads, writes
from penguin_ir.instructions.elementwise import FOLDING_COMMANDS, check_bitvec
from penguin_ir.targets import BN_STATS_MAX, Target
from penguin_ir.tensor import Shape

_COMMUTATIVE_OPS = REDUCTION_OPS - {ALUOpcode.subtract}


class TensorReduceOp(Instruction, mnemonic="tensor_reduce", engines=(Engine.vector,)):
    """Folds the trailing free axes named in `axis`, from left to right."""

    dst: Access = writes(Layout.ROWS)
    op: ALUOpcode
    data: Access = reads()
    axis: Shape
    negate: bool = False
    keepdims: bool = False

    def result_shape(self) -> Shape:
        kept = self.data.shape[: self.axis[0]]
        return kept + (1,) * (len(self.axis) if self.keepdims else len(kept) == 1)

    def axis_map(self, operand: Operand, access: Access) -> AxisMap:
        kept = self.axis[0] if operand.is_written else len(access.shape)
        return tuple(axis if axis < kept else None for axis in range(len(access.shape)))

    def check(self, target: Target) -> None:
        self.require_op("op", REDUCTION_OPS)
        check_bitvec(self, self.op)
        if self.axis != tuple(range(max(self.axis[0], 1), len(self.data.shape))):
            problem = f"axis {list(self.axis)} is not the last free axes of {self.describe('data')}"
            raise self.refuse("invalid-axis", problem, "reduce over the last axes")


class PartitionReduceOp(Instruction, mnemonic="tensor_partition_reduce", engines=(Engine.gpsimd,)):
    """Folds the partition axis, and gives the result to every partition of `dst`."""

    dst: Access = writes(Layout.OWN)
    op: ALUOpcode
    data: Access = reads()

    def result_shape(self) -> Shape:
        return (self.dst.partitions if self.dst else 1, *self.data.shape[1:])

    def axis_map(self, operand: Operand, access: Access) -> AxisMap:
        return (None if operand.is_written else 0, *range(1, len(access.shape)))

    def check(self, target: Target) -> None:
        names = ("add", "average", "maximum", "bitwise_and", "bitwise_or", "bitwise_xor")
        self.require_op("op", [ALUOpcode[name] for name in names])
        check_bitvec(self, self.op)


class NeuronReduceMacro(Instruction, mnemonic="loop_reduce", engines=(Engine.vector,)):
    """Folds `x` into `dst` over the iterations of some loops. A `dst` never written starts from `x`."""

    dst: Access = writes()
    x: Access = reads()
    op: ALUOpcode
    loop_indices: tuple[Expr, ...]

    starts_afresh = True
    dialects = (Dialect.beta1,)

    @property
    def combiner(self) -> ALUOpcode:
        return self.op

    def check(self, target: Target) -> None:
        self.require_op("op", _COMMUTATIVE_OPS)
        check_bitvec(self, self.op)


class AllReduceOp(Instruction, mnemonic="all_reduce", engines=(Engine.vector,)):
    """Folds `x` over the programs that differ only along `program_axes`. Each gets the result."""

    dst: Access = writes()
    x: Access = reads()
    op: ALUOpcode
    program_axes: Shape
    parallel_reduce: bool = True
    asynchronous: bool = False

    dialects = (Dialect.beta1,)

    def check(self, target: Target) -> None:
        self.require_op("op", _COMMUTATIVE_OPS)
        check_bitvec(self, self.op)


class TensorTensorScanOp(Instruction, mnemonic="tensor_tensor_scan", engines=(Engine.vector,)):
    """`dst[i] = (data0[i] op0 dst[i - 1]) op1 data1[i]` along the free axes, from `initial`."""

    dst: Access = writes()
    data0: Access = reads()
    data1: Access = reads()
    initial: Value = reads(Layout.VECTOR)
    op0: ALUOpcode
    op1: ALUOpcode
    reverse0: bool = False
    reverse1: bool = False

    def result_dtype(self) -> DType:
        return promote(self.data0.dtype, self.data1.dtype)

    def check(self, target: Target) -> None:
        for name in ("op0", "op1"):
            self.require_op(name, ARITHMETIC_OPS - UNARY_OPS)


class TensorScalarCacheCumulative(Instruction, mnemonic="tensor_scalar_cumulative", engines=(Engine.vector,)):
    """`dst[i] = accumulator = (src[i] op0 imm0) op1 accumulator`, in the Vector engine's accumulators."""

    dst: Access = writes()
    src: Access = reads()
    op0: ALUOpcode
    op1: ALUOpcode
    imm0: Value = reads(Layout.VECTOR)
    imm1: Value | None = reads(Layout.VECTOR, default=None)
    reduce_cmd: ReduceCmd = ReduceCmd.reset_reduce

    def check(self, target: Target) -> None:
        self.require_op("op0", ARITHMETIC_OPS)
        self.require_op("op1", FOLDING_OPS)
        self.require_op("reduce_cmd", FOLDING_COMMANDS)
        for name in ("src", "dst"):
            self.require_dtype(name, [d for d in dtypes.DTYPES.values() if d.is_float or d.itemsize < 4])
        for name in ("imm0", "imm1"):
            self.require_dtype(name, [dtypes.float32])
        if self.reduce_cmd is ReduceCmd.load_reduce and self.imm1 is None:
            raise self.refuse("invalid-argument", "load_reduce has no value to load", "pass imm1")


class SundaBNStats(Instruction, mnemonic="bn_stats", engines=(Engine.vector,)):
    """The count, mean and sum of squared deviations of the even elements, then of the odd ones."""

    dst: Access = writes(Layout.ROWS)
    data: Access = reads()

    def result_shape(self) -> Shape:
        return self.data.partitions, 6

    def check(self, target: Target) -> None:
        self.require_free_size("data", 1, BN_STATS_MAX)


class SundaBNAggr(Instruction, mnemonic="bn_aggr", engines=(Engine.vector,)):
    """Merges the triples that `bn_stats` gives into a mean and a population variance."""

    dst: Access = writes(Layout.ROWS)
    data: Access = reads()

    def result_shape(self) -> Shape:
        return self.data.partitions, 2

    def check(self, target: Target) -> None:
        if self.data.free_size % 3:
            problem = f"{self.describe('data')} does not hold whole triples"
            raise self.refuse("shape-mismatch", problem, "pass the results of bn_stats")
