"""Turns the loops that a tile's value controls into loops on registers."""

from __future__ import annotations

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.affine import ZERO, Expr, Var
from penguin_ir.enums import ALUOpcode, Memory
from penguin_ir.function import Alloc, Block, DeviceFor, DeviceWhile, DoWhile, Loop, Statement, walk
from penguin_ir.passes.port.building import cannot_port, control_variables, copy, scratch
from penguin_ir.passes.port.views import flattened
from penguin_ir.passes.rewrite import map_accesses, map_blocks
from penguin_ir.tensor import Tensor


def loops_on_registers(block: Block) -> Block:
    done: Block = []
    for statement in block:
        statement = map_blocks(statement, loops_on_registers)
        new = [statement]
        if isinstance(statement, DoWhile):
            new = _while_loop(statement)
        elif isinstance(statement, Loop) and isinstance(statement.axis.stop, Access):
            new = _counted_loop(statement, statement.axis.stop)
        for made in walk(new) if new[0] is not statement else ():
            made.source = made.source or statement.source
        done += new
    return done


def _register(name: str) -> Access:
    return Access.whole(Tensor((1, 1), dtypes.int32, Memory.register, name=name))


def _while_loop(loop: DoWhile) -> Block:
    """Today's loop tests first, so its register starts at 1."""
    assert loop.condition is not None
    again, flag, body = _register("again"), loop.condition, list(loop.body)
    if flag.dtype is not dtypes.int32:
        (first, value), (second, test) = scratch(flag, "value", dtypes.float32), scratch(flag, "flag", dtypes.int32)
        body += [first, second, copy(value, flag)]
        body.append(ir.TensorScalarPtrOp(dst=test, data=value, op0=ALUOpcode.not_equal, operand0=0))
        flag = test
    body.append(ir.RegisterLoadOp(dst=again, src=flag))
    start = ir.RegisterMoveOp(dst=again, src=1)
    return [Alloc(again.tensor), start, DeviceWhile(_register("condition").tensor, body, again, again)]


def _counted_loop(loop: Loop, stop: Access) -> Block:
    axis = loop.axis
    if axis.step < 0:
        raise cannot_port(loop, "today's device loops only count upwards", "count up, and subtract from the end")
    counter, bound = _register(axis.var.name), _register(f"{axis.var.name}_stop")
    for statement in walk(loop.body):
        if axis.var in control_variables(statement):
            raise _only_offsets(statement, axis.var)

    def offset_by_counter(access: Access) -> Access:
        if axis.var not in access.variables():
            return access
        flat = flattened(access)
        stride = flat.index[-1].coefficient(axis.var)
        start = flat.index[-1] - Expr.of(axis.var) * stride
        if stride < 1 or access.indirect or axis.var in start.variables():
            raise _only_offsets(loop, axis.var)
        if axis.var.low < 0:
            problem = f"`{axis.var.name}` starts below zero, and today an offset cannot be negative"
            raise cannot_port(loop, problem, "count from 0, and move the indices to match")
        counts = Access(counter.tensor, dtypes.int32, (1,), (ZERO,), access.shape)
        listed = access.tensor.par_dim
        return flat._replace(index=(*flat.index[:-1], start), indirect=((listed, counts),), indirect_stride=stride)

    body = map_accesses(loop.body, offset_by_counter)
    device_loop = DeviceFor(counter.tensor, body, axis.start, bound, axis.step)  # type: ignore[arg-type]
    return [Alloc(bound.tensor), ir.RegisterLoadOp(dst=bound, src=stop), device_loop]


def _only_offsets(statement: Statement, var: Var) -> Exception:
    problem = f"`{var.name}` counts a device loop, and today such a counter can only be an operand's one rising offset"
    return cannot_port(statement, problem, "keep the count in a tile, or give the loop a fixed bound")
