"""What only values can show: indices out of range, rounded integers, and activations beyond their tables."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from penguin_ir import Access, Dialect, Instruction
from penguin_ir import instructions as ir
from penguin_ir.analysis.bounds import describe_iteration
from penguin_ir.dtypes import Array
from penguin_ir.enums import BITVEC_OPS, COMPARISON_OPS, ActivationFunctionType, ALUOpcode, Engine
from penguin_ir.lint.findings import Finding, finding
from penguin_ir.targets import TRN1
from simulator.numerics import UFUNCS, apply, f32
from simulator.program import Program
from simulator.semantics import Partial

# From AWS's table of activation functions. `reciprocal` takes either sign.
_VALID_INPUTS = {
    ActivationFunctionType.log: (2.0**-64, 2.0**64, "2^-64 to 2^64"),
    ActivationFunctionType.sin: (-math.pi, math.pi, "-pi to pi"),
    ActivationFunctionType.arctan: (-math.pi / 2, math.pi / 2, "-pi/2 to pi/2"),
    ActivationFunctionType.sqrt: (2.0**-116, 2.0**118, "2^-116 to 2^118"),
    ActivationFunctionType.rsqrt: (2.0**-87, 2.0**97, "2^-87 to 2^97"),
    ActivationFunctionType.reciprocal: (2.0**-42, 2.0**42, "2^-42 to 2^42 in size"),
}
# A range reduction in float32 can overshoot by a little, where the polynomial is still good.
_MARGIN = 1e-3
_COPIES = (ir.DMACopyOp, ir.TensorCopyOp, ir.TensorCopyDynamicSrc, ir.TensorCopyDynamicDst)
_ARITHMETIC = (
    *(ir.TensorScalarCacheReduce, ir.TensorReduceOp, ir.PartitionReduceOp, ir.TensorTensorScanOp, ir.DMAComputeOp),
    *(ir.ActivationOp, ir.Activate2Op, ir.SundaMax8, ir.NeuronReduceMacro, ir.AllReduceOp, ir.AtomicRMWOp),
)
_EXACT_OPS = (ALUOpcode.add, ALUOpcode.subtract, ALUOpcode.multiply)


class Hazards:
    """Pass `inspect` to a simulation as `after_read`. Each instruction is reported once."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.findings: dict[Instruction, Finding] = {}

    def inspect(self, op: Instruction, program: Program, inputs: list[Any]) -> None:
        if op not in self.findings:
            values = {operand.name: value for operand, value in zip(op.inputs, inputs, strict=True)}
            for check in (self._activation, _gather, _integers):
                self.findings.update((op, found) for found in check(op, program, values))

    def _activation(self, op: Instruction, program: Program, values: dict[str, Any]) -> Iterator[Finding]:
        if not isinstance(op, ir.ActivationOp | ir.Activate2Op) or op.op not in _VALID_INPUTS:
            return
        if isinstance(op, ir.Activate2Op):
            x = apply(op.op1, apply(op.op0, values["data"], values["imm0"], op.reverse0), values["imm1"], op.reverse1)
        else:
            x = f32(values["data"]) * f32(values["scale"]) + f32(0 if values["bias"] is None else values["bias"])
        low, high, valid = _VALID_INPUTS[op.op]
        size = np.abs(x) if op.op is ActivationFunctionType.reciprocal else x
        is_outside = (size < low - abs(low) * _MARGIN) | (size > high * (1 + _MARGIN))
        if op.op is ActivationFunctionType.sqrt:
            is_outside &= x != 0
        # Only for sin does AWS say what the device gives. Beta 1's nl.sin may reduce the range first.
        is_sin = op.op is ActivationFunctionType.sin
        for value, where in _first(is_outside, x, program):
            yield finding(
                is_sin and self._dialect is Dialect.nki,
                "activation-range",
                op,
                f"{op.op.name} of `{op.data.tensor.name}` is given {value:g} {where}, and is valid only from {valid}",
                "bring the angle into that range first" if is_sin else "scale or clamp the input first",
            )


