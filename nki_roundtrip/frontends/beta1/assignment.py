"""`t[i] = value` and `t += value`.

Each emits the plain form, a copy or an addition, and offers to fuse it into the instruction that
made the value. The offer is taken only if the value turns out to have no other use.
"""

from __future__ import annotations

import dataclasses
from typing import Any

from nki_roundtrip.frontends.beta1 import operands, views
from nki_roundtrip.frontends.beta1.language.iterators import affine_range
from nki_roundtrip.frontends.beta1.lowering import binary_instruction, perform
from nki_roundtrip.frontends.beta1.origins import Origin, limit_travel, mask_of, origin_of
from nki_roundtrip.frontends.beta1.tile import Tile
from nki_roundtrip.tracing.codegen import current
from penguin_ir import Access, Instruction, KernelError, Memory, dtypes
from penguin_ir import instructions as ir
from penguin_ir.analysis.verify import check_operands
from penguin_ir.enums import ALUOpcode


def assign(target: Tile, value: Any) -> None:
    if isinstance(value, Tile) and value.access == target.access:
        return  # What Python does after `t[i] += x`, which has already written `t[i]`.
    if target.blocks and not operands.is_tile(value):
        for block in affine_range(target.shape[0]).named("block"):
            assign(target[block], value)
        return
    dst = _on_chip_destination(target)
    if not operands.is_tile(value):
        perform(ir.MemsetOp(dst=dst, value=operands.scalar(value, "the assigned value")))
        return
    origin = _adjacent_origin(value)
    src = operands.tile(value, "the assigned value")
    _refuse_run_time_indices(src)
    fitted = fit(src, dst)
    _perform_under_mask_of(value, ir.TensorCopyOp(dst=dst, src=fitted))
    if origin and fitted is src and _keeps_values(origin, src, dst):
        _offer(origin, src, dst)


def update(target: Tile, operator: str, value: Any) -> None:
    op, dst = ALUOpcode[operator], _on_chip_destination(target)
    origin = _adjacent_origin(value)
    other = operands.tile_or_scalar(value, "the right side")
    is_alike = isinstance(other, Access) and fit(other, dst) is other
    # With a mask, the value's axes must stay the ones that the mask speaks of.
    held = dst.reshape(other.shape) if isinstance(other, Access) and is_alike else dst
    instruction = binary_instruction(op, held, other)
    instruction.dst = held  # type: ignore[attr-defined]
    _perform_under_mask_of(value, instruction)
    is_product = origin and isinstance(origin.instruction, ir.MatMulOp)
    if origin and is_product and is_alike and op is ALUOpcode.add and dst.tensor.memory is Memory.psum:
        _offer(origin, value.access, dst, accumulate=True)


def _perform_under_mask_of(value: Any, instruction: Instruction) -> None:
    mask = mask_of(value)
    perform(instruction, mask)
    if mask is not None:
        limit_travel(value, mask)


def fit(src: Access, dst: Access) -> Access:
    """The source as it is if it has as many elements in each partition, or else broadcast."""
    if (src.partitions, src.size) == (dst.partitions, dst.size):
        return src
    if spread := views.broadcast(src, dst.shape):
        return spread
    raise KernelError(
        "store-dst-shape-smaller-than-other-shape" if src.size > dst.size else "shape-mismatch",
        f"`{src.tensor.name}` of shape {src.shape} cannot be written to `{dst.tensor.name}` of shape {dst.shape}",
        f"index `{dst.tensor.name}` so that the shapes agree",
    )


def _on_chip_destination(target: Tile) -> Access:
    dst = operands.destination(target, "the assigned tensor")
    if not dst.tensor.memory.on_chip:
        name = dst.tensor.name
        raise KernelError(
            "unsupported-memory",
            f"`{name}` is in HBM, which assignment cannot write",
            f"use nl.store({name}[...], value)",
        )
    _refuse_run_time_indices(dst)
    return dst


def _refuse_run_time_indices(access: Access) -> None:
    if access.indirect and access.tensor.memory.on_chip:
        raise KernelError(
            "copy-dynamic-indirect-indices-not-natively-supported",
            f"assignment cannot go through the run-time index `{access.indirect[0][1].tensor.name}` "
            f"of `{access.tensor.name}`",
            "use nisa.tensor_copy_dynamic_src or nisa.tensor_copy_dynamic_dst",
        )


def _adjacent_origin(value: Any) -> Origin | None:
    origin = origin_of(value)
    return origin if origin and current().last_statement is origin.instruction else None


def _keeps_values(origin: Origin, src: Access, dst: Access) -> bool:
    """Whether writing `dst` directly honours a type that the kernel asked for, or could observe."""
    is_wide = src.dtype is dtypes.float32 and dst.dtype.is_float
    return not origin.has_own_dtype or src.dtype is dst.dtype or is_wide


def _offer(origin: Origin, src: Access, dst: Access, **changes: Any) -> None:
    producer, codegen = origin.instruction, current()
    speaks_of_axes = producer.mask.tile_axes() or isinstance(producer, ir.IndexValueInst)
    fused = dataclasses.replace(producer, dst=dst.reshape(src.shape) if speaks_of_axes else dst, **changes)  # type: ignore[call-arg]
    try:
        check_operands(fused, codegen.function.target)
    except KernelError:
        return  # The instruction cannot write there, as a matmul cannot write SBUF.
    codegen.offer_fusion(src.tensor, producer, fused)
