"""Decides which loops run many iterations at once, and how many.

A batched loop runs each statement of its body for a whole chunk of iterations before the next, with
one more leading axis on every tile. That is allowed only where the iterations are proved independent,
or meet only in one accumulation. What kind of loop the kernel declared counts for nothing.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator

from penguin_ir import Alloc, Block, If, Instruction, Loop, Memory, Region, Statement, Tensor, dtypes, walk
from penguin_ir import instructions as ir
from penguin_ir.affine import Expr, Predicate, Var
from penguin_ir.analysis.layout import are_apart, is_linear_in, strided_index
from penguin_ir.analysis.uses import Use, Uses
from penguin_ir.enums import ALUOpcode, ReduceCmd
from simulator.semantics import MEANINGS

# The most elements in a batch of tiles. Element-wise work is fastest within the cache, and BLAS on large matrices.
_IN_CACHE = 1 << 19
_BESIDE_MATMUL = 1 << 21
_MATMUL_OPERAND = 1 << 23


def can_batch(statement: Statement) -> bool:
    """Whether an instruction's meaning takes leading axes, and carries nothing from one run to the next."""
    if not isinstance(statement, Instruction) or not MEANINGS[type(statement)].batches or statement.mask.tile_axes():
        return False
    if any(access.indirect for access in statement.accesses()):
        return False
    command = getattr(statement, "reduce_cmd", ReduceCmd.idle)
    return command is ReduceCmd.reset_reduce or (command is ReduceCmd.idle and len(statement.written()) == 1)


