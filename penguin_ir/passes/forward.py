"""Lets instructions read an input where it lies, and drops the copies and transposes that staged it."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.affine import ALWAYS, Var
from penguin_ir.analysis.layout import strided_index
from penguin_ir.analysis.uses import Use, Uses, writing_point
from penguin_ir.enums import Engine, Memory
from penguin_ir.function import Alloc, Block, Function, Loop, Statement, walk
from penguin_ir.passes.rewrite import map_accesses, map_blocks
from penguin_ir.tensor import Tensor

CanRead = Callable[[Statement], bool]


def forward_inputs(function: Function, unchanging: Collection[Tensor], can_read: CanRead) -> Function:
    """The result computes the same, but breaks the device's rules: it is for a simulator.

    `unchanging` are the parameters that nothing writes. `can_read` says who may be given another tensor.
    """
    forwarder = _Forwarder(function, unchanging, can_read)
    for statement in walk(function.body):
        if isinstance(statement, ir.DMACopyOp | ir.TensorCopyOp | ir.TransposeOp | ir.MatMulOp):
            forwarder.forward(statement)
    return dataclasses.replace(function, body=forwarder.rewritten(function.body)) if forwarder.dropped else function


class _Forwarder:
    def __init__(self, function: Function, unchanging: Collection[Tensor], can_read: CanRead) -> None:
        self.uses = Uses(function.body)
        self.unchanging = {*unchanging, *(t for t in self.uses.allocations if t.constant is not None)}
        self.unchanging -= {t for t in self.unchanging if any(use.is_write for use in self.uses.of[t])}
        self.returned = function.returned_tensors()
        self.can_read = can_read
        self.sources: dict[Statement, dict[Access, Access]] = {}
        self.dropped: set[Statement] = set()

    def _current(self, statement: Statement, access: Access) -> Access:
        return self.sources.get(statement, {}).get(access, access)

    def _moved(self, op: ir.Instruction) -> Access | None:
        """What the instruction puts in its destination bit for bit, if that is all that it does."""
        source = self._current(op, op.primary)
        if op.mask != ALWAYS or op.combiner or source.tensor not in self.unchanging or source.indirect:
            return None
        if isinstance(op, ir.MatMulOp) and not (op.is_transpose and _is_identity(self._current(op, op.moving))):
            return None
        if isinstance(op, ir.TransposeOp | ir.MatMulOp):
            return source.permute((1, 0)) if len(source.shape) == 2 and source.dtype.is_float else None
        return None if getattr(op, "engine", None) is Engine.scalar and not source.dtype.is_float else source

    def forward(self, op: ir.Instruction) -> None:
        dst, source = op.written()[0], self._moved(op)
        tensor = dst.tensor
        if source is None or not tensor.memory.on_chip or tensor in self.returned:
            return
        if tensor.memory is Memory.psum and not dst.dtype.is_float:  # Integers from there are added in float32.
            return
        if self.uses.of[tensor][0].statement is not op:  # Ahead of the rest, as thousands may write one tensor.
            return
        write, *reads = self.uses.of[tensor]
        is_plain = all(use.access.dtype is source.dtype is not dtypes.tfloat32 for use in (write, *reads))
        if not is_plain or any(use.is_write or not self.can_read(use.statement) for use in reads):
            return
        _, scope = self.uses.allocations.get(source.tensor, (None, ()))
        if any(read.path[: len(scope)] != scope for read in reads):  # A constant ends with the block that made it.
            return
        found = []
        for read in reads:
            found.append(_origin(write, source.reshape(dst.shape), read))
            if found[-1] is None:
                return
        for read, origin in zip(reads, filter(None, found), strict=True):
            self.sources.setdefault(read.statement, {})[read.access] = origin
        self.dropped |= {op, self.uses.allocations[tensor][0]}

    def rewritten(self, block: Block) -> Block:
        kept: Block = []
        for statement in block:
            if statement.block_names:
                copy = map_blocks(statement, self.rewritten)
                if not isinstance(copy, Loop) or any(not isinstance(s, Alloc) for s in copy.body):
                    kept.append(copy)
            elif statement not in self.dropped:
                sources = self.sources.get(statement)
                kept.append(map_accesses(statement, lambda a, s=sources: s.get(a, a)) if sources else statement)  # type: ignore[misc]
        return kept


def _origin(write: Use, source: Access, read: Use) -> Access | None:
    """Where the elements that are read came from, provided that this write is sure to have brought them."""
    origin = strided_index(source)
    if origin is None or (point := writing_point(write, read, list(origin.variables()))) is None:
        return None
    size = source.tensor.nbytes // source.dtype.itemsize
    access = Access(source.tensor, source.dtype, (size,), (origin.substitute(point.get),), read.access.shape)
    return access if strided_index(access) is not None else None


def _is_identity(access: Access) -> bool:
    values, index = access.tensor.constant, strided_index(access)
    if values is None or index is None or access.dtype is not access.tensor.dtype or len(access.shape) != 2:
        return False
    axes: dict[Var, Any] = {axis: np.indices(access.shape, sparse=True)[axis.position] for axis in index.tile_axes()}
    is_fixed = set(index.variables()) == set(axes)
    return is_fixed and np.array_equal(values.ravel()[index.evaluate(axes)], np.identity(access.shape[0]))
