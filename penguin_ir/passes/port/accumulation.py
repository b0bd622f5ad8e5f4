"""Says of each accumulating instruction whether it starts a sum or adds to one.

Beta 1 adds into zeroed PSUM. Today that is undefined on trn1 and trn2: the first matmul must overwrite.
"""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.affine import ZERO, Expr, Predicate, Var
from penguin_ir.analysis.uses import Use, Uses
from penguin_ir.enums import BITVEC_OPS, ALUOpcode, Engine, Memory
from penguin_ir.function import Alloc, Block, Function, If, Loop, Number, Statement, walk
from penguin_ir.passes.port.building import cannot_port, changed, control_variables, scratch
from penguin_ir.passes.port.predication import identity
from penguin_ir.passes.port.structure import is_device_loop
from penguin_ir.passes.port.views import offset_in_tile, suits_an_engine
from penguin_ir.passes.rewrite import map_blocks

Point = dict[Var, int]


def _replaced(block: Block, new: dict[Statement, Block]) -> Block:
    for old, made in new.items():
        for statement in walk(made):
            statement.source = old.source

    def replaced(block: Block) -> Block:
        return [made for old in block for made in (new[old] if old in new else [map_blocks(old, replaced)])]

    return replaced(block)


def start_loop_reductions(function: Function) -> Function:
    """A `loop_reduce` becomes a `tensor_tensor` into a tile that starts from the operator's identity."""
    uses = Uses(function.body)
    new: dict[Statement, Block] = {}
    starts: dict[Alloc, Number] = {}
    for op in walk(function.body):
        if not isinstance(op, ir.NeuronReduceMacro):
            continue
        alloc, dst = uses.allocations[op.dst.tensor][0], op.dst.reshape(op.x.shape)
        # Left to choose, the compiler would add 32-bit integers exactly, and `loop_reduce` does not.
        engine = Engine.unknown if dst.dtype.is_float or op.op in BITVEC_OPS else Engine.vector
        new[op] = [ir.TensorTensorOp(dst=dst, data1=dst, data2=op.x, op=op.op, engine=engine, mask=op.mask)]
        start = identity(op.op, dst.dtype)
        if alloc.fill is None and starts.setdefault(alloc, start) != start:
            problem = f"parts of `{dst.tensor.name}` are reduced by operators that start from different values"
            raise cannot_port(op, problem, "give each operator a tensor of its own")
    new |= {alloc: [changed(alloc, fill=start)] for alloc, start in starts.items()}
    return dataclasses.replace(function, body=_replaced(function.body, new))


def explicit_accumulation(function: Function) -> Function:
    uses, returned = Uses(function.body), function.returned_tensors()
    new: dict[Statement, Block] = {}
    for tensor, (alloc, path) in uses.allocations.items():
        sums = {use.statement: use for use in uses.of[tensor] if use.is_write and _adds(use.statement)}
        if not sums and (tensor.memory is not Memory.psum or alloc.fill is None):
            continue
        try:
            history = _History(Use(alloc, Access.whole(tensor), True, path), uses.of[tensor])
            new |= {op: _accumulating(op, history.condition(use)) for op, use in sums.items()}
            new[alloc] = [alloc if history.reads_fill or tensor in returned else changed(alloc, fill=None)]
        except _NoPattern:
            new |= {op: _added_outside(op) for op in sums}
            new[alloc] = [changed(alloc, fill=alloc.fill or 0)]
    return dataclasses.replace(function, body=_replaced(function.body, new))


def _adds(statement: Statement) -> bool:
    return isinstance(statement, ir.MatMulOp) and statement.accumulate is not False


def _accumulating(op: Statement, when: bool | Predicate) -> Block:
    if isinstance(when, bool) or len(list(when.constraints())) == 1:
        return [changed(op, accumulate=when)]
    return [If(when, [changed(op, accumulate=True)], [changed(op, accumulate=False)])]


def _added_outside(op: Statement) -> Block:
    """The product on its own, then an addition on the Vector engine, which can add to anything."""
    assert isinstance(op, ir.MatMulOp)
    alloc, product = scratch(op.dst, "product", dtypes.float32, memory=Memory.psum)
    total = ir.TensorTensorOp(dst=op.dst, data1=op.dst, data2=product, op=ALUOpcode.add)
    return [alloc, changed(op, dst=product, accumulate=False), total]


class _NoPattern(Exception):
    """The Tensor engine cannot do this accumulation, or no simple condition tells its first step."""


