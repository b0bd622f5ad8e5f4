"""From today's NKI to Beta 1, which needs nothing lowered: it has an instruction, or the kernel is refused."""

from __future__ import annotations

import dataclasses
import math
from enum import Enum

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access, row_major_strides, unravelled
from penguin_ir.affine import Predicate
from penguin_ir.analysis.uses import Uses
from penguin_ir.dtypes import DType
from penguin_ir.enums import NKI_ONLY_OPS, Dialect, Engine, Memory
from penguin_ir.function import Alloc, Block, DeviceLoop, Function, If, walk
from penguin_ir.instructions import Instruction
from penguin_ir.passes.port.blocks import replace_tensors
from penguin_ir.passes.port.building import Place, cannot_port, changed, expand, scratch
from penguin_ir.passes.port.indirection import may_come_back
from penguin_ir.passes.port.structure import simplify
from penguin_ir.passes.rewrite import map_accesses
from penguin_ir.tensor import Tensor

_FIX = "keep the kernel in the nki dialect, or do without it"


def draft_for_beta1(function: Function) -> Function:
    function = simplify(function)
    uses = Uses(function.body)
    for tensor in (tensor for tensor in (*function.parameters, *uses.allocations) if _is_new(tensor.dtype)):
        user = next((use.statement for use in uses.of[tensor]), Alloc(tensor))
        raise cannot_port(user, f"Beta 1 has no {tensor.dtype}, the type of `{tensor.name}`", _FIX)
    for statement in walk(function.body):
        if isinstance(statement, DeviceLoop):
            raise cannot_port(statement, "Beta 1 has no loops on registers", _FIX)
        if isinstance(statement, ir.MatMulOp) and statement.accumulate is None:
            writers = (use.statement for use in uses.of[statement.dst.tensor] if use.is_write)
            if not all(
                isinstance(op, ir.MatMulOp) or (isinstance(op, ir.MemsetOp) and op.value == 0) for op in writers
            ):
                problem = f"Beta 1 would add to what other instructions put in `{statement.dst.tensor.name}`"
                raise cannot_port(statement, problem, "pass accumulate=True or False")
    function = dataclasses.replace(function, body=expand(function.body, [_as_in_beta1], Place(function.target)))
    tensors = {tensor: tensor for tensor in function.parameters} | {
        tensor: dataclasses.replace(tensor, label="", placement=None, par_dim=tensor.par_dim * tensor.memory.on_chip)
        for tensor in uses.allocations
    }
    grid = function.grid if function.grid[0].size > 1 else ()
    function = replace_tensors(function, tensors, _by_dimension)
    body = map_accesses(
        function.body, lambda access: access if access.shape[1:] else access.broadcast((access.size, 1))
    )
    return dataclasses.replace(function, dialect=Dialect.beta1, grid=grid, body=body, directives=())


def _as_in_beta1(op: Instruction, place: Place) -> Block | None:
    if isinstance(op, ir.CoreBarrierOp):
        return [ir.SyncProgramOp()] if len(set(op.cores)) > 1 else []
    if isinstance(op, ir.SyncProgramOp):
        return None
    if Dialect.beta1 not in op.dialects:
        raise cannot_port(op, "Beta 1 has no such instruction", _FIX)
    for name in op.defaults:
        if isinstance(value := getattr(op, name), Enum) and value in NKI_ONLY_OPS:
            raise cannot_port(op, f"Beta 1 has no `{value.name}` as {name}", _FIX)
    if any(access.tensor.memory is Memory.register for access in op.accesses()):
        raise cannot_port(op, "Beta 1 has no registers", _FIX)
    for access in op.accesses():
        if _is_new(access.dtype):
            raise cannot_port(op, f"Beta 1 has no {access.dtype}", _FIX)
        if access.indirect and access.dims[-1] % access.indirect_stride:
            problem = f"Beta 1 indexes by dimension, and none of `{access.tensor.name}` has this offset's stride"
            raise cannot_port(op, problem, _FIX)
        if access.indirect and op.skips:
            _require_same_skips(op, _by_dimension(access, access.tensor))
    if isinstance(op, ir.TensorScalarPtrOp) and op.is_tensor_scalar_addr:
        raise cannot_port(op, "Beta 1 would compute these integers in float32", "pass engine=nisa.engine.vector")
    if isinstance(op, ir.MatMulOp) and isinstance(op.accumulate, Predicate):
        return [If(op.accumulate, [changed(op, accumulate=True)], [changed(op, accumulate=False)])]
    if isinstance(op, ir.MatMulOp) and op.accumulate is None:
        return [changed(op, accumulate=True)]
    if isinstance(op, ir.TensorScalarCacheReduce) and op.reduce_res is None:
        alloc, unused = scratch(op.dst, "reduced", dtypes.float32, (op.dst.partitions, 1))
        return [alloc, changed(op, reduce_res=unused)]
    if isinstance(op, ir.DMACopyOp) and op.engine is not Engine.unknown:
        return [changed(op, engine=Engine.unknown)]
    if isinstance(op, ir.DMACopyOp | ir.DMATransposeCopy) and op.priority is not None:
        return [changed(op, priority=None)]
    return None


def _require_same_skips(op: Instruction, access: Access) -> None:
    tensor = access.tensor
    if any(math.prod(access.dims[tensor.par_dim : dim]) > 1 for dim, _ in access.indirect):
        problem = f"Beta 1 would skip an index that only leaves an inner axis of `{tensor.name}`"
        raise cannot_port(op, problem, "index the first axis at run time, or do without oob_mode.skip")
    if may_come_back(access):
        problem = f"Beta 1 would not skip a negative index that the offset into `{tensor.name}` brings back"
        raise cannot_port(op, problem, "use uint32 indices")


def _is_new(dtype: DType) -> bool:
    return dtype.lane is not None or dtype is dtypes.float8_e8m0fnu


def _by_dimension(access: Access, tensor: Tensor) -> Access:
    """A flat access with one index for each dimension, one of which has the stride of any run-time index."""
    listed, count = access.tensor.par_dim, access.dims[-1]
    dims = access.tensor.shape[listed:]
    if math.prod(dims) != count:
        outer = dims[:-1] if count % math.prod(dims[:-1]) == 0 else dims[: tensor.memory.on_chip]
        dims = (*outer, count // math.prod(outer))
    stride = access.indirect_stride
    if stride and stride not in row_major_strides(dims):
        outer = dims[: tensor.memory.on_chip]
        dims = (*outer, count // math.prod(outer) // stride, stride)
    indirect = tuple((listed + row_major_strides(dims).index(stride), indices) for _, indices in access.indirect)
    index = (*access.index[:listed], *unravelled(access.index[-1], dims))
    return Access(tensor, access.dtype, (*access.dims[:listed], *dims), index, access.shape, indirect)
