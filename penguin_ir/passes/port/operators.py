"""Replaces the operators and instructions that today's NKI lacks."""

from __future__ import annotations

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.access import Access
from penguin_ir.affine import ZERO, Expr, TileAxis
from penguin_ir.enums import LANGUAGE_ONLY_OPS, ALUOpcode, Engine, Memory
from penguin_ir.function import Alloc, Block
from penguin_ir.instructions import Instruction
from penguin_ir.passes.port.building import Place, cannot_port, changed, copy, scratch, staged
from penguin_ir.passes.port.predication import constant_tile, flag_tile, is_linear
from penguin_ir.tensor import Tensor

_WORDS = dtypes.int32, dtypes.uint32


def is_composed(op: Instruction) -> bool:
    """Whether it is left to a function of `nki.language`, which makes it of several instructions."""
    if isinstance(op, ir.ActivationOp):
        return op.op in LANGUAGE_ONLY_OPS
    return isinstance(op, ir.BroadcastPartition | ir.RandomFillOp)


def refuse_missing(op: Instruction, place: Place) -> None:
    if isinstance(op, ir.CustomOp | ir.ExtendedInst):
        raise cannot_port(op, "today's NKI has no custom instructions", "write it with the instructions of nki.isa")
    for name in op.defaults:
        if isinstance(value := getattr(op, name), ALUOpcode) and value in LANGUAGE_ONLY_OPS:
            fix = f"apply nl.{value.name} on its own, before or after this"
            raise cannot_port(op, f"today's compiler has no `{value.name}` as {name}", fix)


def atomic_as_dma(op: Instruction, place: Place) -> Block | None:
    """Programs that add into one place now run in turn."""
    return [ir.DMACopyOp(dst=op.dst, src=op.value, dst_rmw_op=op.op)] if isinstance(op, ir.AtomicRMWOp) else None


def seed_from_tile(op: Instruction, place: Place) -> Block | None:
    if not isinstance(op, ir.RandomSeedOp):
        return None
    seed = op.seed
    tile = Access.whole(
        Tensor((1, 1), dtypes.int32 if isinstance(seed, Access) else dtypes.uint32, Memory.sbuf, name="seed")
    )
    if isinstance(seed, Access):
        fill = copy(tile, seed.view([ZERO] * len(seed.shape), (1, 1)))
    else:
        fill = ir.MemsetOp(dst=tile, value=seed if isinstance(seed, Expr) else int(seed) % 2**32)
    return [Alloc(tile.tensor), fill, ir.SetRngSeedOp(src_seeds=tile._replace(dtype=dtypes.uint32))]


def select_by_predicated_copy(op: Instruction, place: Place) -> Block | None:
    """Today's `nl.where` is documented only for three float tiles."""
    if not isinstance(op, ir.TensorSelect):
        return None
    if any(isinstance(value, Access) and value.tensor is op.dst.tensor for value in (op.condition, op.x)):
        return staged(op, "dst", "selected")
    start = copy(op.dst, op.y) if isinstance(op.y, Access) else ir.MemsetOp(dst=op.dst, value=op.y)
    return [start, ir.TensorCopyPredicated(dst=op.dst, src=op.x, predicate=op.condition)]


def tables_for_patterns(op: Instruction, place: Place) -> Block | None:
    """Today's `iota` and `affine_select` take one pattern of even steps."""
    if isinstance(op, ir.AffSelTensorScalarOp) and not (is_linear(op.pred) and len(op.pred.clauses) < 2):
        _require_table(op, [c.expr for c in op.pred.constraints()] * (not is_linear(op.pred)))
        block, flags = flag_tile(op.pred, op.dst, op.domain)
        return [*block, ir.TensorSelect(dst=op.dst, condition=flags, x=op.on_true_tile, y=op.on_false_value)]
    if not isinstance(op, ir.IndexValueInst) or op.expr.split_tile_axes():
        return None
    uneven = Expr(0, tuple(term for term in op.expr.tile_terms().terms if not isinstance(term[0], TileAxis)))
    _require_table(op, [uneven])
    (first, even), (second, rest) = (scratch(op.dst, role, dtypes.int32) for role in ("even", "uneven"))
    table, values = constant_tile(uneven, rest)
    return [
        *(table, first, second),
        changed(op, dst=even, expr=op.expr - uneven),
        ir.DMACopyOp(dst=rest, src=values),
        ir.TensorTensorOp(dst=even, data1=even, data2=rest, op=ALUOpcode.add),
        ir.TensorCopyOp(dst=op.dst, src=even),
    ]


def _require_table(op: Instruction, exprs: list[Expr]) -> None:
    for expr in exprs:
        if not all(isinstance(var, TileAxis) for var in expr.variables()):
            problem = f"`{expr}` divides a tile's index and changes with a loop, so it is neither a pattern nor a table"
            raise cannot_port(op, problem, "split the axis in two with nl.mgrid, so that nothing is divided")


def keep_float_arithmetic(op: Instruction, place: Place) -> Block | None:
    """Left to choose an engine, today's `tensor_scalar` would compute some integers exactly, and not in float32."""
    if not isinstance(op, ir.TensorScalarPtrOp) or op.is_scalar_tensor_tensor or op.data.dtype not in _WORDS:
        return None
    is_address = op.op0 in (ALUOpcode.multiply, ALUOpcode.subtract) and isinstance(op.operand0, int | Expr)
    is_open = op.engine is Engine.unknown and not op.dst.dtype.is_float
    return [changed(op, engine=Engine.vector)] if is_address and is_open else None


def keep_rounding_in_psum(op: Instruction, place: Place) -> Block | None:
    """Integers in PSUM go through float32, and must still once another rule has moved them to SBUF."""
    if not isinstance(op, ir.TensorTensorOp) or op.is_integer_arithmetic or op.data1.dtype not in _WORDS:
        return None
    in_sbuf = {operand.name: scratch(tile, "sbuf")[1] for operand, tile in op.tiles(op.operands)}
    return [changed(op, engine=Engine.vector)] if changed(op, **in_sbuf).is_integer_arithmetic else None


RULES = (
    refuse_missing,
    atomic_as_dma,
    seed_from_tile,
    select_by_predicated_copy,
    tables_for_patterns,
    keep_float_arithmetic,
)
