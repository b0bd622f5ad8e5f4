"""Instructions that choose between values, or search for them."""

from __future__ import annotations

from penguin_ir import dtypes
from penguin_ir.access import Access
from penguin_ir.affine import Expr, Predicate
from penguin_ir.dtypes import DType, promote
from penguin_ir.enums import COMPARISON_OPS, ALUOpcode, Dialect, Engine, ReduceCmd
from penguin_ir.function import Number
from penguin_ir.instructions.base import REGISTER, SBUF, Instruction, Layout, Scalar, Value, reads, writes
from penguin_ir.instructions.elementwise import ACCUMULATOR_COMMANDS, INTEGER_DTYPES
from penguin_ir.targets import TRN2, Target
from penguin_ir.tensor import Shape

_LONGEST_SEARCH = 16384
_INDEX_DTYPES = (dtypes.uint16, dtypes.uint32)


class TensorSelect(Instruction, mnemonic="where", engines=(Engine.vector,)):
    """`x` where `condition` is non-zero, and `y` elsewhere."""

    dst: Access = writes()
    condition: Access = reads()
    x: Value = reads()
    y: Value = reads()

    dialects = (Dialect.beta1,)

    def result_dtype(self) -> DType:
        tiles = [value.dtype for value in (self.x, self.y) if isinstance(value, Access)] or [dtypes.float32]
        return promote(tiles[0], tiles[-1])


class TensorCopyPredicated(Instruction, mnemonic="tensor_copy_predicated", engines=(Engine.vector,)):
    """Copies where `predicate` is non-zero, and leaves the rest of `dst` as it is."""

    dst: Access = writes()
    src: Value = reads()
    predicate: Access = reads()
    reverse_pred: bool = False

    writes_partly = True

    def check(self, target: Target) -> None:
        self.require_dtype("predicate", INTEGER_DTYPES)


class AffSelTensorScalarOp(Instruction, mnemonic="affine_select", engines=(Engine.gpsimd,)):
    """`on_true_tile` where a comparison of indices holds, and a number elsewhere."""

    dst: Access = writes()
    pred: Predicate = reads()
    on_true_tile: Access = reads()
    on_false_value: Scalar = reads(Layout.VECTOR)

    def check(self, target: Target) -> None:
        if any(len(clause) > 1 for clause in self.pred.clauses):
            problem = "pred joins several comparisons"
            raise self.refuse("invalid-argument", problem, "use nl.where, or one affine_select for each")


class RegisterAffineSelect(Instruction, mnemonic="affine_select", engines=(Engine.gpsimd,)):
    """`on_true_tile` where `(expr + offset) cmp_op 0`. With a register in it, that is no affine predicate."""

    dst: Access = writes()
    on_true_tile: Access = reads()
    on_false_value: Scalar = reads(Layout.VECTOR)
    expr: Expr = reads()
    offset: Access = reads(Layout.OWN, REGISTER)
    cmp_op: ALUOpcode

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        self.require_op("cmp_op", COMPARISON_OPS)


class RangeSelect(Instruction, mnemonic="range_select", engines=(Engine.vector,)):
    """Keeps the elements whose free index, plus `range_start`, passes both comparisons."""

    dst: Access = writes()
    on_true_tile: Access = reads()
    comp_op0: ALUOpcode
    comp_op1: ALUOpcode
    bound0: Access = reads(Layout.VECTOR)
    bound1: Access = reads(Layout.VECTOR)
    reduce_cmd: ReduceCmd = ReduceCmd.idle
    reduce_res: Access | None = writes(Layout.VECTOR)
    reduce_op: ALUOpcode = ALUOpcode.maximum
    range_start: int | Expr = reads(Layout.VECTOR, default=0)
    on_false_value: Number = dtypes.FLOAT32_MIN

    def check(self, target: Target) -> None:
        for name in ("comp_op0", "comp_op1"):
            self.require_op(name, COMPARISON_OPS - {ALUOpcode.not_equal})
        self.require_op("reduce_op", [ALUOpcode.maximum])
        self.require_op("reduce_cmd", ACCUMULATOR_COMMANDS)


