"""Instructions that compute each element from the elements at the same position."""

from __future__ import annotations

from penguin_ir import dtypes
from penguin_ir.access import Access
from penguin_ir.dtypes import DType, promote
from penguin_ir.enums import (
    ARITHMETIC_OPS,
    BITVEC_OPS,
    COMPARISON_OPS,
    FOLDING_OPS,
    LANGUAGE_ONLY_OPS,
    UNARY_OPS,
    ActivationFunctionType,
    ALUOpcode,
    Dialect,
    Engine,
    Memory,
    ReduceCmd,
)
from penguin_ir.instructions.base import Instruction, Layout, Operand, Value, reads, writes
from penguin_ir.targets import TRN3, Target

INTEGER_DTYPES = [dtype for dtype in dtypes.DTYPES.values() if not dtype.is_float]
ACCUMULATOR_COMMANDS = [command for command in ReduceCmd if command is not ReduceCmd.load_reduce]
FOLDING_COMMANDS = [ReduceCmd.reset_reduce, ReduceCmd.reduce, ReduceCmd.load_reduce]

_GPSIMD_BY_DEFAULT = frozenset({ALUOpcode.add, ALUOpcode.subtract, ALUOpcode.multiply})
_INTEGER_OPS = {
    Engine.unknown: _GPSIMD_BY_DEFAULT,
    Engine.gpsimd: _GPSIMD_BY_DEFAULT | COMPARISON_OPS | {ALUOpcode.maximum, ALUOpcode.minimum},
}
_ACTIVATION_ENGINES = (Engine.scalar, Engine.gpsimd)
_STEPS_BEFORE_ACTIVATION = (
    "multiply then add",
    "multiply then subtract",
    "multiply then bypass",
    "add then bypass",
    "subtract then bypass",
    "bypass then bypass",
)


def check_bitvec(instruction: Instruction, *ops: ALUOpcode | None) -> None:
    """Operators on bit patterns take integers, and do not mix with arithmetic."""
    kinds = {op in BITVEC_OPS for op in ops if op is not None}
    if len(kinds) > 1:
        problem = "one operator works on bits and the other on numbers"
        raise instruction.refuse("unsupported-operator", problem, "use two instructions")
    if True in kinds:
        for operand in instruction.operands:
            instruction.require_dtype(operand.name, INTEGER_DTYPES)


def _check_activation_engine(instruction: ActivationOp | Activate2Op, target: Target) -> None:
    instruction.require_op("reduce_cmd", ACCUMULATOR_COMMANDS)
    if instruction.engine is not Engine.gpsimd:
        return
    instruction.require_target(target, TRN3, "engine=gpsimd")
    if instruction.reduce_cmd is not ReduceCmd.idle or instruction.reduce_res is not None:
        raise instruction.refuse("invalid-argument", "GpSimd has no accumulators", "reduce on the Scalar engine")
    if Memory.psum in (instruction.data.tensor.memory, instruction.dst.tensor.memory):
        raise instruction.refuse("unsupported-memory", "GpSimd cannot reach PSUM", "keep data and dst in SBUF")


class ActivationOp(Instruction, mnemonic="activation", engines=_ACTIVATION_ENGINES):
    """`op(data * scale + bias)`, optionally reduced into the Scalar engine's accumulators."""

    dst: Access = writes()
    op: ActivationFunctionType
    data: Access = reads()
    bias: Value | None = reads(Layout.VECTOR, default=None)
    scale: Value = reads(Layout.VECTOR, default=1.0)
    reduce_op: ALUOpcode | None = None
    reduce_res: Access | None = writes(Layout.VECTOR)
    reduce_cmd: ReduceCmd = ReduceCmd.idle
    engine: Engine = Engine.scalar

    def check(self, target: Target) -> None:
        bias_dtypes = [dtype for dtype in dtypes.DTYPES.values() if dtype is not dtypes.tfloat32 and dtype.lane is None]
        self.require_dtype("bias", bias_dtypes, "activation-bias-invalid-type")
        self.require_dtype("scale", [dtypes.float32], "activation-scale-invalid-type")
        self.require_op("reduce_op", FOLDING_OPS)
        _check_activation_engine(self, target)