class _History:
    """Follows what last wrote each element of a PSUM tensor, with a bit for each element of each tile."""

    def __init__(self, alloc: Use, uses: Sequence[Use]) -> None:
        tensor = alloc.access.tensor
        assert isinstance(alloc.statement, Alloc)
        is_on_device = any(is_device_loop(statement) for use in uses for statement, _ in use.path[len(alloc.path) :])
        if is_on_device or alloc.statement.fill or tensor.dtype is not dtypes.float32:
            raise _NoPattern
        if not all(suits_an_engine(use.access) for use in uses if use.is_write):
            raise _NoPattern  # Such a write will go through SBUF, and take the whole tile with it.
        self.depth = len(alloc.path)
        self.places = {use.access: _place(use.access) for use in uses}
        self.relevant = {var for use in uses for var in use.access.variables()}
        self.relevant.update(var for use in uses for around, _ in use.path for var in control_variables(around))
        self.summed: dict[int, int] = {}
        self.others: dict[int, int] = {}  # Holding anything but a sum or zero.
        self.zeroed: dict[int, int] = {}
        self.reads_fill = False
        self.adds: dict[Statement, list[tuple[Point, bool]]] = {use.statement: [] for use in uses}
        self._run([alloc, *(use for use in uses if use.is_write or not _adds(use.statement))], 0, {})

    def _run(self, uses: list[Use], depth: int, point: Point) -> None:
        for step, group in itertools.groupby(uses, lambda use: use.path[depth : depth + 1]):
            inside = list(group)
            if not step:
                for use in inside:
                    self._touch(use, point)
                continue
            statement, arm = step[0]
            for each in self._entries(statement, arm, depth, point):
                self._run(inside, depth + 1, each)

    def _entries(self, statement: Statement, arm: int, depth: int, point: Point) -> Iterator[Point]:
        if isinstance(statement, If):
            yield from [point] * (bool(statement.condition.evaluate(point)) != bool(arm))
        elif isinstance(statement, Loop) and isinstance(statement.axis.stop, Expr):
            axis = statement.axis
            values = range(axis.start.evaluate(point), statement.axis.stop.evaluate(point), axis.step)
            is_alike = depth < self.depth and axis.var not in self.relevant
            yield from (point | {axis.var: value} for value in (values[:1] if is_alike else values))
        elif isinstance(statement, Loop) and statement.axis.var in self.relevant:
            raise _NoPattern
        else:
            yield point

    def _touch(self, use: Use, point: Point) -> None:
        op = use.statement
        if isinstance(op, Alloc):
            self.summed, self.others, self.zeroed = {}, {}, {}
            return
        slot, start, pattern = self.places[use.access]
        tile, bits = slot.evaluate(point), pattern << start.evaluate(point)
        summed, others, zeroed = (state.get(tile, 0) for state in (self.summed, self.others, self.zeroed))
        if not use.is_write or (isinstance(op, ir.Instruction) and op.writes_partly):
            self.reads_fill |= bits & (summed | others | zeroed) != bits
        if not use.is_write:
            return
        if _adds(op):
            if bits & others or bits & summed not in (0, bits):
                raise _NoPattern
            self.adds[op].append((point, bool(bits & summed)))
        is_sum = isinstance(op, ir.MatMulOp) and not op.is_transpose or _adds(op)
        is_zero = isinstance(op, ir.MemsetOp) and op.value == 0
        self.summed[tile] = summed | bits if is_sum else summed & ~bits
        self.others[tile] = others & ~bits if is_sum or is_zero else others | bits
        self.zeroed[tile] = zeroed | bits * is_zero

    def condition(self, use: Use) -> bool | Predicate:
        """When the matmul adds to an earlier one."""
        seen = self.adds[use.statement]
        if len({adds for _, adds in seen}) < 2:
            return any(adds for _, adds in seen)
        for candidate in _candidates(use, self.depth, [point for point, adds in seen if adds]):
            if all(candidate.evaluate(point) == adds for point, adds in seen):
                return candidate
        raise _NoPattern


def _candidates(use: Use, depth: int, adding: list[Point]) -> Iterator[Predicate]:
    """That some loop has begun, and perhaps that a branch was taken before too."""
    axes = [statement.axis for statement, _ in use.path[depth:] if isinstance(statement, Loop)]
    progress = {axis.var: (Expr.of(axis.var) - axis.start) * (1 if axis.step > 0 else -1) for axis in axes}
    own = set(use.access.variables())
    steps = sum((expr for var, expr in progress.items() if var not in own), ZERO)
    begun = Predicate.of(steps - 1)
    yield begun
    for expr in (steps, *progress.values()):
        yield Predicate.of(expr - min(expr.evaluate(point) for point in adding))
    for statement, arm in use.path[depth:]:
        if isinstance(statement, If):
            for constraint in (~statement.condition if arm else statement.condition).constraints():
                step = max((abs(constraint.expr.coefficient(axis.var) * axis.step) for axis in axes), default=0)
                taken_before = Predicate.of(constraint.expr - step)
                yield from (taken_before, begun & taken_before)


def _place(access: Access) -> tuple[Expr, Expr, int]:
    """The tile in the list, the first element in that tile, and a bit for each element from there on."""
    split = offset_in_tile(access).split_tile_axes()
    if split is None or access.indirect or access.dtype.itemsize != access.tensor.dtype.itemsize:
        raise _NoPattern
    start, steps = split
    start += sum(step * axis.high for axis, step in steps.items() if step < 0)
    return (
        access.index[0] * access.tensor.par_dim,
        start,
        _bits(tuple((axis.size, abs(step)) for axis, step in steps.items())),
    )


@functools.lru_cache(maxsize=256)
def _bits(axes: tuple[tuple[int, int], ...]) -> int:
    bits = 1
    for size, step in reversed(axes):
        bits = functools.reduce(int.__or__, (bits << at * step for at in range(size)))
    return bits
