"""One instruction, prepared once and then run at every iteration."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from typing import Any

import numpy as np

from penguin_ir import Access, Axis, Instruction, KernelError
from penguin_ir.affine import ALWAYS, Expr, Predicate, Var
from penguin_ir.dtypes import Array
from penguin_ir.instructions import Layout, Operand
from simulator.masks import Mask, Selection, on_box, whole_box
from simulator.memory import Storage
from simulator.program import Program, Rendezvous
from simulator.semantics import MEANINGS, Masking, Partial
from simulator.writing import Destination

Reader = Callable[[Program, Selection | None], Any]


class Step:
    """Reads the operands, applies the instruction's meaning, and writes the results."""

    def __init__(self, instruction: Instruction, storage: Storage, batch: Sequence[Axis] = ()) -> None:
        self.instruction = instruction
        self.meaning = MEANINGS[type(instruction)]
        self.storage = storage
        self.batch = batch
        self.skips = instruction.skips
        self.mask = None if instruction.mask == ALWAYS else Mask(instruction.mask, instruction.domain)
        self.readers = [self._reader(operand, getattr(instruction, operand.name)) for operand in instruction.inputs]
        self.destinations = [
            (Destination(access, storage, instruction, batch), instruction.axis_map(operand, access))
            for operand, access in instruction.tiles(instruction.outputs)
        ]
        self.summed = self.destinations[0][0].summed if self.destinations else ()
        self.offers_view = (
            storage.is_fast
            and self.meaning.batches
            and [destination.is_plain_view for destination, _ in self.destinations] == [True]
            and self.destinations[0][0].address.shape == instruction.domain
        )

    def run(self, program: Program) -> None:
        part = None
        if self.mask:
            part = self.mask.select(program.values)
            if part is None:
                return
            part = self._narrowed(program, part)
        inputs = self._read(program, part)
        program.out = self.destinations[0][0].view(program) if self.offers_view and part is None else None
        results = self.meaning.function(self.instruction, program, *inputs)
        if program.out is None or results is not program.out:
            self._write(program, part, results, inputs if self.meaning.batches else None)

    def run_with_others(self, program: Program) -> Generator[Rendezvous, Any, None]:
        """As `run`, for an instruction that waits for other programs."""
        part = self.mask.select(program.values) if self.mask else None
        if part or not self.mask:
            part = self._narrowed(program, part) if part else None
            results = yield from self.meaning.function(self.instruction, program, *self._read(program, part))
            self._write(program, part, results, None)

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

    def _read(self, program: Program, part: Selection | None) -> list[Any]:
        active = part and part.active
        program.box = None if part is None else part.box
        program.active = None if active is None else self._flattened(active)
        program.summed = self.summed
        inputs = [read(program, part) for read in self.readers]
        if program.options.after_read:
            program.options.after_read(self.instruction, program, inputs)
        return [self._repeated(program, tile) for tile in inputs] if self.summed else inputs

    def _repeated(self, program: Program, tile: Array) -> Array:
        """A term that all iterations agree on still counts once for each."""
        shape = tuple(program.counts[axis] if axis in self.summed else size for axis, size in enumerate(tile.shape))
        return tile if shape == tile.shape else np.broadcast_to(tile, shape)

    def _write(self, program: Program, part: Selection | None, results: Any, inputs: list[Any] | None) -> None:
        if type(results) is not tuple:
            results = (results,)
        # An optional destination that was not given has a result all the same.
        for (destination, axis_map), result in zip(self.destinations, results, strict=False):
            value, where = result if type(result) is Partial else (result, None)
            own = part and part.of_operand(axis_map, destination.address.shape)
            destination.write(program, value, own, where, inputs)

    def _flattened(self, array: Array) -> Array:
        rank = len(self.batch) + 1
        return array if array.ndim == rank + 1 or self.meaning.keeps_axes else array.reshape(*array.shape[:rank], -1)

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
            indices = np.asarray(on_box(value, program.values | self._iterations(program, len(box)), box))
            leading = ((1,) * (len(self.batch) + len(box) - indices.ndim) + indices.shape)[: len(self.batch)]
            return self._flattened(np.broadcast_to(indices, (*leading, *map(len, box))))

        return read_indices

    def _iterations(self, program: Program, rank: int) -> dict[Var, Array]:
        """The values of the batched loops' variables, each along its own axis."""
        steps = np.indices(program.counts + (1,) * rank, sparse=True)
        return {axis.var: program.values[axis.var] + axis.step * steps[at] for at, axis in enumerate(self.batch)}

    def _tile_reader(self, operand: Operand, access: Access) -> Reader:
        address = self.storage.address(access, self.skips, self.batch)
        if (
            not self.mask
            and address.is_strided
            and not address.doubtful
            and (len(access.shape) == 2 or self.meaning.keeps_axes)
        ):
            return address.find
        axis_map = self.instruction.axis_map(operand, access)
        reads_all = self.meaning.masking is Masking.RESULT

        def read(program: Program, part: Selection | None) -> Any:
            own = None if part is None or reads_all else part.of_operand(axis_map, access.shape)
            found = address.find(program, own)
            if isinstance(found, np.ndarray):
                return self._flattened(found)
            tile = self._flattened(found.read())
            return Partial(tile, found.valid) if self.skips and found.valid is not None else tile

        return read
