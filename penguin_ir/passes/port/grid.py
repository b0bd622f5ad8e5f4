"""Turns the launch grid into loops, on two cores if the grid asked for them."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.affine import ZERO, Expr, Predicate, Var
from penguin_ir.enums import BITVEC_OPS, AxisType, Engine, Memory
from penguin_ir.function import Alloc, Axis, Block, Function, GridAxis, If, Loop, Region, Statement, walk
from penguin_ir.passes.port.blocks import replace_tensors
from penguin_ir.passes.port.building import cannot_port, changed, control_variables
from penguin_ir.passes.port.structure import is_device_loop
from penguin_ir.passes.rewrite import map_blocks
from penguin_ir.tensor import Tensor

_BARRIERS = ir.SyncProgramOp, ir.AllReduceOp


def grid_to_loops(function: Function) -> Function:
    _check_constants(function.body)
    function = _with_shared_results(function)
    shared: Block = [s for s in walk(function.body) if _is_shared(s)]
    body = _without_shared(function.body)
    # Programs that wait for one another, or add into one place, take turns on a single core.
    takes_turns = any(isinstance(s, (*_BARRIERS, ir.AtomicRMWOp)) for s in walk(body))
    sharded = None if takes_turns else next((axis for axis in function.grid if _run_length(axis)), None)
    core = GridAxis.over("core", ((2 if sharded else 1, AxisType.Shard),))
    if sharded and sharded.size == 2:
        core = GridAxis(sharded.var, core.factors)
    if any(isinstance(statement, _BARRIERS) for statement in walk(body)):
        return _in_phases(dataclasses.replace(function, body=_allocating_outside_regions(body)), shared, core)
    for axis in reversed(function.grid):
        body = _on_own_core(axis, core.var, body) if axis is sharded else _over([axis], body)
    return dataclasses.replace(function, grid=(core,), body=shared + body)


def _check_constants(body: Block) -> None:
    """Each run of its allocation gives a Beta 1 program a fresh copy. Today there is one, for all."""
    for op in walk(body):
        for tile in op.written() if isinstance(op, ir.Instruction) else ():
            if tile.tensor.constant is not None:
                raise cannot_port(op, f"the constant `{tile.tensor.name}` is written", "write to a copy of it")


def _with_shared_results(function: Function) -> Function:
    private = {access.tensor for access in function.results() if access.tensor.memory is Memory.private_hbm}
    shared = {tensor: dataclasses.replace(tensor, memory=Memory.shared_hbm) for tensor in private}
    return replace_tensors(function, shared, lambda access, new: access._replace(tensor=new))


def _is_shared(statement: Statement) -> bool:
    return isinstance(statement, Alloc) and (
        statement.tensor.memory is Memory.shared_hbm or statement.tensor.constant is not None
    )


def _without_shared(block: Block) -> Block:
    return [map_blocks(statement, _without_shared) for statement in block if not _is_shared(statement)]


def _run_length(axis: GridAxis) -> int:
    """How many consecutive programs go to one core; 0 unless the axis can be split over two."""
    sizes = [size for size, _ in axis.factors]
    splits = (at for at, (size, kind) in enumerate(axis.factors) if kind is AxisType.Shard and size % 2 == 0)
    return next((math.prod(sizes[at:]) // 2 for at in splits), 0)


def _over(grid: Sequence[GridAxis], body: Block) -> Block:
    for axis in reversed(grid):
        body = [Loop(Axis(axis.var, AxisType.Sequential, ZERO, Expr(axis.size)), body)]
    return body


def _on_own_core(axis: GridAxis, core: Var, body: Block) -> Block:
    run, own = _run_length(axis), Expr.of(core)
    if axis.var is core:
        return body
    if run == 1:
        return [Loop(Axis(axis.var, AxisType.Sequential, own, Expr(axis.size), 2), body)]
    if 2 * run == axis.size:
        return [Loop(Axis(axis.var, AxisType.Sequential, own * run, own * run + run), body)]
    return _over([axis], [If(Predicate.of(Expr.of(axis.var) // run % 2 - own, is_equality=True), body, [])])


def _allocating_outside_regions(block: Block) -> Block:
    """A region's tensors outlive it, and so may cross a barrier that comes after it."""
    done: Block = []
    for statement in block:
        statement = map_blocks(statement, _allocating_outside_regions)
        if isinstance(statement, Region):
            done += [s for s in statement.body if isinstance(s, Alloc)]
            statement = changed(statement, body=[s for s in statement.body if not isinstance(s, Alloc)])
        done.append(statement)
    return done


