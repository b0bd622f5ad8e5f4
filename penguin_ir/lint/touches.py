"""Every read and write of each tensor, and how far its elements are known without values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from penguin_ir import instructions as ir
from penguin_ir.access import Access, row_major_index
from penguin_ir.affine import ALWAYS, Expr, Predicate, Var, tile_index
from penguin_ir.analysis.timeline import Count, Site, Timeline
from penguin_ir.function import Function, Loop, walk
from penguin_ir.instructions import Instruction, Layout, Operand
from penguin_ir.instructions.microscaling import BLOCK_PARTITIONS
from penguin_ir.targets import GPSIMD_PARTITIONS, QUADRANT
from penguin_ir.tensor import Tensor

SCALE_ROWS = QUADRANT // BLOCK_PARTITIONS

# Operands of which values, or code that is not ours, decide the part that is used.
_PARTLY_USED: dict[type[Instruction], tuple[str, ...]] = {
    ir.TensorCopyPredicated: ("dst", "src"),
    ir.TensorSelect: ("x", "y"),
    ir.SelectReduce: ("on_true",),
    ir.RangeSelect: ("on_true_tile",),
    ir.RegisterAffineSelect: ("on_true_tile",),
    ir.IndirectCopy: ("src_buffer", "index"),
    ir.PoolGather: ("data",),
    ir.StreamShuffleInst: ("src",),
    ir.CustomOp: ("srcs", "dsts"),
    ir.ExtendedInst: ("mem_reads", "mem_writes"),
    ir.AllGatherVOp: ("srcs", "dsts"),
    ir.AllToAllVOp: ("srcs", "dsts"),
    ir.RandomSeedOp: ("seed",),
}


class Touch(NamedTuple):
    """One operand at one site. An instruction that merges its result into `dst` only writes it."""

    site: Site
    role: str  # The operand's name, "index" for run-time indices, or "result" for what the caller reads.
    access: Access
    mask: Predicate  # Over the access's own axes.
    is_write: bool
    is_certain: bool  # Otherwise it touches these elements at most.
    is_located: bool = True  # Otherwise values choose its place, and `access` is all that it might reach.


def touches_by_tensor(function: Function, timeline: Timeline) -> dict[Tensor, list[Touch]]:
    loops = (statement for statement in walk(function.body) if isinstance(statement, Loop))
    run_time = {loop.axis.var for loop in loops if isinstance(loop.axis.stop, Access)}
    found: dict[Tensor, list[Touch]] = defaultdict(list)
    for site in timeline.sites:
        for touch in touches_of(site):
            if run_time and _depends_on(touch, run_time):
                touch = anywhere(touch, Access.whole(touch.access.tensor))
            elif touch.access.indirect:
                touch = anywhere(touch, _reach(touch.access))
            found[touch.access.tensor].append(touch)
    return found


def anywhere(touch: Touch, reach: Access) -> Touch:
    return touch._replace(access=reach, mask=ALWAYS, is_certain=False, is_located=False)


def _reach(access: Access) -> Access:
    """A box around all that an access could touch, whatever its run-time indices are."""
    chosen, ranges = dict(access.indirect), []
    for dim, (expr, size) in enumerate(zip(access.index, access.dims, strict=True)):
        low, high = expr.bounds()
        if dim in chosen:  # Counts of a stride are never negative, and other indices may be.
            low, high = low if access.indirect_stride else 0, size - 1
        ranges.append(range(min(max(low, 0), size - 1), max(min(high, size - 1), 0) + 1))
    index = tuple(tile_index(dim, len(own)) + own.start for dim, own in enumerate(ranges))
    return Access(access.tensor, access.dtype, access.dims, index, tuple(map(len, ranges)))


def _depends_on(touch: Touch, variables: set[Var]) -> bool:
    used = (*touch.access.variables(), *touch.mask.variables(), *touch.site.guard.variables())
    return not variables.isdisjoint(used)


def touches_of(site: Site) -> Iterator[Touch]:
    op = site.statement
    if not isinstance(op, Instruction):
        yield from (Touch(site, "bound", access, ALWAYS, False, False) for access in op.accesses())
        return
    if isinstance(op, ir.CoreBarrierOp):
        return
    may_skip = op.skips and any(access.indirect for access in op.accesses())
    for operand, access in op.tiles(op.operands):
        mask, is_exact = _mask(op, operand, access)
        used = _used_part(op, operand.name, access)
        is_certain = is_exact and not may_skip and operand.name not in _PARTLY_USED.get(type(op), ())
        placed = access if may_skip else _at_count(access, site)
        yield Touch(site, operand.name, placed, mask if used is ALWAYS else mask & used, operand.is_written, is_certain)
        for _, indices in access.indirect:
            yield Touch(site, "index", indices, mask, False, is_exact)


def _at_count(access: Access, site: Site) -> Access:
    """An offset that is a device loop's own count is known without values."""
    if len(access.indirect) != 1:
        return access
    ((dim, offset),) = access.indirect
    for var, *_ in site.levels:
        # A negative offset is out of bounds, whatever it is added to.
        if isinstance(var, Count) and var.register is offset.tensor and var.low >= 0:
            moved = access.index[dim] + Expr.of(var) * access.indirect_stride
            index = (*access.index[:dim], moved, *access.index[dim + 1 :])
            return access._replace(index=index, indirect=(), indirect_stride=0)
    return access


def _mask(op: Instruction, operand: Operand, access: Access) -> tuple[Predicate, bool]:
    """The mask over an operand's axes, and whether it selects no more than the instruction touches."""
    if not op.mask.tile_axes():
        return ALWAYS, True  # The site's guard has it.
    mapped = set(op.axis_map(operand, access))
    spanned = ({axis.position for axis in constraint.expr.tile_axes()} for constraint in op.mask.constraints())
    is_joint = any(len(axes) > 1 and not axes <= mapped for axes in spanned)
    is_own = op.layout(operand) is Layout.OWN and mapped == {None}
    return op.mask_of(operand, access), not is_own and not is_joint


def _used_part(op: Instruction, name: str, access: Access) -> Predicate:
    """The elements that an instruction uses, if it always leaves the others alone."""
    partition = tile_index(0, access.partitions)
    if isinstance(op, ir.NonzeroWithCountOp):
        return Predicate.of(partition % GPSIMD_PARTITIONS, is_equality=True)
    if isinstance(op, ir.TopKOp):
        column = row_major_index(access.shape) - partition * access.free_size
        position = column * GPSIMD_PARTITIONS + partition % GPSIMD_PARTITIONS
        return Predicate.of((op.n if name == "src" else op.k) - 1 - position)
    if isinstance(op, ir.QuantizeMXOp | ir.MatMulMXOp) and name.endswith("_scale"):
        data = getattr(op, name.removesuffix("_scale"))
        is_scale = Predicate.of(SCALE_ROWS - 1 - partition % QUADRANT)
        return is_scale & Predicate.of(data.partitions - 1 - partition)
    if isinstance(op, ir.StreamShuffleInst) and name == "dst":
        lanes = [lane for lane, entry in enumerate(op.shuffle_mask) if entry != 255]
        if len(lanes) < QUADRANT:
            return Predicate.any(Predicate.of(partition % QUADRANT - lane, is_equality=True) for lane in lanes)
    if isinstance(op, ir.AffSelTensorScalarOp) and name == "on_true_tile":
        return op.pred
    return ALWAYS
