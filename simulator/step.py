"""One instruction, prepared once and then run at every iteration."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from penguin_ir import Access, Instruction, KernelError
from penguin_ir.affine import ALWAYS, Expr, Predicate
from penguin_ir.dtypes import Array
from penguin_ir.enums import OobMode
from penguin_ir.instructions import Layout, Operand
from simulator.addressing import Scattered
from simulator.masks import Mask, Selection, on_box, whole_box
from simulator.memory import Destination, Storage
from simulator.numerics import cast
from simulator.program import Program, Rendezvous
from simulator.semantics import MEANINGS, Masking, Partial

Reader = Callable[[Program, Selection | None], Any]


class Step:
    """Reads the operands, applies the instruction's meaning, and writes the results."""

    def __init__(self, instruction: Instruction, storage: Storage) -> None:
        self.instruction = instruction
        self.meaning = MEANINGS[type(instruction)]
        self.storage = storage
        self.skips = getattr(instruction, "oob_mode", None) is OobMode.skip
        self.mask = None if instruction.mask == ALWAYS else Mask(instruction.mask, instruction.domain)
        self.readers = [self._reader(operand, getattr(instruction, operand.name)) for operand in instruction.inputs]
        self.destinations = [
            (Destination(access, storage, instruction, self.skips), instruction.axis_map(operand, access))
            for operand, access in instruction.tiles(instruction.outputs)
        ]
        # Set when the result becomes its tensor's buffer, which then needs no allocation.
        self.defines = False

    def can_define(self) -> bool:
        """Whether the instruction always writes all of one tensor without looking at it."""
        if self.mask or self.skips or self.meaning.is_partial or not self.destinations:
            return False
        first = self.destinations[0][0]
        uses = [access for access in self.instruction.accesses() if access.tensor is first.tensor]
        return len(uses) == 1 and uses[0].is_all_in_order and not first.combiner and not first.flags

    def run(self, program: Program) -> None:
        part = None
        if self.mask:
            part = self.mask.select(program.values)
            if part is None:
                return
            part = self._narrowed(program, part)
        self._write(program, part, self._compute(program, part))

    def run_with_others(self, program: Program) -> Generator[Rendezvous, Any, None]:
        """As `run`, for an instruction that waits for other programs."""
        part = self.mask.select(program.values) if self.mask else None
        if part or not self.mask:
            part = self._narrowed(program, part) if part else None
            self._write(program, part, (yield from self._compute(program, part)))

    def _narrowed(self, program: Program, part: Selection) -> Selection | None:
        assert self.mask is not None
        if part is self.mask.whole:
            return None
        if self.meaning.masking is Masking.RESULT:
            return Selection(self.mask.whole.box, self.mask.as_elements(program.values))
        if part.active is not None and self.meaning.masking is Masking.RECTANGLE:
            raise KernelError(
                "unsupported-expression-in-mask",
                f"{self.instruction.mnemonic} takes only a mask that selects a rectangle",
                "limit each axis with a comparison of its own",
            )
        return part

    def _compute(self, program: Program, part: Selection | None) -> Any:
        active = part and part.active
        program.box = None if part is None else part.box
        program.active = None if active is None else self._flattened(active)
        return self.meaning.function(self.instruction, program, *[read(program, part) for read in self.readers])

    def _write(self, program: Program, part: Selection | None, results: Any) -> None:
        if type(results) is not tuple:
            results = (results,)
        # An optional destination that was not given has a result all the same.
        for position, ((destination, axis_map), result) in enumerate(zip(self.destinations, results, strict=False)):
            if self.defines and not position:
                program.buffers[destination.tensor] = _owned(cast(result, destination.dtype), destination.tensor.shape)
                continue
            value, where = result if type(result) is Partial else (result, None)
            destination.write(program, value, part and part.of_operand(axis_map, destination.address.shape), where)

    def _flattened(self, array: Array) -> Array:
        return array if array.ndim == 2 or self.meaning.keeps_axes else array.reshape(len(array), -1)

    def _reader(self, operand: Operand, value: Any) -> Reader:
        if isinstance(value, Access):
            return self._tile_reader(operand, value)
        if isinstance(value, tuple):
            readers = [self._reader(operand, item) for item in value]
            return lambda program, part: [read(program, part) for read in readers]
        if not isinstance(value, Expr | Predicate):
            return lambda program, part: value
        if self.instruction.layout(operand) is not Layout.TILE:
            return lambda program, part: value.evaluate(program.values)
        whole = whole_box(self.instruction.domain)

        def read_indices(program: Program, part: Selection | None) -> Array:
            box = part.box if part else whole
            return self._flattened(np.broadcast_to(on_box(value, program.values, box), tuple(map(len, box))))

        return read_indices

    def _tile_reader(self, operand: Operand, access: Access) -> Reader:
        address = self.storage.address(access, self.skips)
        axis_map = self.instruction.axis_map(operand, access)
        tensor, shape = access.tensor, access.shape
        reads_all = self.meaning.masking is Masking.RESULT

        def read(program: Program, part: Selection | None) -> Any:
            own = None if part is None or reads_all else part.of_operand(axis_map, shape)
            found = address.locate(program.buffers[tensor], program, own)
            if not isinstance(found, Scattered):
                return self._flattened(found)
            tile = self._flattened(found.read())
            return Partial(tile, found.valid) if self.skips and found.valid is not None else tile

        return read


def _owned(result: Array, shape: tuple[int, ...]) -> Array:
    """A contiguous array of `shape` that shares no memory with any buffer."""
    return np.full(shape, result) if result.ndim == 0 else np.array(result, order="C").reshape(shape)
