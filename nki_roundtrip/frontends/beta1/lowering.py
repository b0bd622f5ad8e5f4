"""Emits an instruction for a Beta 1 call: applies its mask, and makes a tile for its result."""

from __future__ import annotations

import math
from typing import Any

from nki_roundtrip.frontends.beta1 import operands, views
from nki_roundtrip.frontends.beta1.buffers import as_buffer
from nki_roundtrip.frontends.beta1.masks import mask_over
from nki_roundtrip.frontends.beta1.origins import Origin, note_origin
from nki_roundtrip.frontends.beta1.shapes import broadcast_pair
from nki_roundtrip.frontends.beta1.tile import Tile
from nki_roundtrip.tracing.codegen import current
from nki_roundtrip.tracing.frames import assigned_name
from penguin_ir import Access, Instruction, KernelError, Memory, Shape, Tensor
from penguin_ir import instructions as ir
from penguin_ir.dtypes import as_dtype
from penguin_ir.enums import BITVEC_OPS, ALUOpcode
from penguin_ir.instructions import Layout, Value

_INSTRUCTION_HINTS = ("name", "max_free_vec_size")


def perform(instruction: Instruction, mask: Any = None, kwargs: dict[str, Any] | None = None) -> None:
    """Emits an instruction whose destination the kernel has given."""
    if kwargs:
        instruction.hints = operands.hints(instruction.mnemonic, kwargs, *_INSTRUCTION_HINTS)
    if mask is not None:
        instruction.mask &= mask_over(mask, instruction.domain)
    if instruction.mask.tile_axes():
        _give_operands_the_domain(instruction)
    current().emit(instruction)


def _give_operands_the_domain(instruction: Instruction) -> None:
    """Under a mask, it is not enough for operands to have equally many elements."""
    domain = instruction.domain
    for operand, access in instruction.tiles(instruction.operands):
        is_alike = (access.partitions, access.size) == (domain[0], math.prod(domain))
        if instruction.layout(operand) is Layout.TILE and is_alike:
            setattr(instruction, operand.name, access.reshape(domain))


def compute(
    instruction: Instruction,
    dtype: Any = None,
    mask: Any = None,
    kwargs: dict[str, Any] | None = None,
    *,
    shape: Shape | None = None,
    default_dtype: Any = None,
) -> Tile:
    """Emits an instruction that writes a new tile, and returns that."""
    kwargs = dict(kwargs or ())
    memory = as_buffer(kwargs.pop("buffer")).memory if "buffer" in kwargs else instruction.result_memory()
    name = assigned_name()
    chosen = dtype if dtype is not None else default_dtype
    tensor = Tensor(
        shape or instruction.result_shape(),
        instruction.result_dtype() if chosen is None else as_dtype(chosen),
        memory,
        name=name or _label(instruction),
    )
    instruction.dst = current().allocate(tensor)  # type: ignore[attr-defined]
    perform(instruction, mask, kwargs)
    note_origin(tensor, Origin(instruction, has_own_dtype=dtype is not None or name is not None))
    return Tile.of(tensor)


def _label(instruction: Instruction) -> str:
    """A name for a result that the kernel does not name."""
    op = getattr(instruction, "op", None) or getattr(instruction, "op0", None)
    if isinstance(instruction, ir.DMACopyOp | ir.DMATransposeCopy):
        return f"{instruction.src.tensor.name}_tile"
    return f"{op.name if op else instruction.mnemonic.removeprefix('nc_').removeprefix('tensor_')}_result"


def scratch(value: Tile, role: str) -> Tile:
    """Renames a step on the way to a result, so that the result keeps the user's name."""
    name = assigned_name()
    value.access.tensor.name = f"{name}_{role}" if name else role
    return value


def in_sbuf(access: Access, mask: Any = None) -> Access:
    """The operand itself, or a copy if it is in PSUM, as the compiler would insert."""
    if access.tensor.memory is not Memory.psum:
        return access
    copy = compute(ir.TensorCopyOp(src=access), mask=mask).access
    copy.tensor.name = f"{access.tensor.name}_sbuf"
    return copy


def common_shape(function: str, *values: Value) -> Shape:
    tiles = [value for value in values if isinstance(value, Access)]
    if not tiles:
        raise KernelError("not-a-tile", f"{function} is given only numbers", "use Python's own arithmetic on those")
    shape = tiles[0].shape
    for other in tiles[1:]:
        if (shapes := broadcast_pair(shape, other.shape)) is None:
            raise KernelError(
                "shape-mismatch",
                f"{function}: `{tiles[0].tensor.name}` of shape {tiles[0].shape} "
                f"and `{other.tensor.name}` of shape {other.shape} do not broadcast",
                "slice them to the same shape; an axis may differ only where it has one element",
            )
        shape = shapes[2]
    return shape


def spread(value: Value, shape: Shape) -> Any:
    """A tile repeated to fill a shape, or as it is if it is a number or does not fit."""
    return (views.broadcast(value, shape) or value) if isinstance(value, Access) else value


def binary_instruction(op: ALUOpcode, x: Value, y: Value) -> Instruction:
    """`x op y` with numpy's broadcasting, as the cheapest instruction that does it."""
    shape = common_shape(op.name, x, y)
    for data, other, reverse in ((x, y, False), (y, x, True)):
        if not isinstance(data, Access):
            continue
        is_column = isinstance(other, Access) and other.free_size == 1 < data.free_size and other.dtype.is_float
        if not isinstance(other, Access) or (is_column and op not in BITVEC_OPS):
            data = spread(data, shape)
            operand = operands.vector(Tile(other), "y", data) if isinstance(other, Access) else other
            return ir.TensorScalarPtrOp(data=data, op0=op, operand0=operand, reverse0=reverse)
    return ir.TensorTensorOp(data1=spread(x, shape), data2=spread(y, shape), op=op)
