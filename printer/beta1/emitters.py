"""The calls that an instruction's declaration alone does not give.

By default an instruction prints as `dst = nisa.<mnemonic>(...)`, with its other fields as keywords.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from penguin_ir import Access, Instruction, InternalError
from penguin_ir import instructions as ir
from penguin_ir.affine import ALWAYS, Predicate, tile_index
from penguin_ir.enums import (
    LANGUAGE_ONLY_OPS,
    ALUOpcode,
    DgeMode,
    Engine,
    Memory,
    OobMode,
    PerfMode,
    ReduceCmd,
)
from printer.literals import Call, list_of, tuple_of

if TYPE_CHECKING:
    from printer.beta1.codegen import Beta1Codegen

F = TypeVar("F", bound=Callable[..., Any])


class Emitted(NamedTuple):
    call: Call
    gives_value: bool = True  # Otherwise the call is a statement, and takes any destination itself.
    takes_dtype: bool = True
    states_dtype: bool = False  # The call has no default type, or another than the instruction's.
    mask: str | None = None  # For instructions whose mask is not written over their domain.


EMITTERS: dict[type[Instruction], Callable[[Beta1Codegen, Any], Emitted]] = {}


def emit(out: Beta1Codegen, op: Instruction) -> Emitted:
    emitter = EMITTERS.get(type(op))
    return emitter(out, op) if emitter else Emitted(_isa(out, op))


def _emitter(*classes: type[Instruction]) -> Callable[[F], F]:
    def register(function: F) -> F:
        EMITTERS.update(dict.fromkeys(classes, function))
        return function

    return register


def _isa(out: Beta1Codegen, op: Instruction, *positional: str, name: str = "", module: str = "nisa") -> Call:
    call = out.declared_call(f"{module}.{name or op.mnemonic}", op, "dst", *positional)
    call.positional.extend(out.value(getattr(op, field)) for field in positional)
    return call


def _numpy_name(op: ALUOpcode) -> str:
    """For the calls whose documentation asks for numpy's operators."""
    return f"np.{op.name}"


def _call(out: Beta1Codegen, function: str, *values: Any) -> Call:
    return Call(function, [out.value(value) for value in values], {})


@_emitter(
    ir.TensorCopyDynamicDst,
    ir.TensorCopyPredicated,
    ir.SelectReduce,
    ir.StreamShuffleInst,
    ir.TensorScalarCacheCumulative,
)
def _in_place(out: Beta1Codegen, op: Instruction) -> Emitted:
    call = out.declared_call(f"nisa.{op.mnemonic}", op)
    if isinstance(op, ir.StreamShuffleInst):
        call.keywords["shuffle_mask"] = out.value(list(op.shuffle_mask))
    return Emitted(call, gives_value=False)


@_emitter(ir.DMACopyOp)
def _dma_copy(out: Beta1Codegen, op: ir.DMACopyOp) -> Emitted:
    is_plain = (op.dst_rmw_op, op.oob_mode, op.dge_mode) == (None, OobMode.error, DgeMode.unknown)
    src, dst = op.src.tensor.memory, op.dst.tensor.memory
    if is_plain and not src.on_chip and dst.on_chip and not op.dst.indirect:
        return Emitted(_call(out, "nl.load", op.src))
    if is_plain and src is Memory.sbuf and not dst.on_chip:
        return Emitted(Call("nl.store", [out.value(op.dst)], {"value": out.value(op.src)}), gives_value=False)
    call = out.declared_call("nisa.dma_copy", op)
    if op.dst_rmw_op:
        call.keywords["dst_rmw_op"] = _numpy_name(op.dst_rmw_op)
    return Emitted(call, gives_value=False)


@_emitter(ir.AtomicRMWOp)
def _atomic_rmw(out: Beta1Codegen, op: ir.AtomicRMWOp) -> Emitted:
    keywords = {"value": out.value(op.value), "op": _numpy_name(op.op)}
    return Emitted(Call("nl.atomic_rmw", [out.value(op.dst)], keywords), gives_value=False)


@_emitter(ir.DMATransposeCopy)
def _dma_transpose(out: Beta1Codegen, op: ir.DMATransposeCopy) -> Emitted:
    is_plain = len(op.axes) == 2 and not op.src.indirect and op.dge_mode is DgeMode.unknown
    if is_plain and not op.src.tensor.memory.on_chip:
        return Emitted(_call(out, "nl.load_transpose2d", op.src))
    return Emitted(_isa(out, op, "src"))


