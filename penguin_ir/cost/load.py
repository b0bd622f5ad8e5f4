"""How much work each statement gives each engine, over all its runs in all programs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.affine import ALWAYS, Predicate, Var
from penguin_ir.analysis.uses import Uses
from penguin_ir.cost.engines import engine_of
from penguin_ir.cost.formulas import expanded_operators, work_of
from penguin_ir.cost.iterations import Iterations
from penguin_ir.enums import Engine, Memory
from penguin_ir.function import Alloc, Block, DeviceFor, Function, If, Loop, Region, Statement
from penguin_ir.tensor import Tensor


@dataclass
class Load:
    instructions: int = 0
    work: Counter[Engine] = field(default_factory=Counter)  # Cycles, or for DMA bytes.
    unpriced: Counter[str] = field(default_factory=Counter)  # The instructions with no formula, by name.

    @staticmethod
    def sum(loads: Iterable[Load]) -> Load:
        total = Load()
        for load in loads:
            total.instructions += load.instructions
            total.work += load.work
            total.unpriced += load.unpriced
        return total


class Loads:
    def __init__(self, function: Function) -> None:
        self.of: dict[Statement, Load] = {}  # Those that run at least once, loops and branches aside.
        self.trips: dict[Statement, int] = {}  # How often each loop's body runs in all.
        self.unbounded: list[Statement] = []  # Loops that data ends. They count as one iteration.
        self.is_sampled = False
        self._uses = Uses(function.body)
        self._visit(function.body, {axis.var: range(axis.size) for axis in function.grid}, ALWAYS)

    def _visit(self, block: Block, loops: Mapping[Var, range], guard: Predicate) -> None:
        for statement in block:
            if isinstance(statement, ir.Instruction):
                self._add(statement, statement, loops, guard)
            elif isinstance(statement, Alloc):
                self._fill(statement, loops, guard)
            elif isinstance(statement, If):
                self._visit(statement.body, loops, guard & statement.condition)
                if statement.orelse:
                    self._visit(statement.orelse, loops, guard & ~statement.condition)
            elif isinstance(statement, Region):
                self._visit(statement.body, loops, guard)
            else:
                var, values, domain = self._range(statement)
                self.trips[statement] = Iterations({**loops, var: values}, guard & domain, ALWAYS).total()
                self._visit(statement.blocks[0], {**loops, var: values}, guard & domain)

    def _range(self, loop: Statement) -> tuple[Var, range, Predicate]:
        if isinstance(loop, Loop):
            axis, var = loop.axis, loop.axis.var
            if not isinstance(axis.stop, Access):
                return var, var.values, axis.domain()
            self.unbounded.append(loop)
            first = axis.start.bounds()[0]
            return var, range(first, first + 1), ALWAYS
        if isinstance(loop, DeviceFor) and loop.values is not None:
            return Var("", 0, 0), loop.values, ALWAYS
        self.unbounded.append(loop)
        return Var("", 0, 0), range(1), ALWAYS

    def _fill(self, alloc: Alloc, loops: Mapping[Var, range], guard: Predicate) -> None:
        """`nl.zeros` and the like are a memset of each block."""
        tensor = alloc.tensor
        if alloc.fill is None or self._only_starts_a_sum(alloc):
            return
        tile = Access.whole(Tensor(tensor.shape[tensor.par_dim :], tensor.dtype, tensor.memory))
        op = ir.MemsetOp(dst=tile, value=alloc.fill) if tensor.memory.on_chip else ir.DMACopyOp(dst=tile, src=tile)
        self._add(alloc, op, {**loops, Var("", 0, 0): range(tensor.size // max(1, tile.size))}, guard)

    def _only_starts_a_sum(self, alloc: Alloc) -> bool:
        """Zeroed PSUM is how Beta 1 spells an accumulation, whose first matmul overwrites it."""
        writers = [use.statement for use in self._uses.of[alloc.tensor] if use.is_write]
        is_summed = bool(writers) and all(isinstance(op, ir.MatMulOp) for op in writers)
        return alloc.fill == 0 and alloc.tensor.memory is Memory.psum and is_summed

    def _add(self, statement: Statement, op: ir.Instruction, loops: Mapping[Var, range], guard: Predicate) -> None:
        runs = Iterations(loops, guard, op.mask)
        self.is_sampled |= runs.is_sampled
        if not (count := runs.total()):
            return
        masks = {id(tile): op.mask_of(operand, tile) for operand, tile in op.tiles(op.operands)}
        work = work_of(op, lambda tile: runs.sizes(tile.shape, masks[id(tile)]))
        load = self.of[statement] = Load(count)
        if work is None:
            load.unpriced[" ".join([op.mnemonic, *expanded_operators(op)])] = count
        else:
            load.work[engine_of(op)] = runs.total(work)
