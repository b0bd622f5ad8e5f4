"""Rules on one instruction that the tracer lets pass, because a simulation does not need them.

Beta 1's compiler adds copies and casts where an operand needs them, so most of these bind only the `nki` dialect.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.dtypes import DType
from penguin_ir.enums import (
    BITVEC_OPS,
    ActivationFunctionType,
    ALUOpcode,
    DgeMode,
    Dialect,
    DmaEngine,
    Engine,
    Memory,
    PerfMode,
)
from penguin_ir.instructions import Instruction
from penguin_ir.lint.findings import Finding, finding
from penguin_ir.lint.history import Unrolled
from penguin_ir.targets import PARTITIONS, TRN1, TRN2, TRN3, Target

_WIDE = (dtypes.float32, dtypes.tfloat32)
_FLOAT8 = (dtypes.float8_e4m3, dtypes.float8_e5m2, dtypes.float8_e4m3fn)
_FLOATS = (*_WIDE, dtypes.bfloat16, dtypes.float16, *_FLOAT8)
_GPSIMD_DMA_ELEMENTS = 256


class Fault(NamedTuple):
    problem: str
    fix: str
    is_certain: bool = True


Rule = Callable[[Instruction, Target], Iterator[Fault]]


def check(kernel: Unrolled) -> Iterator[Finding]:
    function = kernel.function
    rules = _RULES if function.dialect is Dialect.nki else _BETA1_RULES
    for site in kernel.timeline.sites:
        if isinstance(op := site.statement, Instruction) and kernel.times(site).size:
            for code, rule in rules:
                for problem, fix, is_certain in rule(op, function.target):
                    yield finding(is_certain, code, op, f"{op.mnemonic}: {problem}", fix, fix)


def _named(op: Instruction, name: str) -> str:
    return f"{name} `{getattr(op, name).tensor.name}`"


def _in_psum(op: Instruction, *names: str) -> list[str]:
    tiles = ((name, getattr(op, name)) for name in names)
    return [_named(op, name) for name, t in tiles if isinstance(t, Access) and t.tensor.memory is Memory.psum]


def _operators(op: Instruction) -> list[ALUOpcode]:
    return [value for name in ("op", "op0", "op1") if isinstance(value := getattr(op, name, None), ALUOpcode)]


def _gathers(op: ir.DMATransposeCopy) -> bool:
    return any(indices.used_axes() for _, indices in op.src.indirect)


def _newer_features(op: Instruction, target: Target) -> Iterator[Fault]:
    needs = {
        "the instruction": TRN2 if isinstance(op, ir.RangeSelect) else TRN1,
        "an exchange between cores": TRN2 if isinstance(op, ir.SendRecvOp | ir.SendRecvComputeOp) else TRN1,
        "a barrier between cores": TRN2 if isinstance(op, ir.CoreBarrierOp) and len(set(op.cores)) > 1 else TRN1,
        "perf_mode=double_row": TRN2 if getattr(op, "perf_mode", None) is PerfMode.double_row else TRN1,
        "dge_mode=hwdge": TRN2 if getattr(op, "dge_mode", None) is DgeMode.hwdge else TRN1,
        "priority": TRN3 if getattr(op, "priority", None) is not None else TRN1,
    }
    for what, oldest in needs.items():
        if target.generation < oldest.generation:
            problem = f"{what} needs {oldest.name} or later, and the target is {target.name}"
            yield Fault(problem, f"do without {what}, or pass --target {oldest.name} if that is the chip")


def _newer_operands(op: Instruction, target: Target) -> Iterator[Fault]:
    for operator in _operators(op) if target is not TRN3 else ():
        if operator in (ALUOpcode.abs_max, ALUOpcode.abs_min):
            yield Fault(f"nl.{operator.name} needs trn3", "compare the results of nl.abs instead", False)
    if target is TRN1 and isinstance(op, ir.ActivationOp) and op.bias is not None:
        if not isinstance(op.bias, Access) and op.bias != 0:
            yield Fault(f"trn1 takes no number as bias, and it is {op.bias}", "pass a tile of shape (partitions, 1)")
        elif op.op is ActivationFunctionType.reciprocal:
            yield Fault("on trn1, nl.reciprocal takes no bias", "add the bias with nisa.tensor_scalar first")
    if target is not TRN3 and isinstance(op, ir.MatMulOp) and not op.is_transpose:
        for name in ("stationary", "moving"):
            if getattr(op, name).dtype is dtypes.float8_e4m3fn:
                yield Fault(f"{_named(op, name)} is float8_e4m3fn, which needs trn3", "use float8_e4m3", False)


def _gpsimd_in_psum(op: Instruction, target: Target) -> Iterator[Fault]:
    if getattr(op, "engine", None) is Engine.gpsimd and Engine.dma not in op.engines:
        yield from _out_of_gpsimds_reach(op, "use another engine, or SBUF")


def _out_of_gpsimds_reach(op: Instruction, fix: str) -> Iterator[Fault]:
    for name in _in_psum(op, *(operand.name for operand in op.operands))[:1]:
        yield Fault(f"{name} is in PSUM, which the GpSimd engine cannot reach", fix)


def _memories(op: Instruction, target: Target) -> Iterator[Fault]:
    copy_first = "copy it to SBUF first, with nisa.tensor_copy"
    is_power = isinstance(op, ir.TensorTensorOp) and op.op is ALUOpcode.power
    if (op.engines == (Engine.gpsimd,) or is_power) and not isinstance(op, ir.DevicePrintOp):
        yield from _out_of_gpsimds_reach(op, "use a tile in SBUF")
    if isinstance(op, ir.DMACopyOp):
        yield from (Fault(f"{name} is in PSUM, which DMA cannot read", copy_first) for name in _in_psum(op, "src"))
    if isinstance(op, ir.TransposeOp) and op.needs_tensor_engine:
        for name in _in_psum(op, "data"):
            yield Fault(f"{name} is in PSUM, which the Tensor engine cannot read", copy_first)
    pairs: dict[type[Instruction], tuple[str, ...]] = {
        ir.TensorTensorOp: ("data1", "data2"),
        ir.TensorTensorScanOp: ("data0", "data1"),
        ir.TensorCopyPredicated: ("src", "predicate"),
        ir.SelectReduce: ("on_true", "predicate"),
        ir.TensorScalarPtrOp: ("data", "operand1") * getattr(op, "is_scalar_tensor_tensor", False),
    }
    if len(both := _in_psum(op, *pairs.get(type(op), ()))) == 2:
        yield Fault(f"{both[0]} and {both[1]} are both in PSUM", "copy one to SBUF first, with nisa.tensor_copy")


def _require(op: Instruction, name: str, allowed: Collection[DType], is_certain: bool = True) -> Iterator[Fault]:
    value = getattr(op, name)
    if isinstance(value, Access) and value.dtype not in allowed:
        choices = " or ".join(dtype.name for dtype in allowed)
        yield Fault(f"{_named(op, name)} is {value.dtype}", f"make {name} {choices}", is_certain)


def _matmul_dtypes(op: Instruction, target: Target) -> Iterator[Fault]:
    if not isinstance(op, ir.MatMulOp) or op.is_transpose:
        return
    for name in ("stationary", "moving"):
        yield from _require(op, name, _FLOAT8 if op.perf_mode is PerfMode.double_row else _FLOATS)
    yield from _require(op, "dst", [dtypes.float32, dtypes.bfloat16][: 1 + (target is TRN3)])
    left, right = op.stationary.dtype, op.moving.dtype
    is_uneven = left.is_float and right.is_float and (left in _WIDE) != (right in _WIDE)
    if is_uneven or {left, right} == {dtypes.float8_e4m3, dtypes.float8_e4m3fn}:
        problem = f"{_named(op, 'stationary')} is {left} and {_named(op, 'moving')} is {right}, which do not mix"
        yield Fault(problem, "cast one to the other's type")


def _dtypes(op: Instruction, target: Target) -> Iterator[Fault]:
    float32 = [dtypes.float32]
    match op:
        case ir.TensorScalarPtrOp(is_scalar_tensor_tensor=False, is_tensor_scalar_addr=False):
            for name in ("operand0", "operand1") * (op.op0 not in BITVEC_OPS):
                yield from _require(op, name, float32, is_certain=op.data.dtype.is_float)
        case ir.TransposeOp() if target is not TRN1 or not op.needs_tensor_engine:  # trn1's is a matmul into float32.
            yield from _require(op, "dst", [op.data.dtype])
        case ir.DMATransposeCopy():
            yield from _require(op, "dst", [op.src.dtype])
            if (_gathers(op) or op.dge_mode is DgeMode.hwdge) and op.src.dtype.itemsize != 2:
                kind = "a gather" if _gathers(op) else "dge_mode=hwdge"
                yield Fault(f"{kind} needs a type of 2 bytes, and src is {op.src.dtype}", "use bfloat16 or float16")
        case ir.DMACopyOp(dge_mode=DgeMode.hwdge):
            yield from _require(op, "dst", [op.src.dtype])
        case ir.PoolGather():
            yield from _require(op, "dst", [op.data.dtype])
        case ir.DropoutMaskInst():
            yield from _require(op, "dst", [op.data.dtype])
            yield from _require(op, "prob", _FLOATS if op.data.dtype.is_float else float32)
        case ir.TensorCopyPredicated():
            yield from _require(op, "src", [op.dst.dtype])
            yield from _require(op, "predicate", [dtypes.uint8, dtypes.uint16, dtypes.uint32, dtypes.bool_], False)
        case ir.SelectReduce():
            narrow = [dtypes.int8, dtypes.uint8, dtypes.int16, dtypes.uint16, dtypes.bool_]
            yield from _require(op, "predicate", narrow, False)
            yield from _require(op, "on_true", [*(d for d in _FLOATS if d is not dtypes.tfloat32), *narrow])
            yield from _require(op, "reduce_res", _FLOATS)
        case ir.RangeSelect():
            yield from _require(op, "on_true_tile", _FLOATS)
            for name in ("bound0", "bound1"):
                yield from _require(op, name, float32)
        case ir.ExponentialOp():
            yield from _require(op, "max_value", float32)


def _engines(op: Instruction, target: Target) -> Iterator[Fault]:
    engine, steps = getattr(op, "engine", None), " then ".join(operator.name for operator in _operators(op))
    leave_out = "leave out engine=, so that the compiler chooses"
    if isinstance(op, ir.TensorScalarPtrOp | ir.TensorTensorOp) and _operators(op)[0] in BITVEC_OPS:
        if engine in (Engine.scalar, Engine.gpsimd):
            yield Fault(f"only the Vector engine does {steps}", leave_out, isinstance(op, ir.TensorScalarPtrOp))
    elif isinstance(op, ir.TensorScalarPtrOp):
        if engine is Engine.gpsimd and op.op0 is not ALUOpcode.rsqrt:
            yield Fault(f"the GpSimd engine is documented only for rsqrt, not for {steps}", leave_out, False)
        if engine is Engine.scalar and target is TRN2 and steps not in ("multiply then add", "multiply", "add"):
            yield Fault(f"trn2's Scalar engine can multiply and then add, but cannot {steps}", leave_out)
    elif isinstance(op, ir.DMACopyOp) and engine in (Engine.sync, Engine.scalar) and op.dge_mode is not DgeMode.hwdge:
        yield Fault("engine= is valid only with dge_mode=hwdge", "pass that mode, or leave out engine=", False)


def _scalar_copy(op: Instruction, target: Target) -> Iterator[Fault]:
    if isinstance(op, ir.TensorCopyOp) and op.engine is Engine.scalar and target is TRN1:
        yield Fault("trn1's Scalar engine has no tensor_copy", "use nisa.activation with op=nl.copy")


def _missing_operators(op: Instruction, target: Target) -> Iterator[Fault]:
    for operator in _operators(op) if not isinstance(op, ir.ScalarArithOp) else ():
        if operator is ALUOpcode.divide:
            yield Fault("no instruction divides", "multiply by the result of nisa.reciprocal", False)
        elif operator in (ALUOpcode.mod, ALUOpcode.fmod):
            yield Fault(f"nl.{operator.name} simulates but does not compile", "subtract a multiple of the divisor")
        elif operator in BITVEC_OPS and getattr(op, "is_scalar_tensor_tensor", False):
            yield Fault(f"nl.{operator.name} works on bits", "use nisa.tensor_scalar, then nisa.tensor_tensor")
    if isinstance(op, ir.ActivationOp):
        if op.op is ActivationFunctionType.prelu:
            yield Fault("nl.prelu has no slope here", "use nisa.activate2, on trn3", False)
        if op.reduce_op not in (None, ALUOpcode.add):
            # One of AWS's two pages says so only of trn1.
            yield Fault("reduce_op must be nl.add", "reduce the result with nisa.tensor_reduce", target is TRN1)


def _arguments(op: Instruction, target: Target) -> Iterator[Fault]:
    if isinstance(op, ir.DMAComputeOp) and any(scale != 1 for scale in op.scales or ()):
        yield Fault(f"scales is {list(op.scales or ())}, and each must be 1.0", "scale with nisa.tensor_scalar first")
    if isinstance(op, ir.RangeSelect) and not -3.41e38 < op.on_false_value < -3.4e38:
        problem = f"on_false_value is {op.on_false_value}, and the hardware gives only the least float32"
        yield Fault(problem, "leave it out", op.on_false_value > -3.4e38)
    if isinstance(op, ir.DMATransposeCopy) and _gathers(op) and op.dge_mode in (DgeMode.hwdge, DgeMode.none):
        yield Fault(f"a gather cannot have dge_mode={op.dge_mode.name}", "leave it out, or use swdge")
    if isinstance(op, ir.DMATransposeCopy) and not op.src.indirect and op.dge_mode is DgeMode.swdge:
        yield Fault("a direct transpose cannot have dge_mode=swdge", "leave it out", False)


def _array_tiling(op: Instruction, target: Target) -> Iterator[Fault]:
    if not isinstance(op, ir.MatMulOp | ir.MatMulMXOp) or not op.tile_size:
        return
    used = op.stationary.partitions, op.result_shape()[0]
    for what, size, position, needed in zip(("rows", "columns"), op.tile_size, op.tile_position, used, strict=False):
        if not isinstance(size, int):
            continue
        if size not in (32, 64, PARTITIONS):
            yield Fault(f"tile_size has {size} {what}", "use 32, 64 or 128")
        elif needed > size and not op.mask.tile_axes():
            yield Fault(f"{op.describe('stationary')} needs more than tile_size's {size} {what}", "raise tile_size")
        elif isinstance(position, int) and (position % size or position >= PARTITIONS):
            yield Fault(
                f"tile_position {position} is not the start of a tile of {size} {what}", "use a multiple below 128"
            )
    if target is TRN1 and op.tile_size == (32, 32):
        yield Fault("trn1 has no array tiles of 32 by 32", "use 64 rows or 64 columns")
    if getattr(op, "perf_mode", None) is PerfMode.double_row and op.tile_size[1] in (32, 64):
        yield Fault("double_row cannot be combined with column tiling", "give tile_size 128 columns")


def _sizes(op: Instruction, target: Target) -> Iterator[Fault]:
    split = "split the work into smaller tiles"
    if getattr(op, "dma_engine", None) is DmaEngine.gpsimd_dma and op.primary.free_size > _GPSIMD_DMA_ELEMENTS:
        yield Fault(f"gpsimd_dma moves {_GPSIMD_DMA_ELEMENTS} elements a partition, not {op.describe('src')}", split)
    if isinstance(op, ir.DMATransposeCopy) and _gathers(op) and op.src.partitions % 16:
        yield Fault(f"a gather needs a multiple of 16 rows, not {op.describe('src')}", "pad the indices")
    if isinstance(op, ir.DMATransposeCopy) and op.dge_mode is DgeMode.hwdge and not _gathers(op):
        rows, *between, _ = op.src.shape
        if rows not in (1, 2, 4, 8, 16) or rows * (between[-1] if between else 1) % 16:
            yield Fault(f"dge_mode=hwdge transposes 16 rows at a time, not {op.describe('src')}", "leave the mode out")


_BETA1_RULES: list[tuple[str, Rule]] = [
    ("unsupported-target", _newer_features),
    ("unsupported-memory", _gpsimd_in_psum),
    ("unsupported-engine", _engines),
    ("invalid-argument", _arguments),
    ("invalid-argument", _array_tiling),
    ("size-of-dimension-exceed-arch-limit", _sizes),
]
_RULES: list[tuple[str, Rule]] = [
    *_BETA1_RULES,
    ("unsupported-target", _newer_operands),
    ("unsupported-memory", _memories),
    ("operand-dtype", _matmul_dtypes),
    ("operand-dtype", _dtypes),
    ("unsupported-engine", _scalar_copy),
    ("unsupported-operator", _missing_operators),
]