class SelectReduce(Instruction, mnemonic="select_reduce", engines=(Engine.vector,)):
    """`on_true` where `predicate` is non-zero and `on_false` elsewhere, with an optional maximum."""

    dst: Access = writes()
    predicate: Access = reads()
    on_true: Access = reads()
    on_false: Value = reads(Layout.VECTOR)
    reduce_res: Access | None = writes(Layout.VECTOR)
    reduce_cmd: ReduceCmd = ReduceCmd.idle
    reduce_op: ALUOpcode = ALUOpcode.maximum
    reverse_pred: bool = False

    def check(self, target: Target) -> None:
        self.require_dtype("predicate", INTEGER_DTYPES)
        self.require_op("reduce_op", [ALUOpcode.maximum])
        self.require_op("reduce_cmd", ACCUMULATOR_COMMANDS)


class SundaMax8(Instruction, mnemonic="max8", engines=(Engine.vector,)):
    """The eight largest elements of each partition, in descending order."""

    dst: Access = writes(Layout.ROWS)
    src: Access = reads()

    def result_shape(self) -> Shape:
        return self.src.partitions, 8

    def check(self, target: Target) -> None:
        self.require_rank("src", 5)
        self.require_free_size("src", 8, _LONGEST_SEARCH)


class SundaMaxIndex8(Instruction, mnemonic="nc_find_index8", engines=(Engine.vector,)):
    """Where eight values first occur. Repeats take successive positions, and a miss has all bits set."""

    dst: Access = writes(Layout.ROWS)
    data: Access = reads()
    vals: Access = reads(Layout.ROWS)

    def result_shape(self) -> Shape:
        return self.data.partitions, 8

    def result_dtype(self) -> DType:
        return dtypes.uint32

    def check(self, target: Target) -> None:
        self.require_rank("data", 5)
        self.require_free_size("data", 8, _LONGEST_SEARCH)
        self.require_free_size("vals", 8, 8)
        self.require_dtype("dst", _INDEX_DTYPES)


class SundaMatchReplace8(Instruction, mnemonic="nc_match_replace8", engines=(Engine.vector,)):
    """Replaces the first occurrence of each of eight values, last value first, and can say where."""

    dst: Access = writes()
    dst_idx: Access | None = writes(Layout.ROWS)
    data: Access = reads()
    vals: Access = reads(Layout.ROWS)
    imm: Number

    def check(self, target: Target) -> None:
        self.require_rank("data", 5)
        self.require_free_size("data", 1, _LONGEST_SEARCH)
        self.require_free_size("vals", 8, 8)
        if self.dst_idx is not None:
            self.require_free_size("dst_idx", 8, 8)
            self.require_dtype("dst_idx", INTEGER_DTYPES)


class TopKOp(Instruction, mnemonic="topk", engines=(Engine.gpsimd,)):
    """The `k` largest of the `n` values in each group of 16 partitions, and where they are.

    Values and results alike run down a group's partitions, and then on to its next column.
    """

    val_dst: Access = writes(Layout.ROWS, SBUF)
    idx_dst: Access = writes(Layout.ROWS, SBUF)
    src: Access = reads(memories=SBUF)
    n: int
    sorted: bool = False

    dialects = (Dialect.nki,)
    writes_partly = True

    @property
    def k(self) -> int:
        return self.val_dst.free_size

    def check(self, target: Target) -> None:
        self.require_target(target, TRN2)
        for name, dtype in (("src", dtypes.bfloat16), ("val_dst", dtypes.bfloat16), ("idx_dst", dtypes.uint32)):
            self.require_dtype(name, [dtype])
        if self.src.partitions % 16:
            problem = f"{self.describe('src')} does not fill whole groups of 16 partitions"
            raise self.refuse("shape-mismatch", problem, "use a multiple of 16 partitions")
        most = min(65535, 16 * self.src.free_size)
        if not 8 <= self.n <= most:
            raise self.refuse("invalid-argument", f"n is {self.n} for {self.describe('src')}", f"use 8 to {most}")
        self.require_free_size("val_dst", 1, min(self.n, 8192 if self.sorted else 32767))
        self.require_free_size("idx_dst", self.k, self.k)


class GetSequenceBounds(Instruction, mnemonic="sequence_bounds", engines=(Engine.gpsimd,)):
    """The start and end of each element's run of equal ids. Id 0 is padding, and gets (n, -1)."""

    dst: Access = writes(Layout.ROWS)
    segment_ids: Access = reads()

    def result_shape(self) -> Shape:
        return self.segment_ids.partitions, 2, self.segment_ids.free_size

    def check(self, target: Target) -> None:
        for name in ("segment_ids", "dst"):
            self.require_dtype(name, [dtypes.float32, dtypes.int32])
        if self.segment_ids.partitions != 1:
            problem = f"{self.describe('segment_ids')} has more than one partition"
            raise self.refuse("shape-mismatch", problem, "pass one partition at a time")