def _first(is_faulty: Array, values: Array, program: Program) -> Iterator[tuple[Any, str]]:
    """The first faulty value that the mask selects, and where it is."""
    if program.active is not None and program.active.size == is_faulty.size:
        is_faulty = is_faulty & program.active.reshape(is_faulty.shape)
    if is_faulty.any():
        at = int(is_faulty.argmax())
        where = ""
        if is_faulty.ndim > 1:
            row, column = divmod(at, is_faulty[0].size)
            if box := program.box:
                row, column = row + box[0].start, column + (box[1].start if len(box) == 2 else 0)
            where = f"at [{row}, {column}] of the tile"
        yield values.flat[at].item(), (where or "as a number") + describe_iteration(program.values)


def _gather(op: Instruction, program: Program, values: dict[str, Any]) -> Iterator[Finding]:
    """The other gathers stop the simulation themselves. This one gives 0, which a kernel may go on to discard."""
    if isinstance(op, ir.PoolGather):
        for index, where in _first(values["indices"] >= op.data.free_size, values["indices"], program):
            problem = (
                f"index {index}, read from `{op.indices.tensor.name}` {where}, is out of bounds for the "
                f"{op.data.free_size} elements in each partition of `{op.data.tensor.name}`"
            )
            yield finding(False, "tensor-access-out-of-bound", op, problem, "clamp the indices")


def _goes_through_float32(op: Instruction, program: Program) -> bool:
    if not BITVEC_OPS.isdisjoint(getattr(op, name, None) for name in ("op", "op0")):
        return False
    if isinstance(op, _COPIES):
        is_scalar_engine = op.engine is Engine.scalar and program.target is TRN1 and not isinstance(op, ir.DMACopyOp)
        return op.src.dtype is not op.dst.dtype or is_scalar_engine or op.combiner is not None
    if isinstance(op, ir.TensorTensorOp):
        return not op.is_integer_arithmetic
    return not op.is_tensor_scalar_addr if isinstance(op, ir.TensorScalarPtrOp) else isinstance(op, _ARITHMETIC)


def _integers(op: Instruction, program: Program, values: dict[str, Any]) -> Iterator[Finding]:
    """A cast to a float is meant to round. A result that is an integer, or a comparison, is meant to be exact."""
    dst = getattr(op, "dst", None)
    compares = not COMPARISON_OPS.isdisjoint(getattr(op, name, None) for name in ("op", "op0"))
    if dst is None or (dst.dtype.is_float and not compares) or not _goes_through_float32(op, program):
        return
    for what, exact in _integer_values(op, values):
        for value, where in _first(exact.astype(np.float32).astype(np.float64) != exact, exact, program):
            problem = f"{op.mnemonic} works in float32, so {what} {int(value)} becomes {int(np.float32(value))} {where}"
            fix = "keep integers below 2^24, or use tensor_tensor on 32-bit integer tiles in SBUF, which is exact"
            yield finding(False, "integer-rounded", op, problem, fix)
            return


def _integer_values(op: Instruction, values: dict[str, Any]) -> Iterator[tuple[str, Array]]:
    """The integer inputs, and then the result in exact arithmetic if all the inputs are integers."""
    exact = {}
    for name, value in values.items():
        field = getattr(op, name)
        for tile, item in zip(field, value, strict=True) if type(field) is tuple else [(field, value)]:
            array = np.asarray(item.value if isinstance(item, Partial) else item)
            if array.dtype.kind in "iu" or (isinstance(item, float) and item.is_integer() and abs(item) < 2**32):
                exact[name] = array.astype(np.float64)
                yield (f"`{tile.tensor.name}`'s value" if isinstance(tile, Access) else name), exact[name]
    if isinstance(op, ir.TensorTensorOp) and op.op in _EXACT_OPS and len(exact) == 2:
        yield "the result", UFUNCS[op.op](exact["data1"], exact["data2"])
    elif isinstance(op, ir.TensorReduceOp) and op.op is ALUOpcode.add and exact:
        if not op.mask.tile_axes():
            yield "the sum", exact["data"].reshape(op.data.partitions, op.dst.free_size, -1).sum(-1)
    elif isinstance(op, ir.TensorScalarPtrOp) and (result := exact.get("data")) is not None:
        for operator, name, is_reversed in ((op.op0, "operand0", op.reverse0), (op.op1, "operand1", op.reverse1)):
            if operator not in _EXACT_OPS or name not in exact:
                return
            result = UFUNCS[operator](*((exact[name], result) if is_reversed else (result, exact[name])))
            yield "the result", result
