"""What the porting passes are made of: rules that replace one instruction, and the pieces that they replace it with."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from penguin_ir import instructions as ir
from penguin_ir.access import Access, identity_index
from penguin_ir.affine import ALWAYS, NEVER, ZERO, Constraint, Expr, Predicate, Var, tile_index
from penguin_ir.diagnostics import KernelError
from penguin_ir.dtypes import DType
from penguin_ir.enums import AxisType, Memory
from penguin_ir.function import Alloc, Axis, Block, If, Loop, Statement, walk
from penguin_ir.instructions import Instruction
from penguin_ir.passes.rewrite import map_accesses, map_blocks
from penguin_ir.targets import Target
from penguin_ir.tensor import Shape, Tensor

S = TypeVar("S", bound=Statement)


class Place(NamedTuple):
    """Where an instruction stands."""

    target: Target
    carries_sums: bool = False  # Whether some instruction of the kernel goes on from an engine's accumulators.
    known: tuple[Constraint, ...] = ()  # Some of what the branches and loops around it guarantee.

    def under(self, condition: Predicate) -> Place:
        return self._replace(known=self.known + condition.clauses[0]) if len(condition.clauses) == 1 else self


# Gives what takes the place of an instruction, or None to leave it.
Rule = Callable[[Instruction, Place], Block | None]


def cannot_port(statement: Statement, problem: str, fix: str) -> KernelError:
    name = f"{statement.mnemonic}: " if isinstance(statement, Instruction) else ""
    return KernelError("cannot-port", name + problem, fix, statement.source)


def changed(statement: S, **fields: Any) -> S:
    return dataclasses.replace(statement, **fields)


def expand(block: Block, rules: Sequence[Rule], here: Place) -> Block:
    """Replaces each instruction by what the first rule to take it gives, and so on until no rule does."""
    done: Block = []
    for statement in block:
        if isinstance(statement, Instruction):
            new = next((new for rule in rules if (new := rule(statement, here)) is not None), None)
            for made in walk(new or ()):
                made.source = statement.source
            done += [statement] if new is None else expand(new, rules, here)
        elif isinstance(statement, If):
            condition = undecided(statement.condition, here.known)
            if (holds := condition.decided()) is not None:
                done += expand(statement.body if holds else statement.orelse, rules, here)
                continue
            body = expand(statement.body, rules, here.under(condition))
            orelse = statement.orelse and expand(statement.orelse, rules, here.under(~condition))
            done += [If(condition, body, orelse, source=statement.source)] if body or orelse else []
        else:
            inside = here.under(statement.axis.domain()) if isinstance(statement, Loop) else here
            done.append(map_blocks(statement, lambda body, inside=inside: expand(body, rules, inside)))  # type: ignore[misc]
    return done


def scratch(
    like: Access, role: str, dtype: DType | None = None, shape: Shape = (), memory: Memory = Memory.sbuf
) -> tuple[Alloc, Access]:
    """A new tile on chip, named after the tensor that it serves."""
    name = f"{like.tensor.name}_{role}"
    tensor = Tensor(shape or like.shape, dtype or like.dtype, memory, name=name)
    return Alloc(tensor), Access.whole(tensor)


def copy(dst: Access, src: Access) -> Instruction:
    on_chip = dst.tensor.memory.on_chip and src.tensor.memory.on_chip
    return ir.TensorCopyOp(dst=dst, src=src) if on_chip else ir.DMACopyOp(dst=dst, src=src)


def staged(op: Instruction, name: str, role: str, dtype: DType | None = None, memory: Memory = Memory.sbuf) -> Block:
    """The instruction with a new tile for one operand, and the copy into or out of that tile."""
    access = getattr(op, name)
    alloc, tile = scratch(access, role, dtype, memory=memory)
    moved = changed(op, **{name: tile})
    if all(operand.name != name for operand in op.outputs):
        return [alloc, copy(tile, access), moved]
    keeps_some = op.combiner or op.writes_partly or op.skips
    return [alloc, *[copy(tile, access)] * bool(keeps_some), moved, copy(access, tile)]


def mirrored(access: Access) -> tuple[Block, Instruction, Access]:
    """What copies an access's whole tile into SBUF, what copies it back, and the same access there."""
    tensor, listed = access.tensor, access.tensor.par_dim
    shape = tensor.shape[listed:]
    tile = Access(tensor, tensor.dtype, tensor.shape, access.index[:listed] + identity_index(shape), shape)
    alloc, mirror = scratch(tile, "copy")
    moved = access._replace(
        tensor=mirror.tensor,
        dims=access.dims[listed:],
        index=access.index[listed:],
        indirect=tuple((dim - listed, indices) for dim, indices in access.indirect),
    )
    return [alloc, copy(mirror, tile)], copy(tile, mirror), moved


