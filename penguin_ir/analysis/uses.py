"""Where each tensor is allocated, read and written."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from penguin_ir.access import Access
from penguin_ir.affine import Expr, Var
from penguin_ir.analysis.layout import solve, strided_index
from penguin_ir.function import Alloc, Block, Loop, Region, Statement
from penguin_ir.instructions import Instruction
from penguin_ir.tensor import Tensor

# The blocks around a statement, outermost first: the statement that has each, and which of its blocks it is.
Path = tuple[tuple[Statement, int], ...]


class Use(NamedTuple):
    statement: Statement
    access: Access
    is_write: bool
    path: Path


class Uses:
    """A tensor's uses are in program order, with an instruction's reads ahead of its writes."""

    def __init__(self, body: Block) -> None:
        self.of: dict[Tensor, list[Use]] = defaultdict(list)
        self.allocations: dict[Tensor, tuple[Alloc, Path]] = {}
        self._gather(body, ())

    def _gather(self, block: Block, path: Path) -> None:
        for statement in block:
            if isinstance(statement, Alloc):
                self.allocations[statement.tensor] = statement, path
            for access in statement.read() if isinstance(statement, Instruction) else statement.accesses():
                self.of[access.tensor].append(Use(statement, access, False, path))
            for access in statement.written() if isinstance(statement, Instruction) else ():
                self.of[access.tensor].append(Use(statement, access, True, path))
            for position, nested in enumerate(statement.blocks):
                self._gather(nested, path if isinstance(statement, Region) else (*path, (statement, position)))


def shared_depth(first: Path, second: Path) -> int:
    differences = (depth for depth, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


def counted_variables(path: Path) -> list[Var] | None:
    """The variables of these blocks, if all are loops that run a fixed number of times, and at least once."""
    axes = [statement.axis for statement, _ in path if isinstance(statement, Loop)]
    is_fixed = len(axes) == len(path) and all(axis.trip_count and not axis.start.terms for axis in axes)
    return [axis.var for axis in axes] if is_fixed else None


def writing_point(write: Use, read: Use, wanted: Collection[Var]) -> dict[Var, Expr] | None:
    """The tile position and the `wanted` loop indices at which a write is sure to have given each element of a read."""
    variables = counted_variables(write.path[shared_depth(write.path, read.path) :])
    target, index = strided_index(write.access), strided_index(read.access)
    if variables is None or target is None or index is None:
        return None
    if len(target.tile_axes()) < sum(size > 1 for size in write.access.shape):
        return None
    return solve(target, set(variables) & {*target.variables(), *wanted}, index)
