"""Instructions that compute each element from the elements at the same position."""

from __future__ import annotations

from penguin_ir import dtypes
from penguin_ir.access import Access
from penguin_ir.dtypes import DType, promote
from penguin_ir.enums import (
    ARITHMETIC_OPS,
    BITVEC_OPS,
    FOLDING_OPS,
    UNARY_OPS,
    ActivationFunctionType,
    ALUOpcode,
    Engine,
    Memory,
    ReduceCmd,
)
from penguin_ir.instructions.base import Instruction, Layout, Operand, Value, reads, writes
from penguin_ir.targets import Target

INTEGER_DTYPES = [dtype for dtype in dtypes.DTYPES.values() if not dtype.is_float]
ACCUMULATOR_COMMANDS = [command for command in ReduceCmd if command is not ReduceCmd.load_reduce]


def check_bitvec(instruction: Instruction, *ops: ALUOpcode | None) -> None:
    """Operators on bit patterns take integers, and do not mix with arithmetic."""
    kinds = {op in BITVEC_OPS for op in ops if op is not None}
    if len(kinds) > 1:
        problem = "one operator works on bits and the other on numbers"
        raise instruction.refuse("unsupported-operator", problem, "use two instructions")
    if True in kinds:
        for operand in instruction.operands:
            instruction.require_dtype(operand.name, INTEGER_DTYPES)


class ActivationOp(Instruction, mnemonic="activation", engines=(Engine.scalar,)):
    """`op(data * scale + bias)`, optionally reduced into the Scalar engine's accumulators."""

    dst: Access = writes()
    op: ActivationFunctionType
    data: Access = reads()
    bias: Value | None = reads(Layout.VECTOR, default=None)
    scale: Value = reads(Layout.VECTOR, default=1.0)
    reduce_op: ALUOpcode | None = None
    reduce_res: Access | None = writes(Layout.VECTOR)
    reduce_cmd: ReduceCmd = ReduceCmd.idle

    def check(self, target: Target) -> None:
        bias_dtypes = [dtypes.float32, dtypes.float16, dtypes.bfloat16]
        self.require_dtype("bias", bias_dtypes, "activation-bias-invalid-type")
        self.require_dtype("scale", [dtypes.float32], "activation-scale-invalid-type")
        self.require_op("reduce_op", FOLDING_OPS)
        self.require_op("reduce_cmd", ACCUMULATOR_COMMANDS)


class ReciprocalOp(Instruction, mnemonic="reciprocal", engines=(Engine.vector,)):
    """`1 / data`."""

    dst: Access = writes()
    data: Access = reads()


class TensorTensorOp(Instruction, mnemonic="tensor_tensor", engines=(Engine.vector, Engine.gpsimd)):
    """`data1 op data2`: in float32, except for bit patterns and for 32-bit integers on GpSimd."""

    dst: Access = writes()
    data1: Access = reads()
    data2: Access = reads()
    op: ALUOpcode
    engine: Engine = Engine.unknown

    def result_dtype(self) -> DType:
        return promote(self.data1.dtype, self.data2.dtype)

    @property
    def is_integer_arithmetic(self) -> bool:
        return (
            self.op in (ALUOpcode.add, ALUOpcode.subtract, ALUOpcode.multiply)
            and self.engine in (Engine.unknown, Engine.gpsimd)
            and all(
                tile.dtype in (dtypes.int32, dtypes.uint32) and tile.tensor.memory is not Memory.psum
                for tile in (self.dst, self.data1, self.data2)
            )
        )

    def check(self, target: Target) -> None:
        if self.op in UNARY_OPS:
            self.require_op("op", frozenset(ALUOpcode) - UNARY_OPS)
        check_bitvec(self, self.op)


class TensorScalarPtrOp(Instruction, mnemonic="tensor_scalar", engines=(Engine.vector, Engine.scalar, Engine.gpsimd)):
    """`(data op0 operand0) op1 operand1`. As `scalar_tensor_tensor`, `operand1` is a whole tile."""

    dst: Access = writes()
    data: Access = reads()
    op0: ALUOpcode
    operand0: Value = reads(Layout.VECTOR)
    reverse0: bool = False
    op1: ALUOpcode | None = None
    operand1: Value | None = reads(Layout.VECTOR, default=None)
    reverse1: bool = False
    engine: Engine = Engine.unknown
    is_scalar_tensor_tensor: bool = False

    def layout(self, operand: Operand) -> Layout:
        return Layout.TILE if self.is_scalar_tensor_tensor and operand.name == "operand1" else operand.layout

    def check(self, target: Target) -> None:
        if (self.op1 is None) != (self.operand1 is None):
            raise self.refuse("invalid-argument", "only one of op1 and operand1 is given", "pass both or neither")
        check_bitvec(self, self.op0, self.op1)


class TensorScalarCacheReduce(Instruction, mnemonic="tensor_scalar_reduce", engines=(Engine.vector,)):
    """`data op0 operand0`, also reduced along the free axes in the Vector engine's accumulators."""

    dst: Access = writes()
    data: Access = reads()
    op0: ALUOpcode
    operand0: Value = reads(Layout.VECTOR)
    reduce_op: ALUOpcode
    reduce_res: Access | None = writes(Layout.VECTOR)
    reverse0: bool = False

    def check(self, target: Target) -> None:
        self.require_op("op0", ARITHMETIC_OPS)
        self.require_op("reduce_op", FOLDING_OPS)