@_emitter(ir.TensorCopyOp)
def _tensor_copy(out: Beta1Codegen, op: ir.TensorCopyOp) -> Emitted:
    return Emitted(_call(out, "nl.copy", op.src) if op.engine is Engine.unknown else _isa(out, op, "src"))


@_emitter(ir.BroadcastPartition)
def _broadcast(out: Beta1Codegen, op: ir.BroadcastPartition) -> Emitted:
    call = Call("nl.broadcast_to", [out.value(op.src.collapsed())], {"shape": tuple_of(op.src.shape)})
    return Emitted(call, takes_dtype=False)


@_emitter(ir.MemsetOp, ir.RandomFillOp)
def _fill(out: Beta1Codegen, op: ir.MemsetOp | ir.RandomFillOp) -> Emitted:
    call = _isa(out, op, module="nisa" if isinstance(op, ir.MemsetOp) else "nl")
    keywords = {"shape": tuple_of(op.dst.shape), **call.keywords, "dtype": out.dtype(op.dst.dtype)}
    return Emitted(call._replace(keywords=keywords))


@_emitter(ir.IndexValueInst)
def _iota(out: Beta1Codegen, op: ir.IndexValueInst) -> Emitted:
    expr = out.subscripts.index_tile(op.expr, op.dst.shape)
    return Emitted(Call("nisa.iota", [expr], {"dtype": out.dtype(op.dst.dtype)}))


@_emitter(ir.IndirectCopy)
def _local_gather(out: Beta1Codegen, op: ir.IndirectCopy) -> Emitted:
    return Emitted(_isa(out, op), takes_dtype=False)


@_emitter(ir.PoolGather)
def _gather_flattened(out: Beta1Codegen, op: ir.PoolGather) -> Emitted:
    return Emitted(_isa(out, op, module="nl"))


@_emitter(ir.ActivationOp)
def _activation(out: Beta1Codegen, op: ir.ActivationOp) -> Emitted:
    if op.op in LANGUAGE_ONLY_OPS:
        return Emitted(_call(out, out.opcode(op.op), op.data))
    if op.reduce_cmd is ReduceCmd.reset_reduce and op.reduce_res is not None and op.reduce_op is not None:
        return Emitted(out.declared_call("nisa.activation_reduce", op, "dst", "reduce_cmd"))
    return Emitted(_isa(out, op))


@_emitter(ir.TensorTensorOp)
def _tensor_tensor(out: Beta1Codegen, op: ir.TensorTensorOp) -> Emitted:
    if op.op in LANGUAGE_ONLY_OPS and op.engine is Engine.unknown and op.data1.shape == op.data2.shape:
        return Emitted(_call(out, out.opcode(op.op), op.data1, op.data2), states_dtype=True)
    return Emitted(_isa(out, op, "data1", "data2"))


@_emitter(ir.TensorScalarPtrOp)
def _tensor_scalar(out: Beta1Codegen, op: ir.TensorScalarPtrOp) -> Emitted:
    if op.is_scalar_tensor_tensor:
        return Emitted(out.declared_call("nisa.scalar_tensor_tensor", op, "dst", "is_scalar_tensor_tensor"))
    # With such an operand, `nl.divide` and its like would come back as a tensor_tensor.
    is_tile_pair = isinstance(op.operand0, Access) and (op.data.free_size == 1 or not op.operand0.dtype.is_float)
    if op.op0 in LANGUAGE_ONLY_OPS and op.op1 is None and op.engine is Engine.unknown and not is_tile_pair:
        operands = (op.operand0, op.data) if op.reverse0 else (op.data, op.operand0)
        return Emitted(_call(out, out.opcode(op.op0), *operands), states_dtype=True)
    return Emitted(_isa(out, op))


@_emitter(ir.TensorReduceOp, ir.PartitionReduceOp)
def _reduce(out: Beta1Codegen, op: ir.TensorReduceOp | ir.PartitionReduceOp) -> Emitted:
    call = _isa(out, op, "op")
    if isinstance(op, ir.TensorReduceOp):
        call.keywords["axis"] = list_of(op.axis)
    return Emitted(call)


@_emitter(ir.NeuronReduceMacro)
def _loop_reduce(out: Beta1Codegen, op: ir.NeuronReduceMacro) -> Emitted:
    call = _isa(out, op, "x", module="nl")
    call.keywords["op"] = _numpy_name(op.op)
    call.keywords["loop_indices"] = out.value(list(op.loop_indices))
    return Emitted(call)


