"""Lets an instruction write where its result is copied next, and drops the tile in between."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.affine import ALWAYS
from penguin_ir.analysis.layout import strided_index
from penguin_ir.analysis.uses import Uses
from penguin_ir.function import Block, Function, Statement
from penguin_ir.passes.rewrite import map_blocks


def write_directly(function: Function, is_pure: Callable[[Statement], bool]) -> Function:
    """The result computes the same, but breaks the device's rules: it is for a simulator."""
    uses, returned = Uses(function.body), function.returned_tensors()
    dropped: set[Statement] = set()

    def merged(op: Statement, store: Statement) -> Statement | None:
        if not (isinstance(store, ir.DMACopyOp) and isinstance(op, ir.Instruction) and is_pure(op) and is_pure(store)):
            return None
        tile, place = store.src, store.dst
        if op.written() != [tile] or getattr(op, "dst", None) != tile or not tile.tensor.memory.on_chip:
            return None
        is_staging = len(uses.of[tile.tensor]) == 2 and tile.tensor not in returned and tile.is_all_in_order
        is_plain = op.mask == store.mask == ALWAYS and not op.combiner and not store.combiner
        # Only float32 is sure to be held alike on chip and outside.
        is_alike = tile.shape == place.shape and tile.dtype is place.dtype is dtypes.float32
        if not (is_staging and is_plain and is_alike) or strided_index(place) is None:
            return None
        dropped.add(uses.allocations[tile.tensor][0])
        return dataclasses.replace(op, dst=place)  # type: ignore[call-arg]

    def rewritten(block: Block) -> Block:
        kept: Block = []
        for statement in block:
            if kept and (both := merged(kept[-1], statement)):
                kept[-1] = both
            else:
                kept.append(map_blocks(statement, rewritten))
        return [statement for statement in kept if statement not in dropped]

    return dataclasses.replace(function, body=rewritten(function.body))
