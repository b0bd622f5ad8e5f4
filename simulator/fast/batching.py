"""Decides how many iterations of each loop run at once, and which loops are shared among threads.

A batched loop runs each statement of its body for a whole chunk of iterations before the next, with
one more leading axis on every tile.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TypeGuard

from penguin_ir import Alloc, Block, Instruction, Loop, Statement, Tensor, walk
from penguin_ir import instructions as ir
from penguin_ir.affine import Var
from penguin_ir.analysis.uses import Uses
from simulator.fast.independence import Independence, is_pure

# The most elements in a batch of tiles. Element-wise work is fastest within the cache, and BLAS on large matrices.
_IN_CACHE = 1 << 19
_BESIDE_MATMUL = 1 << 21
_MATMUL_OPERAND = 1 << 23
# Threads pay only where there is much to do, and numpy's calls are long beside the Python between them.
_THREADED_LOOP = 1 << 21
_THREADED_CALL = 1 << 15
# BLAS has threads of its own, which go on spinning for a tenth of a second after the caller's last product.
_LONGER_WITH_BLAS = 256


class Batching:
    def __init__(self, body: Block, uses: Uses) -> None:
        self._proved = Independence(body, uses)
        self.chunks: dict[Loop, int] = {}
        self.threaded: dict[Loop, list[Tensor]] = {}  # With the tensors from outside that each writes.
        for nest in (statement for statement in body if statement.block_names):
            self._choose_chunks(nest, uses)
        # Threads leave the engines' accumulators as they found them, so nothing may depend on those.
        if self._proved.apart and all(is_pure(op) for op in walk(body) if hasattr(op, "reduce_cmd")):
            self._choose_threads(body)

    def _choose_chunks(self, nest: Statement, uses: Uses) -> None:
        loops = [s for s in walk([nest]) if isinstance(s, Loop) and s in self._proved.batchable]
        arrays = set(_arrays(nest, uses, self._proved.summed)) if loops else []
        taken: dict[Var, int] = {}
        for loop in reversed(loops):  # Inner loops come first, and take what they can.
            var, trips = loop.axis.var, loop.axis.trip_count or 1
            room = (limit // math.prod(taken.get(v, 1) for v in varies) for varies, limit in arrays if var in varies)
            if (most := min(room, default=trips)) > 1:
                count = 1 if most >= trips else 2 * math.ceil(trips / most / 2)  # Even, for threads to share.
                self.chunks[loop] = taken[var] = math.ceil(trips / count)

    def _passes(self, loop: Loop) -> int:
        return math.ceil((loop.axis.trip_count or 1) / self.chunks.get(loop, 1))

    def _choose_threads(self, block: Block) -> None:
        for statement in block:
            if isinstance(statement, Loop) and statement in self._proved.apart and self._is_worth_threads(statement):
                self.threaded[statement] = self._proved.apart[statement]
            elif statement not in self.chunks:
                for nested in statement.blocks:
                    self._choose_threads(nested)

    def _is_worth_threads(self, loop: Loop) -> bool:
        calls, elements = self._work(loop)
        is_balanced = self._passes(loop) % 2 == 0 or self._passes(loop) >= 7
        least = _THREADED_LOOP * (_LONGER_WITH_BLAS if calls_blas(loop) else 1)
        return is_balanced and elements >= max(least, calls * _THREADED_CALL)

    def _work(self, statement: Statement) -> tuple[int, int]:
        """Roughly how many times numpy is called, and on how many elements in all."""
        if isinstance(statement, Instruction):
            size = max((access.size for access in statement.accesses()), default=1)
            if isinstance(statement, ir.TensorTensorScanOp):
                return statement.dst.free_size, size
            return 1, size * (statement.stationary.partitions // 32 + 1 if _multiplies(statement) else 1)
        inside = [self._work(nested) for block in statement.blocks for nested in block]
        calls, elements = sum(calls for calls, _ in inside), sum(elements for _, elements in inside)
        if isinstance(statement, Loop):
            return calls * self._passes(statement), elements * (statement.axis.trip_count or 1)
        return calls, elements


def _multiplies(statement: Statement) -> TypeGuard[ir.MatMulOp]:
    return isinstance(statement, ir.MatMulOp) and not statement.is_transpose


def calls_blas(statement: Statement) -> bool:
    return any(map(_multiplies, walk([statement])))


def _arrays(nest: Statement, uses: Uses, summed: Mapping[Statement, set[Var]]) -> Iterator[tuple[frozenset[Var], int]]:
    """For each array that a nest makes: the variables that it changes with, and how many of it may be batched."""
    ops = [statement for statement in walk([nest]) if isinstance(statement, Instruction)]
    scopes = {
        alloc.tensor: {loop.axis.var for loop, _ in uses.allocations[alloc.tensor][1] if isinstance(loop, Loop)}
        for alloc in walk([nest])
        if isinstance(alloc, Alloc)
    }
    varies: dict[Tensor, set[Var]] = defaultdict(set)
    limit = _BESIDE_MATMUL if calls_blas(nest) else _IN_CACHE
    found = set()
    for op in ops * 2:  # Twice, for what comes round a loop.
        tiles = {access: frozenset({*access.variables(), *varies[access.tensor]}) for access in op.accesses()}
        every = frozenset(op.scalar_variables()).union(*tiles.values())
        for dst in op.written():
            varies[dst.tensor] |= every & scopes.get(dst.tensor, set())
        folded = summed.get(op, set())  # An operand that these loops leave alone is repeated for each iteration.
        if _multiplies(op):
            for access in op.stationary, op.moving:
                most = _MATMUL_OPERAND if folded <= tiles[access] else _IN_CACHE
                found.add((tiles[access] | folded, most // access.size))
            found.add((tiles[op.dst] | varies[op.dst.tensor], limit // op.dst.size))
        else:
            found.add((every | folded, limit // max((access.size for access in tiles), default=1)))
    yield from found
    yield from ((frozenset(varies[tensor]), limit // tensor.size) for tensor in scopes)
