"""Unrolls each loop that the length of an inner loop depends on, since only loops of a fixed length run in batches."""

from __future__ import annotations

import dataclasses

from penguin_ir.affine import ALWAYS, Expr
from penguin_ir.function import Axis, Block, If, Loop, Statement, walk
from penguin_ir.passes.rewrite import map_blocks, substituted


def unroll_triangles(block: Block) -> Block:
    """For loops that count up by one."""
    kept = (statement for statement in block if not isinstance(statement, Loop) or statement.axis.trip_count != 0)
    return [_unrolled(statement) if statement.block_names else statement for statement in kept]


def _unrolled(statement: Statement) -> Statement:
    """Still one statement, because two cores take turns by statements."""
    if not (isinstance(statement, Loop) and statement.axis.trip_count and _bounds_inner_loops(statement)):
        return map_blocks(statement, unroll_triangles)
    iterations: Block = [_iteration(statement, value) for value in statement.axis.var.values]
    return If(ALWAYS, iterations, [], source=statement.source)


def _iteration(loop: Loop, value: int) -> Loop:
    """A loop of one trip, so that an error can name the variable's value."""
    var = loop.axis.var
    axis = Axis.over(var.name, loop.axis.type, Expr(value), Expr(value + 1))
    return dataclasses.replace(loop, axis=axis, body=unroll_triangles(substituted(loop.body, {var: Expr(value)})))


def _bounds_inner_loops(loop: Loop) -> bool:
    axes = (inner.axis for inner in walk(loop.body) if isinstance(inner, Loop))
    bounds = (bound for axis in axes for bound in (axis.start, axis.stop) if isinstance(bound, Expr))
    return any(loop.axis.var in bound.variables() for bound in bounds)