def chunk_sizes(body: Block, uses: Uses) -> dict[Var, int]:
    """For the variable of each loop that is batched, how many iterations run at once."""
    analysis = _Analysis(uses)
    for statement in body:
        analysis.visit(statement)
    chunks: dict[Var, int] = {}
    for nest in (statement for statement in body if statement.block_names):
        loops = [s for s in walk([nest]) if isinstance(s, Loop) and s in analysis.independent]
        arrays = list(_arrays(nest, uses)) if loops else []
        for loop in reversed(loops):  # Inner loops come first, and take what they can.
            var, trips = loop.axis.var, loop.axis.trip_count or 1
            room = (limit // math.prod(chunks.get(v, 1) for v in varies) for varies, limit in arrays if var in varies)
            if (most := min(room, default=trips)) > 1:
                chunks[var] = math.ceil(trips / math.ceil(trips / most))
    return chunks


class _Analysis:
    def __init__(self, uses: Uses) -> None:
        self.uses = uses
        self.independent: set[Loop] = set()
        self.pinned: set[Var] = set()  # Variables that must have one value at a time.
        self.outer_uses: dict[Statement, dict[Tensor, list[Use]]] = defaultdict(lambda: defaultdict(list))
        for tensor, own in uses.of.items():
            depth = len(uses.allocations[tensor][1]) if tensor in uses.allocations else 0
            for use in own if any(use.is_write for use in own) else ():
                for around, _ in use.path[depth:]:
                    self.outer_uses[around][tensor].append(use)

    def visit(self, statement: Statement, is_in_loop: bool = False) -> bool:
        """Whether the statement can stand in a batched loop."""
        is_in_loop |= isinstance(statement, Loop)
        is_fit = all([self.visit(nested, is_in_loop) for block in statement.blocks for nested in block])  # noqa: C419
        if not is_fit or not is_in_loop:
            return False
        if isinstance(statement, Instruction):
            return can_batch(statement) and self._pin(statement)
        if isinstance(statement, If):
            self.pinned.update(statement.condition.variables())
        elif isinstance(statement, Loop) and isinstance(statement.axis.stop, Expr):
            axis = statement.axis
            self.pinned.update(axis.start.variables(), statement.axis.stop.variables())
            if (axis.trip_count or 0) > 1 and axis.var not in self.pinned and self._is_independent(statement):
                self.independent.add(statement)
        else:
            return isinstance(statement, Region) or (
                isinstance(statement, Alloc) and statement.tensor.memory is not Memory.shared_hbm
            )
        return True

    def _pin(self, op: Instruction) -> bool:
        for access in op.accesses():
            if (index := strided_index(access)) is None:
                return False
            self.pinned.update(var for var in index.variables() if not is_linear_in(index, var))
        self.pinned.update(op.mask.variables())
        for operand in op.inputs:
            value = getattr(op, operand.name)
            if isinstance(value, Expr | Predicate) and op.layout(operand) is not ir.Layout.TILE:
                self.pinned.update(value.variables())
        return True

    def _is_independent(self, loop: Loop) -> bool:
        var = loop.axis.var
        summed = set()
        for own in self.outer_uses[loop].values():
            if any(use.is_write for use in own) and not _are_apart(own, loop):
                if not _is_accumulation(own, loop):
                    return False
                summed.add(own[0].statement)
        conditions = ((op, getattr(op, "accumulate", None)) for op in walk(loop.body) if op not in summed)
        return not any(isinstance(test, Predicate) and var in test.variables() for _, test in conditions)


def _loops_inside(use: Use, loop: Loop) -> list[Loop]:
    around = [statement for statement, _ in use.path]
    return [statement for statement in around[around.index(loop) + 1 :] if isinstance(statement, Loop)]


def _are_apart(uses: list[Use], loop: Loop) -> bool:
    sizes = {use.access: use.access.dtype.itemsize for use in uses}
    spans = [((strided_index(access) or Expr()) * size, size) for access, size in sizes.items()]
    return are_apart(spans, loop.axis.var, {inner.axis.var for use in uses for inner in _loops_inside(use, loop)})


def _is_accumulation(uses: list[Use], loop: Loop) -> bool:
    """Whether one instruction folds every iteration into the same place, in an order that does not matter."""
    last, var = uses[-1], loop.axis.var
    op, dst = last.statement, last.access
    if len(uses) != 2 or uses[0].statement is not op or not isinstance(op, Instruction) or not op.starts_afresh:
        return False
    is_fold = op.combiner in (ALUOpcode.add, ALUOpcode.maximum, ALUOpcode.minimum) and dst.dtype is dtypes.float32
    if not is_fold or var in dst.variables() or getattr(op, "is_transpose", False):
        return False
    condition = getattr(op, "accumulate", None)
    if not isinstance(condition, Predicate):
        return True
    # Only the very first write to each place may overwrite it.
    constraints = list(condition.constraints())
    if len(constraints) != 1 or constraints[0].is_equality or constraints[0].expr.bounds()[0] < -1:
        return False
    loops = (loop, *_loops_inside(last, loop))
    repeating = [inner.axis for inner in loops if not _are_apart(uses, inner)]
    test = constraints[0].expr
    return all(axis.step > 0 and test.coefficient(axis.var) > 0 and not axis.start.terms for axis in repeating)


def _arrays(nest: Statement, uses: Uses) -> Iterator[tuple[frozenset[Var], int]]:
    """For each array that a nest makes: the variables that it changes with, and how many of it may be batched."""
    ops = [statement for statement in walk([nest]) if isinstance(statement, Instruction)]
    scopes = {
        alloc.tensor: {loop.axis.var for loop, _ in uses.allocations[alloc.tensor][1] if isinstance(loop, Loop)}
        for alloc in walk([nest])
        if isinstance(alloc, Alloc)
    }
    varies: dict[Tensor, set[Var]] = defaultdict(set)
    limit = _BESIDE_MATMUL if any(isinstance(op, ir.MatMulOp) and not op.is_transpose for op in ops) else _IN_CACHE
    found = set()
    for op in ops * 2:  # Twice, for what comes round a loop.
        tiles = {access: frozenset({*access.variables(), *varies[access.tensor]}) for access in op.accesses()}
        every = frozenset(op.scalar_variables()).union(*tiles.values())
        for dst in op.written():
            varies[dst.tensor] |= every & scopes.get(dst.tensor, set())
        if isinstance(op, ir.MatMulOp) and not op.is_transpose:
            found |= {(tiles[access], _MATMUL_OPERAND // access.size) for access in (op.stationary, op.moving)}
            found.add((tiles[op.dst] | varies[op.dst.tensor], limit // op.dst.size))
        else:
            found.add((every, limit // max(access.size for access in tiles)))
    yield from found
    yield from ((frozenset(varies[tensor]), limit // tensor.size) for tensor in scopes)
