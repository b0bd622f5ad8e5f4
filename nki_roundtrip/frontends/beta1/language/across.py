"""Reductions across the programs of a grid, and across the iterations of a loop."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.beta1 import operands
from nki_roundtrip.frontends.beta1.language.programming_model import grid_axes
from nki_roundtrip.frontends.beta1.lowering import compute, perform
from nki_roundtrip.frontends.beta1.origins import Origin, note_origin
from nki_roundtrip.frontends.beta1.scalars import as_affine
from nki_roundtrip.frontends.beta1.tile import Tile
from nki_roundtrip.tracing.codegen import current
from nki_roundtrip.tracing.frames import assigned_name, user_frame
from penguin_ir import Access, Loop, Memory, Tensor
from penguin_ir import instructions as ir
from penguin_ir.affine import Expr
from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.dtypes import as_dtype


def all_reduce(
    x: Tile,
    op: Any,
    program_axes: Any,
    *,
    dtype: Any = None,
    mask: Any = None,
    parallel_reduce: bool = True,
    asynchronous: bool = False,
    **kwargs: Any,
) -> Tile:
    instruction = ir.AllReduceOp(
        x=operands.tile(x, "x"),
        op=operands.alu_op(op, "op"),
        program_axes=grid_axes(program_axes),
        parallel_reduce=bool(parallel_reduce),
        asynchronous=bool(asynchronous),
    )
    return compute(instruction, dtype, mask, kwargs)


def loop_reduce(x: Tile, op: Any, loop_indices: Any, *, dtype: Any = None, mask: Any = None, **kwargs: Any) -> Tile:
    """Whatever the result is assigned to is the accumulator, so it must outlive the loops."""
    codegen, data = current(), operands.tile(x, "x")
    indices = tuple(map(_loop_index, loop_indices if isinstance(loop_indices, tuple | list) else [loop_indices]))
    instruction = ir.NeuronReduceMacro(x=data, op=operands.alu_op(op, "op"), loop_indices=indices)
    reduced = {var for index in indices for var in index.variables()}
    loops = [statement for statement in codegen.open if isinstance(statement, Loop)]
    outermost = next((loop for loop in loops if loop.axis.var in reduced), None)
    name, frame = assigned_name(), user_frame()
    held = frame.f_locals.get(name) if name and frame else None
    depth = codegen.open.index(outermost) if outermost else len(codegen.open)
    if type(held) is Tile and _can_accumulate(held, data, depth):
        instruction.dst = held.as_operand()
        perform(instruction, mask, kwargs)
        return held
    tensor = Tensor(data.shape, data.dtype if dtype is None else as_dtype(dtype), Memory.sbuf, name=name or "reduced")
    instruction.dst = codegen.allocate(tensor, before=outermost)
    perform(instruction, mask, kwargs)
    note_origin(tensor, Origin(instruction, has_own_dtype=False))
    others = [loop for loop in loops[loops.index(outermost) :] if loop.axis.var not in reduced] if outermost else []
    if others := [loop for loop in others if loop.axis.trip_count != 1]:
        inner = others[0].axis.var.name
        problem = f"`{tensor.name}` needs an accumulator for each value of `{inner}`"
        codegen.must_vanish[tensor] = instruction.refuse(
            "unsupported-feature", problem, f"assign the call directly to a tile indexed by `{inner}`"
        )
    return Tile.of(tensor)


def _can_accumulate(held: Tile, data: Access, depth: int) -> bool:
    tensor, codegen = held.access.tensor, current()
    is_outside = tensor in codegen.verifier.visible and codegen.depth_of.get(tensor, depth + 1) <= depth
    return is_outside and tensor is not data.tensor and tensor.memory.on_chip and held.size == data.size


def _loop_index(index: Any) -> Expr:
    expr = as_affine(index)
    if expr is None:
        raise KernelTypeError(
            "invalid-argument", f"loop_indices holds {index!r}", "pass the variables of the enclosing loops"
        )
    return expr
