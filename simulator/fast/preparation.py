"""Rewrites a function into one that computes the same, in less time and memory."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Collection

from penguin_ir import Alloc, Axis, AxisType, Block, Dialect, Function, Instruction, Loop, Memory, Tensor, walk
from penguin_ir.affine import ZERO, Expr
from penguin_ir.passes.direct import write_directly
from penguin_ir.passes.forward import forward_inputs
from penguin_ir.passes.peel import peel_ragged_edges
from penguin_ir.passes.recompute import recompute_huge_tensors
from penguin_ir.passes.sink import sink_allocations
from penguin_ir.passes.unroll import unroll_triangles
from simulator.fast.independence import can_batch, has_no_effects


def prepared(function: Function, unchanging: Collection[Tensor]) -> Function:
    """`unchanging` are the parameters that nothing writes."""
    if function.dialect is Dialect.nki:  # Its loops were traced unrolled, so there is room for this.
        function = dataclasses.replace(function, body=unroll_triangles(function.body))
    function = forward_inputs(_with_programs_as_loops(function), unchanging, can_batch)
    if function.dialect is Dialect.beta1:  # The other has neither masks nor blocks.
        function = sink_allocations(function)
        function = dataclasses.replace(function, body=peel_ragged_edges(function.body))
        function = forward_inputs(function, unchanging, can_batch)
        function = dataclasses.replace(function, body=recompute_huge_tensors(function.body, unchanging, can_batch))
        function = sink_allocations(function)
    return write_directly(function, can_batch)


def _comes_back_to(body: Block, tensors: set[Tensor]) -> bool:
    """Whether one of these tensors is written, and is used by more than one outermost statement."""
    ops = [[op for op in walk([statement]) if isinstance(op, Instruction)] for statement in body]
    users = Counter(tensor for own in ops for tensor in {tile.tensor for op in own for tile in op.accesses()} & tensors)
    return any(users[tile.tensor] > 1 for own in ops for op in own for tile in op.written())


def _with_programs_as_loops(function: Function) -> Function:
    """Programs that never wait and keep no state run one after another, as a loop's iterations do."""
    shared = [s for s in function.body if isinstance(s, Alloc) and s.tensor.memory is Memory.shared_hbm]
    outlast = {*function.parameters, *(alloc.tensor for alloc in shared)}
    body: Block = [s for s in function.body if not (isinstance(s, Alloc) and s.tensor in outlast)]
    if all(axis.size == 1 for axis in function.grid) or not all(map(has_no_effects, walk(body))):
        return function
    if not all(tile.tensor in outlast and tile.is_all_in_order for tile in function.results()):
        return function
    if function.dialect is Dialect.nki and _comes_back_to(body, outlast):
        return function  # Its cores take turns, and the order could show.
    for axis in reversed(function.grid):
        body = [Loop(Axis(axis.var, AxisType.SPMD, ZERO, Expr(axis.size)), body)]
    return dataclasses.replace(function, grid=(), body=[*shared, *body])
