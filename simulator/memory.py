"""How each tensor is stored."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

import numpy as np

from penguin_ir import Access, Alloc, Axis, DType, Function, Instruction, Memory, Tensor, dtypes
from penguin_ir.affine import ALWAYS
from penguin_ir.analysis.layout import covers
from penguin_ir.analysis.uses import Uses, counted_variables, shared_depth
from penguin_ir.dtypes import Array
from simulator.addressing import Address
from simulator.numerics import as_bits, filled, unwritten
from simulator.program import Options, Program
from simulator.semantics import MEANINGS


class Storage:
    """Decides, from the whole function, what each tensor's buffer holds.

    A buffer that is read-only may be any view, of anything that never changes: a fresh tensor is one
    repeated value, and a whole write just keeps its result. The first write to a part makes a copy.
    """

    def __init__(self, function: Function, uses: Uses, options: Options) -> None:
        self._precise_fp = options.precise_fp
        self._uses = uses
        self._grid = [axis.var for axis in function.grid]
        self.is_fast = options.fast
        self._external = {*function.parameters, *function.returned_tensors()}
        # Others read these, or read their bits, so even without `precise_fp` they hold their own type.
        viewed = (t for t, own in uses.of.items() if any(use.access.dtype is not t.dtype for use in own))
        self._exact = set() if options.precise_fp else {*self._external, *viewed}
        self._blanks: dict[Tensor, Array] = {}
        self._overwritten: set[Tensor] = set()
        self._held: dict[Tensor, int] = {}
        self._marks: dict[Tensor, Tensor] = {}

    def dtype(self, tensor: Tensor, dtype: DType) -> DType:
        """The type in which elements of `dtype` are held."""
        if self._precise_fp or not dtype.is_float or dtype is dtypes.float16:
            return dtype
        return dtype if tensor in self._exact or tensor.constant is not None else dtypes.float32

    def is_shared(self, tensor: Tensor) -> bool:
        """Whether all programs have the one buffer, which is therefore written in place."""
        return tensor.memory is Memory.shared_hbm or (tensor in self._external and not tensor.memory.on_chip)

    def address(self, access: Access, skips: bool = False, batch: Sequence[Axis] = ()) -> Address:
        dtype = self.dtype(access.tensor, access.dtype).storage
        address = Address(access, dtype, skips, batch, self._held.get(access.tensor, 0))
        address.indices = [(dim, self.address(tile)) for dim, tile in access.indirect]
        return address

    def marks(self, access: Access) -> Access | None:
        """For a tensor that is accumulated into: the bytes that say what last wrote each element."""
        if (marks := self._marks.get(access.tensor)) is None:
            return None
        width = access.dtype.itemsize * marks.size // access.tensor.nbytes
        return access._replace(tensor=marks, dtype=dtypes.DTYPES[f"uint{8 * width}"])

    def declare(self, alloc: Alloc, held: int) -> dict[Tensor, Array]:
        """What an allocation inside `held` batched loops puts among a program's buffers."""
        tensor, uses = alloc.tensor, self._uses.of[alloc.tensor]
        dtype = self.dtype(tensor, tensor.dtype)
        blank = unwritten((), dtype) if alloc.fill is None else filled(alloc.fill, dtype)
        values = {tensor: blank if tensor.constant is None else tensor.constant}
        writers = [use.statement for use in uses if use.is_write and isinstance(use.statement, Instruction)]
        if alloc.fill is None and any(op.starts_afresh and op.combiner for op in writers):
            unit = min(use.access.dtype.itemsize for use in uses)
            shape = (*tensor.shape[:-1], tensor.shape[-1] * tensor.dtype.itemsize // unit)
            marks = self._marks[tensor] = dataclasses.replace(tensor, shape=shape, dtype=dtypes.uint8)
            values[marks] = np.zeros((), np.uint8)
        if self.is_fast and self._is_overwritten(tensor):
            self._overwritten.add(tensor)
        blanks = {own: np.broadcast_to(value, (1,) * held + own.shape) for own, value in values.items()}
        self._blanks.update(blanks)
        self._held.update(dict.fromkeys(blanks, held))
        return blanks

    def _is_overwritten(self, tensor: Tensor) -> bool:
        """Whether all of the tensor is sure to be written before any of it is read."""
        uses, depth = self._uses.of[tensor], len(self._uses.allocations[tensor][1])
        if not uses or not uses[0].is_write or uses[0].access.size == tensor.size and tensor.memory.on_chip:
            return False
        op, access, _, path = uses[0]
        variables = counted_variables(path[depth:])
        assert isinstance(op, Instruction)
        if variables is None or op.mask != ALWAYS or not MEANINGS[type(op)].batches:
            return False
        reads = [use for use in uses if not use.is_write]
        if any(a.indirect for a in op.accesses()) or any(shared_depth(path, use.path) > depth for use in reads):
            return False
        return covers(access, variables + self._grid * (self.is_shared(tensor) and not reads and not depth))

    def owned(self, program: Program, tensor: Tensor, leading: tuple[int, ...] = ()) -> Array:
        """The tensor's buffer, fit to write in place, and at least as long as `leading` on those axes."""
        old = program.buffers[tensor]
        shape = (*map(max, leading, old.shape), *old.shape[len(leading) :]) if leading else old.shape
        if old.flags.writeable and shape == old.shape:
            return old
        new = program.buffers[tensor] = np.empty(shape, old.dtype)
        if tensor not in self._overwritten or old is not self._blanks[tensor]:
            as_bits(new)[...] = as_bits(old)
        return new

    def own_all(self, program: Program, tensors: Sequence[Tensor]) -> None:
        """Makes these buffers fit to write in place, so that threads all write to the same ones."""
        for tensor in (*tensors, *filter(None, map(self._marks.get, tensors))):
            self.owned(program, tensor)
