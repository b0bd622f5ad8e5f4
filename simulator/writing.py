"""How a result is written into a tensor."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from penguin_ir import Access, Axis, Instruction, dtypes
from penguin_ir.affine import Predicate
from penguin_ir.dtypes import Array
from penguin_ir.enums import BITVEC_OPS, LOGICAL_OPS, ALUOpcode
from simulator.addressing import Place, Scattered
from simulator.masks import Selection
from simulator.memory import Storage
from simulator.numerics import apply, as_bits, cast, f32, fold
from simulator.program import Program

# What last wrote an element of a tensor that is accumulated into. 0 is nothing yet.
_BY_OTHER, _BY_ACCUMULATION = 1, 2


class Destination:
    """Writes results through one access: cast, masked, and merged with what is there if need be."""

    def __init__(self, access: Access, storage: Storage, instruction: Instruction, batch: Sequence[Axis]) -> None:
        self.storage = storage
        self.tensor = access.tensor
        self.dtype = storage.dtype(access.tensor, access.dtype)
        self.address = address = storage.address(access, instruction.skips, batch)
        self.rank = len(batch)
        self.replaces = address.is_all and not storage.is_shared(access.tensor)
        # Batched loops whose iterations all write the same place, and so must be folded first.
        self.summed = tuple(axis for axis in range(address.held, self.rank) if not address.slopes[axis])
        self.combiner = instruction.combiner
        self.starts_afresh = instruction.starts_afresh
        self.accumulate = getattr(instruction, "accumulate", True)
        marks = storage.marks(access)
        self.marks = marks and storage.address(marks, instruction.skips, batch)
        self.mark = np.asarray(_BY_ACCUMULATION if instruction.starts_afresh else _BY_OTHER, np.uint8)
        self.all_marked = marks and np.broadcast_to(self.mark, (1,) * address.held + marks.tensor.shape)
        is_view = address.is_strided and not (address.doubtful or address.held or self.replaces or self.summed)
        is_plain = self.dtype is dtypes.float32 and len(access.shape) == 2 and not (self.combiner or self.marks)
        self.is_plain_view = is_view and is_plain and len(access.used_axes()) == sum(n > 1 for n in access.shape)

    def view(self, program: Program) -> Any:
        """Where `is_plain_view`, storing float32 values in this is all that writing them takes."""
        return self.address.locate(self.storage.owned(program, self.tensor), program)

    def write(
        self, program: Program, value: Array, part: Selection | None, where: Array | None, inputs: Sequence[Any] | None
    ) -> None:
        """The value may be a view of one of the `inputs`, or of anything at all if they are None."""
        shape = self.address.shape if part is None else tuple(map(len, part.box))
        if value.ndim and value.shape[self.rank :] != shape:  # Its free axes may be flattened.
            value = value.reshape(value.shape[: self.rank] + shape)
        combiner = self.combiner
        if combiner:
            for axis in self.summed:
                value = fold(combiner, value, axis) if value.shape[axis] > 1 else value
            if isinstance(self.accumulate, Predicate) and not self.accumulate.evaluate(program.values):
                combiner = None
        if not self.replaces or part is not None or where is not None:
            where = where if where is None or not where.ndim else where.reshape(shape)
            self._write_part(program, value, combiner, part, where)
            return
        if combiner:
            value = self._combined(program, combiner, value, self.address.read(program), None)
        self._replace(program, cast(value, self.dtype), inputs)
        if self.marks and self.all_marked is not None:
            program.buffers[self.marks.tensor] = self.all_marked

    def _replace(self, program: Program, value: Array, inputs: Sequence[Any] | None) -> None:
        held = self.address.held
        if inputs is None or (value.flags.writeable and _overlaps(value, inputs)):
            value = value.copy()
        if not value.ndim:
            value = np.broadcast_to(value, (1,) * held + self.tensor.shape)
        elif not self.address.is_buffer:
            value = value.reshape(value.shape[:held] + self.tensor.shape)
        value.setflags(write=False)
        program.buffers[self.tensor] = value

    def _write_part(
        self, program: Program, value: Array, combiner: ALUOpcode | None, part: Selection | None, where: Array | None
    ) -> None:
        leading = self._leading(program, value) if self.address.held else ()
        buffer = self.storage.owned(program, self.tensor, leading)
        place = self.address.locate(buffer, program, part, by_rows=where is None and not combiner)
        limit = part and part.active if isinstance(place, np.ndarray) else place.valid
        if limit is not None:
            where = limit if where is None else where & limit
        if combiner is ALUOpcode.add and isinstance(place, Scattered) and not self.starts_afresh:
            self._add_with_repeats(place, np.broadcast_to(value, place.positions.shape), where)
        else:
            if combiner:
                held = place if isinstance(place, np.ndarray) else place.read()
                value = self._combined(program, combiner, value, held, part)
            _store(place, cast(value, self.dtype), where)
        if self.marks:
            marks = self.storage.owned(program, self.marks.tensor, leading)
            _store(self.marks.locate(marks, program, part), self.mark, where)

    def _leading(self, program: Program, value: Array) -> tuple[int, ...]:
        """How many copies of the tensor each batched loop needs once this value is in it."""
        sizes = [value.shape] * bool(value.ndim) + ([program.buffers[self.marks.tensor].shape] if self.marks else [])
        return tuple(
            program.counts[axis] if self.address.slopes[axis] else max((shape[axis] for shape in sizes), default=1)
            for axis in range(self.address.held)
        )

    def _combined(self, program: Program, op: ALUOpcode, value: Array, held: Array, part: Selection | None) -> Array:
        if not self.marks or not self.starts_afresh:
            return apply(op, held, value)
        marks = self.marks.read(program, part)
        marks = marks[tuple(slice(None) if stride else slice(1) for stride in marks.strides)]
        is_written = marks == _BY_ACCUMULATION if self.accumulate is None else marks != 0
        if is_written.all():
            return apply(op, held, value)
        first = value if op in BITVEC_OPS else f32(value != 0 if op in LOGICAL_OPS else value)
        return np.where(is_written, apply(op, held, value), first) if is_written.any() else first

    def _add_with_repeats(self, place: Scattered, value: Array, where: Array | None) -> None:
        chosen = ... if where is None else np.broadcast_to(where, value.shape)
        distinct, slots = np.unique(place.positions[chosen], return_inverse=True)
        totals = place.flat[distinct].astype(np.float32)
        np.add.at(totals, slots.ravel(), value[chosen].astype(np.float32).ravel())
        place.flat[distinct] = cast(totals, self.dtype)


def _overlaps(value: Array, inputs: Sequence[Any]) -> bool:
    if value.base is None:
        return any(value is other for other in inputs)
    return any(type(other) is np.ndarray and np.may_share_memory(value, other) for other in inputs)


def _store(place: Place, value: Array, where: Array | None) -> None:
    if not isinstance(place, np.ndarray):
        place.write(value, where)
    elif value.ndim or where is not None:
        np.copyto(place, value, where=True if where is None else where)
    else:
        as_bits(place)[...] = as_bits(value)