def is_dma(op: Instruction) -> bool:
    return isinstance(op, ir.DMACopyOp | ir.DMATransposeCopy | ir.AtomicRMWOp | ir.DMAComputeOp)


def narrowed(op: Instruction, axis: int, start: Expr, size: int) -> Instruction:
    """The instruction on `size` positions along one axis of its domain."""
    domain, fields = op.domain, dict[str, Any]()
    for operand, access in op.tiles(op.operands):
        if operand.name == "dst" and not isinstance(op, ir.StreamShuffleInst):
            access = access.reshape(op.result_shape())
        elif op.layout(operand) is ir.Layout.TILE:
            access = access.reshape(domain)
        if axis in (axis_map := op.axis_map(operand, access)):
            access = access.view(*_window(access.shape, axis_map.index(axis), start, size))
        fields[operand.name] = access
    position, _ = _window(domain, axis, start, size)
    for name in ("mask", *op.defaults):
        if isinstance(value := getattr(op, name), Expr | Predicate):
            fields[name] = value.at(position)
    if isinstance(op, ir.RangeSelect) and axis:
        if len(domain) > 2:
            raise cannot_port(op, "a mask on one of several free axes would renumber them", "reshape it to two axes")
        fields["range_start"] = op.range_start + (start if start.terms else start.const)
    return changed(op, **fields)


def _window(shape: Shape, axis: int, start: Expr, size: int) -> tuple[list[Expr], Shape]:
    position = list(identity_index(shape))
    position[axis] = start + tile_index(axis, size)
    return position, (*shape[:axis], size, *shape[axis + 1 :])


def undecided(predicate: Predicate, known: Sequence[Constraint] = ()) -> Predicate:
    """Without the comparisons that what is known, or the ranges of their variables, settle."""

    def settled(constraint: Constraint) -> Predicate:
        gaps = (constraint.expr - other.expr for other in known if not constraint.is_equality)
        holds = constraint in known or any(not gap.terms and gap.const >= 0 for gap in gaps) or constraint.decided()
        return Predicate([(constraint,)]) if holds is None else ALWAYS if holds else NEVER

    return predicate.map(settled)


def partition_group(count: int) -> int:
    """An engine that works on this many partitions starts only at a multiple of what this gives."""
    return 32 if count <= 32 else 64 if count <= 64 else 128


def control_variables(statement: Statement) -> list[Var]:
    """The variables that the statement itself mentions, other than in an index."""
    if isinstance(statement, If):
        return list(statement.condition.variables())
    if isinstance(statement, Loop):
        return [*statement.axis.start.variables(), *statement.axis.stop.variables()]
    return list(statement.scalar_variables()) if isinstance(statement, Instruction) else []


def counted_loop(name: str, count: int) -> Loop:
    return Loop(Axis.over(name, AxisType.Sequential, ZERO, Expr(count)), [])


def looped(op: Instruction, axis: int) -> Block:
    """One instruction for each position along an axis. It is slow, and the last resort."""
    block, (result, dst) = Block(), next(op.tiles(op.outputs))

    def saved(access: Access) -> Access:
        """An instruction reads everything before it writes, and so must the loop."""
        if not access.tensor.memory.on_chip:
            problem = f"`{dst.tensor.name}` is copied within itself, and today that takes several steps"
            raise cannot_port(op, problem, "load it into a tile, then store that")
        there, _, moved = mirrored(access)
        block.extend(there)
        return moved

    op = map_accesses(op, lambda access: saved(access) if access.tensor is dst.tensor and access != dst else access)
    # An input may be `dst` itself only if each element is read by the step that writes it.
    for operand, access in list(op.tiles(op.inputs)):
        if access == dst and op.axis_map(operand, access) != op.axis_map(result, dst):
            op = changed(op, **{operand.name: saved(access)})
    loop = counted_loop("column" if axis else "row", op.domain[axis])
    loop.body.append(narrowed(op, axis, Expr.of(loop.axis.var), 1))
    return [*block, loop]
