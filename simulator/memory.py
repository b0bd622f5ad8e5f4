"""How each tensor is stored, and how results are written into it."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from penguin_ir import Access, Alloc, DType, Function, Instruction, Tensor, dtypes, walk
from penguin_ir.affine import Predicate
from penguin_ir.dtypes import Array
from penguin_ir.enums import ALUOpcode
from simulator.addressing import Address, Scattered
from simulator.masks import Selection
from simulator.numerics import apply, cast, identity
from simulator.program import Options, Program

# Integers have no NaN. This is what AWS's simulator leaves in them: wrong, yet a usable index.
_UNWRITTEN_INTEGER = 4


# What last wrote an element of a tensor that is accumulated into. 0 is nothing yet.
_BY_OTHER, _BY_ACCUMULATION = 1, 2


def unwritten(shape: tuple[int, ...], dtype: DType) -> Array:
    return np.full(shape, np.nan if dtype.is_float else _UNWRITTEN_INTEGER, dtype.storage)


def filled(value: Any, dtype: DType) -> Array:
    """A constant in a tile's type. An integer that fits does not pass through float32."""
    if isinstance(value, int) and dtype.storage.kind in "iu":
        limits = np.iinfo(dtype.storage)
        return np.asarray(min(max(value, limits.min), limits.max), dtype.storage)
    return cast(np.asarray(value, np.float32), dtype)


class Storage:
    """Decides, from the whole function, what each tensor's buffer holds."""

    def __init__(self, function: Function, options: Options) -> None:
        self._precise_fp = options.precise_fp
        self._dtypes: dict[Tensor, set[DType]] = defaultdict(set)
        self._external = {*function.parameters, *(access.tensor for access in function.results())}
        self._accumulated: set[Tensor] = set()
        prefilled: set[Tensor] = set()
        for statement in walk(function.body):
            for access in statement.accesses():
                self._dtypes[access.tensor].add(access.dtype)
            if isinstance(statement, Instruction) and statement.starts_afresh and statement.combiner:
                self._accumulated.update(access.tensor for access in statement.written())
            elif isinstance(statement, Alloc) and statement.fill is not None:
                prefilled.add(statement.tensor)
        self._accumulated -= prefilled

    def dtype(self, tensor: Tensor, dtype: DType) -> DType:
        """The type in which elements of `dtype` are held."""
        if self._precise_fp or not dtype.is_float or dtype is dtypes.float16:
            return dtype
        keeps_bits = tensor in self._external or tensor.constant is not None or self._dtypes[tensor] - {tensor.dtype}
        return dtype if keeps_bits else dtypes.float32

    def address(self, access: Access, skips: bool = False) -> Address:
        address = Address(access, self.dtype(access.tensor, access.dtype).storage, skips)
        address.indices = [(dim, self.address(tile)) for dim, tile in access.indirect]
        return address

    def flag_unit(self, tensor: Tensor) -> int | None:
        """How many of the tensor's bytes share one has-been-written flag; None if it needs no flags."""
        return min(dtype.itemsize for dtype in self._dtypes[tensor]) if tensor in self._accumulated else None

    def allocate(self, alloc: Alloc, program: Program) -> None:
        tensor = alloc.tensor
        dtype = self.dtype(tensor, tensor.dtype)
        if tensor.constant is not None:
            buffer = tensor.constant.copy()
        elif alloc.fill is None:
            buffer = unwritten(tensor.shape, dtype)
        else:
            buffer = np.full(tensor.shape, filled(alloc.fill, dtype))
        program.buffers[tensor] = buffer
        if unit := self.flag_unit(tensor):
            program.written[tensor] = np.zeros(
                (*tensor.shape[:-1], tensor.shape[-1] * tensor.dtype.itemsize // unit), np.uint8
            )


class Destination:
    """Writes results through one access: cast, masked, and merged with what is there if need be."""

    def __init__(self, access: Access, storage: Storage, instruction: Instruction, skips: bool) -> None:
        self.tensor = access.tensor
        self.dtype = storage.dtype(access.tensor, access.dtype)
        self.address = storage.address(access, skips)
        self.combiner = instruction.combiner
        self.starts_afresh = instruction.starts_afresh
        self.accumulate = getattr(instruction, "accumulate", True)
        self.mark = np.asarray(_BY_ACCUMULATION if instruction.starts_afresh else _BY_OTHER, np.uint8)
        unit = storage.flag_unit(access.tensor)
        self.flags = Address(access, np.dtype(f"u{access.dtype.itemsize // unit}"), skips) if unit else None

    def write(self, program: Program, value: Array, part: Selection | None, where: Array | None) -> None:
        place = self.address.locate(program.buffers[self.tensor], program, part)
        flags = self.flags.locate(program.written[self.tensor], program, part) if self.flags else None
        shape = place.positions.shape if isinstance(place, Scattered) else place.shape
        value = _fit(value, shape)
        where = None if where is None else _fit(where, shape)
        limit = place.valid if isinstance(place, Scattered) else part and part.active
        if limit is not None:
            where = limit if where is None else where & limit
        if self.combiner is ALUOpcode.add and isinstance(place, Scattered) and not self.starts_afresh:
            self._add_with_repeats(place, np.broadcast_to(value, shape), where)
        else:
            is_skipped = isinstance(self.accumulate, Predicate) and not self.accumulate.evaluate(program.values)
            if self.combiner and not is_skipped:
                value = self._combined(self.combiner, value, place, flags)
            _store(place, cast(value, self.dtype), where)
        if flags is not None:
            _store(flags, self.mark, where)

    def _combined(self, op: ALUOpcode, value: Array, place: Array | Scattered, flags: Any) -> Array:
        held = place.read() if isinstance(place, Scattered) else place
        if flags is not None and self.starts_afresh:
            marks = flags.read() if isinstance(flags, Scattered) else flags
            is_written = marks == _BY_ACCUMULATION if self.accumulate is None else marks
            if not is_written.all():
                held = np.where(is_written, held, identity(op, held.dtype))
        return apply(op, held, value)

    def _add_with_repeats(self, place: Scattered, value: Array, where: Array | None) -> None:
        chosen = ... if where is None else np.broadcast_to(where, value.shape)
        distinct, slots = np.unique(place.positions[chosen], return_inverse=True)
        totals = place.flat[distinct].astype(np.float32)
        np.add.at(totals, slots.ravel(), value[chosen].astype(np.float32).ravel())
        place.flat[distinct] = cast(totals, self.dtype)


def _fit(value: Array, shape: tuple[int, ...]) -> Array:
    """Gives a result, whose free axes may be flattened, the shape of its destination."""
    return value if value.shape == shape or value.ndim == 0 else value.reshape(shape)


def _store(place: Array | Scattered, value: Array, where: Array | None) -> None:
    if not isinstance(place, Scattered):
        np.copyto(place, value, where=True if where is None else where)
    elif where is None:
        place.flat[place.positions] = value.copy()  # A copy, because the value may be a view of `flat`.
    else:
        chosen = np.broadcast_to(where, place.positions.shape)
        place.flat[place.positions[chosen]] = np.broadcast_to(value, chosen.shape)[chosen]
