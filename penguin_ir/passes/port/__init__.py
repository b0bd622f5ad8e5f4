"""Rewrites a function of one dialect into a draft of the other.

A draft keeps the kernel's loops and branches, and has only operations that the other dialect can spell. It is for
printing: tracing that text gives the function proper. In a draft for `nki`, accesses still have one index for each
dimension, and a few instructions stand for the functions of `nki.language` that expand them.
"""

from __future__ import annotations

import dataclasses

from penguin_ir.enums import Dialect
from penguin_ir.function import Function, walk
from penguin_ir.instructions import Instruction
from penguin_ir.passes.port import division, indirection, masks, operands, operators, views
from penguin_ir.passes.port.accumulation import explicit_accumulation, start_loop_reductions
from penguin_ir.passes.port.backwards import draft_for_beta1
from penguin_ir.passes.port.blocks import blocks_to_lists
from penguin_ir.passes.port.building import Place, expand
from penguin_ir.passes.port.clamps import clamp_edges
from penguin_ir.passes.port.device_loops import loops_on_registers
from penguin_ir.passes.port.grid import grid_to_loops
from penguin_ir.passes.port.operands import narrow_transposes
from penguin_ir.passes.port.structure import merge_branches, simplify, without_unused

__all__ = ["draft_for_beta1", "draft_for_nki"]

_RULES = (
    *masks.RULES,
    *division.RULES,
    *operators.RULES,
    *indirection.RULES,
    *views.RULES,
    *operands.RULES,
    indirection.sum_by_dma,
)


def draft_for_nki(function: Function) -> Function:
    function = blocks_to_lists(start_loop_reductions(simplify(grid_to_loops(function))))
    views.check_results(function)
    carries_sums = any(isinstance(op, Instruction) and op.reads_accumulators for op in walk(function.body))
    place = Place(function.target, carries_sums)
    body = expand(function.body, (operators.keep_rounding_in_psum, *masks.RULES), place)
    function = narrow_transposes(explicit_accumulation(dataclasses.replace(function, body=body)))
    body = loops_on_registers(expand(function.body, _RULES, place))
    body = merge_branches(clamp_edges(without_unused(body, function.results())))
    return dataclasses.replace(function, dialect=Dialect.nki, body=body, directives=())
