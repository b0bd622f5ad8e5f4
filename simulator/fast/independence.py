"""Proves which loops' iterations may run together. What kind of loop the kernel declared counts for nothing."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from penguin_ir import Alloc, Block, If, Instruction, Loop, Memory, Region, Statement, Tensor, dtypes, walk
from penguin_ir import instructions as ir
from penguin_ir.affine import Expr, Predicate, Var
from penguin_ir.analysis.layout import are_apart, is_linear_in, strided_index
from penguin_ir.analysis.uses import Use, Uses
from penguin_ir.enums import ALUOpcode, ReduceCmd
from simulator.semantics import MEANINGS


def is_pure(statement: Statement) -> bool:
    """Whether it is an instruction whose results follow from its operands alone."""
    if not isinstance(statement, Instruction) or not MEANINGS[type(statement)].batches:
        return False
    return statement.accumulator_command is ReduceCmd.reset_reduce or not statement.uses_accumulators


def can_batch(statement: Any) -> bool:
    """Whether it is a pure instruction that takes whole tiles at places known in advance."""
    return is_pure(statement) and not statement.mask.tile_axes() and not any(a.indirect for a in statement.accesses())


def has_no_effects(statement: Statement) -> bool:
    """Whether the statement itself, nested ones aside, touches nothing but its operands."""
    if isinstance(statement, Alloc):
        return statement.tensor.memory is not Memory.shared_hbm
    if isinstance(statement, Loop):
        return isinstance(statement.axis.stop, Expr)
    return isinstance(statement, If | Region) or is_pure(statement)


class Independence:
    def __init__(self, body: Block, uses: Uses) -> None:
        # No iteration touches what another writes. Each comes with the tensors from outside that it writes.
        self.apart: dict[Loop, list[Tensor]] = {}
        # Every statement can run for many iterations at once. Those may meet, but only in one accumulation.
        self.batchable: set[Loop] = set()
        self.summed: dict[Statement, set[Var]] = defaultdict(set)  # For an accumulation, the loops that it folds.
        self._unbatchable: set[Statement] = set()
        self._pinned: set[Var] = set()  # Variables that must have one value at a time.
        self._outer_uses: dict[Statement, dict[Tensor, list[Use]]] = defaultdict(lambda: defaultdict(list))
        for tensor, own in uses.of.items():
            depth = len(uses.allocations[tensor][1]) if tensor in uses.allocations else 0
            for use in own if any(use.is_write for use in own) else ():
                for around, _ in use.path[depth:]:
                    self._outer_uses[around][tensor].append(use)
        for statement in body:
            if statement.block_names:
                self._visit(statement)

    def _visit(self, statement: Statement) -> bool:
        """Whether the statement and all inside it have no effects."""
        inside = [nested for block in statement.blocks for nested in block]
        if not all([*map(self._visit, inside), has_no_effects(statement)]):
            return False
        if not self._unbatchable.isdisjoint(inside) or not self._pin(statement):
            self._unbatchable.add(statement)
        if isinstance(statement, Loop) and (statement.axis.trip_count or 0) > 1:
            self._classify(statement)
        return True

    def _pin(self, statement: Statement) -> bool:
        """Notes the variables that a batch cannot vary, and says whether the statement can be in one at all."""
        if isinstance(statement, If):
            self._pinned.update(statement.condition.variables())
        elif isinstance(statement, Loop):
            self._pinned.update(statement.axis.start.variables(), statement.axis.stop.variables())
        if not isinstance(statement, Instruction):
            return True
        if not can_batch(statement):
            return False
        for access in statement.accesses():
            if (index := strided_index(access)) is None:
                return False
            self._pinned.update(var for var in index.variables() if not is_linear_in(index, var))
        self._pinned.update(statement.mask.variables())
        for operand in statement.inputs:
            value = getattr(statement, operand.name)
            if isinstance(value, Expr | Predicate) and statement.layout(operand) is not ir.Layout.TILE:
                self._pinned.update(value.variables())
        return True

    def _classify(self, loop: Loop) -> None:
        var = loop.axis.var
        written = {t: own for t, own in self._outer_uses[loop].items() if any(use.is_write for use in own)}
        summed = set()
        for own in written.values():
            if not _are_apart(own, loop):
                if not _is_accumulation(own, loop):
                    return
                summed.add(own[0].statement)
        if not summed:
            self.apart[loop] = list(written)
        if loop not in self._unbatchable and var not in self._pinned:
            conditions = (getattr(op, "accumulate", None) for op in walk(loop.body) if op not in summed)
            if not any(isinstance(test, Predicate) and var in test.variables() for test in conditions):
                self.batchable.add(loop)
                for op in summed:
                    self.summed[op].add(var)


def _are_apart(uses: list[Use], loop: Loop) -> bool:
    """By their places in memory, or else by their indices along some one dimension."""
    accesses = dict.fromkeys(use.access for use in uses)
    var, inner = loop.axis.var, {inner.axis.var for use in uses for inner in _loops_inside(use, loop)}
    spans = [((strided_index(a) or Expr()) * a.dtype.itemsize, a.dtype.itemsize) for a in accesses]
    if are_apart(spans, var, inner):
        return True
    if len({(access.dims, access.dtype) for access in accesses}) > 1 or any(access.indirect for access in accesses):
        return False
    dims = range(len(uses[0].access.dims))
    return any(are_apart([(access.index[dim], 1) for access in accesses], var, inner) for dim in dims)


def _loops_inside(use: Use, loop: Loop) -> list[Loop]:
    around = [statement for statement, _ in use.path]
    return [statement for statement in around[around.index(loop) + 1 :] if isinstance(statement, Loop)]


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