def _in_turn(grid: Sequence[GridAxis], phase: Block) -> Block:
    """Programs that take turns share the engines' accumulators, so no sum in those can cross a barrier."""
    started: set[Engine] = set()
    for op in walk(phase) if any(axis.size > 1 for axis in grid) else ():
        if isinstance(op, ir.Instruction) and op.uses_accumulators:
            if op.reads_accumulators and op.engines[0] not in started:
                problem = "programs now run in turn, and cannot keep a sum in an engine's accumulators over a barrier"
                raise cannot_port(op, problem, "read it out with reduce_res before the barrier, and start a new one")
            started.add(op.engines[0])
    return _over(grid, phase)


def _in_phases(function: Function, shared: Block, core: GridAxis) -> Function:
    """Runs every program up to a barrier, then every program up to the next. A tile that crosses one is per program."""
    grid, program_ids = function.grid, {axis.var for axis in function.grid}
    per_program: dict[Tensor, Tensor] = {}

    def phased(block: Block) -> Block:
        made: Block = []
        phase: Block = []
        for at, statement in enumerate(block):
            if not any(isinstance(nested, _BARRIERS) for nested in walk([statement])):
                phase.append(statement)
                continue
            if is_device_loop(statement) or not program_ids.isdisjoint(control_variables(statement)):
                problem = "programs now run in turn, and cannot meet in a device loop, or only in some of them"
                barrier = next(nested for nested in walk([statement]) if isinstance(nested, _BARRIERS))
                raise cannot_port(barrier, problem, "let every program reach the same call")
            later = {access.tensor for nested in walk(block[at:]) for access in nested.accesses()}
            lasting = [s for s in phase if isinstance(s, Alloc) and s.tensor in later]
            per_program.update((alloc.tensor, _one_for_each(alloc.tensor, grid)) for alloc in lasting)
            made += lasting
            before, phase = [s for s in phase if s not in lasting], []
            if isinstance(statement, ir.AllReduceOp):
                total, fold, share = _all_reduce(statement, grid)
                made.append(total)
                before, phase = [*before, fold], [share]
            made += _in_turn(grid, before) + [map_blocks(statement, phased)] * bool(statement.block_names)
        return made + _in_turn(grid, phase)

    function = dataclasses.replace(function, grid=(core,), body=shared + phased(function.body))
    return replace_tensors(function, per_program, lambda access, new: _own(access, new, grid))


def _all_reduce(op: ir.AllReduceOp, grid: Sequence[GridAxis]) -> tuple[Alloc, Statement, Statement]:
    groups = [axis for at, axis in enumerate(grid) if at not in op.program_axes]
    dtype = op.x.dtype if op.op in BITVEC_OPS else dtypes.float32
    tile = Tensor(op.x.shape, dtype, Memory.sbuf, name=f"{op.dst.tensor.name}_total")
    total = _own(Access.whole(tile), _one_for_each(tile, groups), groups)
    fold = ir.NeuronReduceMacro(dst=total, x=op.x, op=op.op, loop_indices=(), mask=op.mask)
    made = Alloc(total.tensor), fold, ir.TensorCopyOp(dst=op.dst, src=total, mask=op.mask)
    for statement in made:
        statement.source = op.source
    return made


def _one_for_each(tensor: Tensor, grid: Sequence[GridAxis]) -> Tensor:
    shape = (*(axis.size for axis in grid), *tensor.shape)
    return dataclasses.replace(
        tensor, shape=shape, par_dim=tensor.memory.on_chip * (len(grid) + tensor.par_dim), placement=None
    )


def _own(access: Access, tensor: Tensor, grid: Sequence[GridAxis]) -> Access:
    return access._replace(
        tensor=tensor,
        dims=tensor.shape[: len(grid)] + access.dims,
        index=(*(Expr.of(axis.var) for axis in grid), *access.index),
        indirect=tuple((dim + len(grid), indices) for dim, indices in access.indirect),
    )
