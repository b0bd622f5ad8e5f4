"""Which instruction made a value, and the mask that travels from there into an assignment."""

from __future__ import annotations

import dataclasses
import functools
import weakref
from typing import Any, NamedTuple

from nki_roundtrip.frontends.beta1.control.later_writes import loops_since, watch
from nki_roundtrip.frontends.beta1.indices import TileMask
from nki_roundtrip.frontends.beta1.tile import Tile
from nki_roundtrip.tracing.codegen import NeuronCodegen, current
from nki_roundtrip.tracing.salvage import tolerate
from penguin_ir import DoWhile, Instruction, KernelError, Loop, Tensor
from penguin_ir.affine import ALWAYS, Expr, Predicate
from penguin_ir.affine.predicate import Constraint


class Origin(NamedTuple):
    """The instruction that made a tile, and whether the kernel relies on the tile's type."""

    instruction: Instruction
    has_own_dtype: bool


_origins: weakref.WeakKeyDictionary[NeuronCodegen, dict[Tensor, Origin]] = weakref.WeakKeyDictionary()


def note_origin(tensor: Tensor, origin: Origin) -> None:
    _origins.setdefault(current(), {})[tensor] = origin


def origin_of(value: Any) -> Origin | None:
    """Where a value came from, if it is all of a result that nothing has written to since."""
    origin = _first_origin(value)
    return origin if origin and current().last_write(value.access.tensor) is origin.instruction else None


def _first_origin(value: Any) -> Origin | None:
    is_whole = isinstance(value, Tile) and value.access.is_whole
    return _origins.get(current(), {}).get(value.access.tensor) if is_whole else None


def mask_of(value: Any) -> TileMask | None:
    """The mask under which a value was computed. It travels with the value into an assignment."""
    origin = _first_origin(value)
    if origin is None or (made := origin.instruction).mask == ALWAYS:
        return None
    mask = made.mask_of(made.outputs[0], value.access)
    is_kept = all(write is made or _stays_within(write, value, mask) for write in current().writes[value.access.tensor])
    return TileMask(mask, value.shape) if is_kept else None


def limit_travel(value: Tile, mask: TileMask) -> None:
    """The latest instruction has the value's mask. If a loop overwrites the value, only its first iteration should."""
    codegen, tensor = current(), value.access.tensor
    reader = codegen.last_statement
    assert isinstance(reader, Instruction)

    def widen(later: Predicate | KernelError, writes: list[Instruction]) -> None:
        if all(_stays_within(write, value, mask.predicate) for write in writes):
            return
        if isinstance(later, KernelError):
            later.source = reader.source
            tolerate(later)
        else:
            reader.mask |= later

    for loop in loops_since(codegen.open[: codegen.depth_of[tensor]]):
        watch(tensor, loop, functools.partial(widen, _later_iterations(loop, reader, tensor)))


def _later_iterations(loop: Loop | DoWhile, reader: Instruction, value: Tensor) -> Predicate | KernelError:
    """Or else why the reader cannot run in them unmasked, which the verifier can tell only while it stands here."""
    if isinstance(loop, DoWhile):
        problem = f"`{value.name}` is computed under a mask, which would hold only until this `while` overwrites it"
        return KernelError("unsupported-feature", problem, f"make `{value.name}` with nl.zeros, and assign to it")
    axis = loop.axis
    later = Predicate.of((Expr.of(axis.var) - axis.start) * (1 if axis.step > 0 else -1) - 1)
    try:
        current().verifier.check_instruction(dataclasses.replace(reader, mask=reader.mask | later))
    except KernelError as error:
        return error.with_traceback(None)
    return later


def _stays_within(write: Instruction, value: Tile, mask: Predicate) -> bool:
    """Whether an instruction surely writes no element of the value that the mask leaves out."""
    return all(
        access == value.access and _implies(write.mask_of(operand, access), mask)
        for operand, access in write.tiles(write.outputs)
        if access.tensor is value.access.tensor
    )


def _implies(narrow: Predicate, wide: Predicate) -> bool:
    def follows(wanted: Constraint, given: Constraint) -> bool:
        return wanted == given or (not wanted.is_equality and (wanted.expr - given.expr).bounds()[0] >= 0)

    return all(
        any(all(any(follows(wanted, given) for given in clause) for wanted in other) for other in wide.clauses)
        for clause in narrow.clauses
    )