@_emitter(ir.AllReduceOp)
def _all_reduce(out: Beta1Codegen, op: ir.AllReduceOp) -> Emitted:
    call = _isa(out, op, "x", module="nl")
    call.keywords["op"] = _numpy_name(op.op)
    call.keywords["program_axes"] = list_of(out.name_of[out.function.grid[axis].var] for axis in op.program_axes)
    return Emitted(call)


@_emitter(ir.TransposeOp)
def _transpose(out: Beta1Codegen, op: ir.TransposeOp) -> Emitted:
    return Emitted(_isa(out, op, "data"))


@_emitter(ir.MatMulOp)
def _matmul(out: Beta1Codegen, op: ir.MatMulOp) -> Emitted:
    call = out.declared_call("nisa.nc_matmul", op, "dst", "stationary", "moving", "accumulate", "perf_mode")
    if op.perf_mode is PerfMode.double_row:
        call.keywords["perf_mode"] = '"double_row_gen3"'
    masks = _split_matmul_mask(op)
    for name in ("stationary", "moving"):
        tile = getattr(op, name)
        operand_mask = f"[{out.subscripts.indices(masks[name], len(tile.shape))}]" if name in masks else ""
        call.positional.append(out.value(tile) + operand_mask)
    mask = out.subscripts.indices(masks["dst"], len(op.result_shape())) if "dst" in masks else ""
    return Emitted(call, takes_dtype=False, mask=mask)


def _split_matmul_mask(op: ir.MatMulOp) -> dict[str, Predicate]:
    """Shares the mask out between the operands, whose axes Beta 1 could not otherwise tell apart."""
    clauses = op.mask.clauses
    common = [c for c in (clauses[0] if clauses else ()) if all(c in clause for clause in clauses)]
    rest = Predicate(tuple(c for c in clause if c not in common) for clause in clauses)
    tiles = {operand.name: (op.axis_map(operand, tile), tile) for operand, tile in op.tiles(op.operands)}
    masks: dict[str, Predicate] = {}
    for part in [*(Predicate([(constraint,)]) for constraint in common), rest]:
        used = {axis.position for axis in part.tile_axes()}
        able = [name for name in ("stationary", "moving", "dst") if used <= set(tiles[name][0])]
        if not able:
            raise InternalError(f"no operand of nc_matmul can carry the mask {part}")
        name = able[0] if used else "dst"
        axis_map, tile = tiles[name]
        own = {at: tile_index(axis, tile.shape[axis]) for axis, at in enumerate(axis_map) if used and at is not None}
        if part != ALWAYS:
            masks[name] = masks.get(name, ALWAYS) & part.at(own)
    return masks


@_emitter(ir.TensorSelect)
def _where(out: Beta1Codegen, op: ir.TensorSelect) -> Emitted:
    return Emitted(_call(out, "nl.where", op.condition, op.x, op.y))


@_emitter(ir.AffSelTensorScalarOp)
def _affine_select(out: Beta1Codegen, op: ir.AffSelTensorScalarOp) -> Emitted:
    call = out.declared_call("nisa.affine_select", op, "dst", "pred")
    return Emitted(call._replace(keywords={"pred": out.subscripts.indices(op.pred, len(op.domain)), **call.keywords}))


@_emitter(ir.RandomSeedOp)
def _random_seed(out: Beta1Codegen, op: ir.RandomSeedOp) -> Emitted:
    return Emitted(_call(out, "nl.random_seed", op.seed), gives_value=False)


@_emitter(ir.DevicePrintOp)
def _device_print(out: Beta1Codegen, op: ir.DevicePrintOp) -> Emitted:
    return Emitted(_call(out, "nl.device_print", op.prefix, op.x), gives_value=False)


@_emitter(ir.SyncProgramOp)
def _sync_program(out: Beta1Codegen, op: ir.SyncProgramOp) -> Emitted:
    return Emitted(_call(out, "nl.iterators.sync_program", list(op.inactive_program_axes)), gives_value=False)


@_emitter(ir.CustomOp, ir.ExtendedInst)
def _custom(out: Beta1Codegen, op: Instruction) -> Emitted:
    call = out.declared_call(f"nisa.{op.mnemonic}", op)
    for operand in op.operands:
        call.keywords[operand.name] = out.value(list(getattr(op, operand.name)))
    return Emitted(call, gives_value=False)


def assignment_operator(op: Instruction) -> str:
    return "+=" if isinstance(op, ir.MatMulOp) and op.combiner is ALUOpcode.add else "="