class Activate2Op(Instruction, mnemonic="activate2", engines=_ACTIVATION_ENGINES):
    """`op((data op0 imm0) op1 imm1)`, optionally reduced into the Scalar engine's accumulators."""

    dst: Access = writes()
    op: ActivationFunctionType
    data: Access = reads()
    imm0: Value = reads(Layout.VECTOR)
    imm1: Value = reads(Layout.VECTOR)
    op0: ALUOpcode
    op1: ALUOpcode
    relu_param: Value = reads(Layout.VECTOR, default=0.0)
    reverse0: bool = False
    reverse1: bool = False
    reduce_op: ALUOpcode | None = None
    reduce_res: Access | None = writes(Layout.VECTOR)
    reduce_cmd: ReduceCmd = ReduceCmd.idle
    engine: Engine = Engine.scalar

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        self.require_target(target, TRN3)
        self.require_op("op", set(ActivationFunctionType) - LANGUAGE_ONLY_OPS)
        if (steps := f"{self.op0.name} then {self.op1.name}") not in _STEPS_BEFORE_ACTIVATION:
            fix = f"use one of {', '.join(_STEPS_BEFORE_ACTIVATION)}"
            raise self.refuse("unsupported-operator", f"op0 and op1 cannot be {steps}", fix)
        if (self.reverse0 and self.op0 is ALUOpcode.bypass) or (self.reverse1 and self.op1 is ALUOpcode.bypass):
            raise self.refuse("invalid-argument", "nl.bypass has no operands to reverse", "leave out its reverse flag")
        self.require_op("reduce_op", [ALUOpcode[name] for name in ("add", "maximum", "minimum", "abs_max", "abs_min")])
        _check_activation_engine(self, target)


class ExponentialOp(Instruction, mnemonic="exponential", engines=(Engine.vector,)):
    """`exp(src - max_value)`, optionally summed into the Vector engine's accumulators."""

    dst: Access = writes()
    src: Access = reads()
    max_value: Value = reads(Layout.VECTOR, default=0.0)
    reduce_res: Access | None = writes(Layout.VECTOR)
    reduce_cmd: ReduceCmd = ReduceCmd.idle
    reduce_init: Value = reads(Layout.VECTOR, default=0.0)

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        self.require_target(target, TRN3)
        self.require_op("reduce_cmd", [ReduceCmd.idle, *FOLDING_COMMANDS])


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
        return self.op in _INTEGER_OPS.get(self.engine, ()) and all(
            tile.dtype in (dtypes.int32, dtypes.uint32) and tile.tensor.memory is not Memory.psum
            for tile in (self.dst, self.data1, self.data2)
        )

    def check(self, target: Target) -> None:
        if self.op in UNARY_OPS:
            self.require_op("op", frozenset(ALUOpcode) - UNARY_OPS)
        check_bitvec(self, self.op)


class TensorScalarPtrOp(Instruction, mnemonic="tensor_scalar", engines=(Engine.vector, Engine.scalar, Engine.gpsimd)):
    """`(data op0 operand0) op1 operand1`. As `scalar_tensor_tensor`, `operand1` is a whole tile, and
    the result can be summed into the Vector engine's accumulators.

    The arithmetic is in float32, or with `is_tensor_scalar_addr` in 32-bit integers.
    """

    dst: Access = writes()
    data: Access = reads()
    op0: ALUOpcode
    operand0: Value = reads(Layout.VECTOR)
    reverse0: bool = False
    op1: ALUOpcode | None = None
    operand1: Value | None = reads(Layout.VECTOR, default=None)
    reverse1: bool = False
    engine: Engine = Engine.unknown
    reduce_cmd: ReduceCmd = ReduceCmd.idle
    reduce_res: Access | None = writes(Layout.VECTOR)
    is_scalar_tensor_tensor: bool = False
    is_tensor_scalar_addr: bool = False

    def layout(self, operand: Operand) -> Layout:
        return Layout.TILE if self.is_scalar_tensor_tensor and operand.name == "operand1" else operand.layout

    def check(self, target: Target) -> None:
        if (self.op1 is None) != (self.operand1 is None):
            raise self.refuse("invalid-argument", "only one of op1 and operand1 is given", "pass both or neither")
        check_bitvec(self, self.op0, self.op1)
        sums = [ReduceCmd.reset_reduce, ReduceCmd.reduce] * self.is_scalar_tensor_tensor
        self.require_op("reduce_cmd", [ReduceCmd.idle, *sums])


class TensorScalarCacheReduce(Instruction, mnemonic="tensor_scalar_reduce", engines=(Engine.vector,)):
    """`data op0 operand0`, also reduced along the free axes in the Vector engine's accumulators."""

    dst: Access = writes()
    data: Access = reads()
    op0: ALUOpcode
    operand0: Value = reads(Layout.VECTOR)
    reduce_op: ALUOpcode
    reduce_res: Access | None = writes(Layout.VECTOR)
    reverse0: bool = False
    reduce_cmd: ReduceCmd = ReduceCmd.reset_reduce
    reduce_init: Value | None = reads(Layout.VECTOR, default=None)
    reduce_res_negate: bool = False

    def check(self, target: Target) -> None:
        self.require_op("op0", ARITHMETIC_OPS)
        self.require_op("reduce_cmd", FOLDING_COMMANDS)
        if self.reduce_cmd is ReduceCmd.load_reduce and self.reduce_init is None:
            raise self.refuse("invalid-argument", "load_reduce has no value to load", "pass reduce_init")
        self.require_op("reduce_op", FOLDING_OPS)
