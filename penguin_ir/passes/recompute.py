"""Computes a huge tensor's tiles again where they are read, so that it need not be kept whole.

A Beta 1 kernel may fill gigabytes of blocks in one loop nest and read them in the next. The compiler reorders it to
fit the chip; run as written, it would need all that memory.
"""

from __future__ import annotations

from collections.abc import Callable, Collection

from penguin_ir.access import Access
from penguin_ir.affine import ALWAYS, Expr, TileAxis
from penguin_ir.analysis.uses import Use, Uses, shared_depth, writing_point
from penguin_ir.function import Alloc, Block, Statement
from penguin_ir.instructions import Instruction
from penguin_ir.passes.rewrite import map_accesses, map_blocks, substituted
from penguin_ir.tensor import Tensor

_HUGE = 256 << 20
_LONGEST_CHAIN = 4


def recompute_huge_tensors(body: Block, unchanging: Collection[Tensor], is_pure: Callable[[Statement], bool]) -> Block:
    """Only tiles that a few pure instructions make from `unchanging` tensors are computed again."""
    uses = Uses(body)

    def steps_for(read: Use, depth: int) -> tuple[Block, Access] | None:
        """Statements that make the tile that is read, and where they put it."""
        if read.access.tensor in unchanging:
            return [], read.access
        write, *others = uses.of[read.access.tensor]
        op, dst = write.statement, write.access
        if not (depth and write.is_write and isinstance(op, Instruction) and is_pure(op) and _is_plain(op)):
            return None
        if any(use.is_write or use.access.dtype is not dst.dtype for use in others):
            return None
        # Another program may write what lies in HBM.
        if read.access.shape != dst.shape or not dst.tensor.memory.on_chip:
            return None
        tiles = {dst: Access.whole(Tensor(dst.shape, dst.dtype, dst.tensor.memory, name=dst.tensor.name))}
        steps: Block = []
        for tile in op.read():
            if (found := steps_for(Use(op, tile, False, write.path), depth - 1)) is None:
                return None
            steps += found[0]
            tiles[tile] = found[1]
        steps += Alloc(tiles[dst].tensor), _with_tiles(op, tiles)
        point = writing_point(write, read, [var for s in steps for tile in s.accesses() for var in tile.variables()])
        if point is None or any(point[var] != Expr.of(var) for var in point if isinstance(var, TileAxis)):
            return None
        *steps, last = substituted(steps, point)
        assert isinstance(last, Instruction)
        return [*steps, last], last.written()[0]

    replacements: dict[Statement, Block] = {}
    for tensor, (_, path) in uses.allocations.items():
        for read in uses.of[tensor][1:] if tensor.nbytes >= _HUGE and tensor.memory.on_chip else ():
            is_far = shared_depth(uses.of[tensor][0].path, read.path) == len(path)
            if is_far and is_pure(read.statement) and (found := steps_for(read, _LONGEST_CHAIN)):
                replacements[read.statement] = [*found[0], _with_tiles(read.statement, {read.access: found[1]})]

    def rewritten(block: Block) -> Block:
        return [new for old in block for new in replacements.get(old) or [map_blocks(old, rewritten)]]

    return rewritten(body) if replacements else body


def _is_plain(op: Instruction) -> bool:
    """Whether it always overwrites its one destination, and does nothing else."""
    return op.mask == ALWAYS and not (op.combiner or op.uses_accumulators or any(op.scalar_variables()))


def _with_tiles(statement: Statement, tiles: dict[Access, Access]) -> Statement:
    return map_accesses(statement, lambda tile: tiles.get(tile, tile))
