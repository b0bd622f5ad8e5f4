"""Moves allocations into the loops that use them.

Beta 1 kernels declare a block for every iteration, gigabytes in all, and touch one at a time.
Where each iteration has blocks of its own, only those need to exist.
"""

from __future__ import annotations

import dataclasses
from collections import defaultdict

from penguin_ir.access import Access
from penguin_ir.affine import Expr, Var
from penguin_ir.function import Alloc, Block, Function, If, Loop, Region, Statement, walk
from penguin_ir.passes.rewrite import map_accesses, map_blocks
from penguin_ir.tensor import Tensor


def sink_allocations(function: Function) -> Function:
    if not any(isinstance(s, Alloc) and s.tensor.par_dim for s in walk(function.body)):
        return function
    returned = function.returned_tensors()
    return dataclasses.replace(function, body=_sink_block(function.body, returned))


def _sink_block(block: Block, pinned: set[Tensor]) -> Block:
    block = list(block)
    users: dict[Tensor, dict[int, list[Access]]] = defaultdict(lambda: defaultdict(list))
    for position, statement in enumerate(block):
        for nested in walk([statement]):
            for access in nested.accesses():
                users[access.tensor][position].append(access)
    sunk = set()
    for alloc in block:
        if not isinstance(alloc, Alloc) or not alloc.tensor.par_dim or alloc.tensor in pinned:
            continue
        if len(users[alloc.tensor]) == 1:
            ((position, accesses),) = users[alloc.tensor].items()
            if moved := _move_into(block[position], alloc, accesses):
                block[position] = moved
                sunk.add(alloc)
    return [_sink_nested(statement, pinned) for statement in block if statement not in sunk]


def _sink_nested(statement: Statement, pinned: set[Tensor]) -> Statement:
    if not statement.block_names or isinstance(statement, Region):  # A region's tensors outlive it.
        return statement
    pinned = pinned | {access.tensor for access in statement.accesses()}
    return map_blocks(statement, lambda block: _sink_block(block, pinned))


def _move_into(user: Statement, alloc: Alloc, accesses: list[Access]) -> Statement | None:
    tensor = alloc.tensor
    if isinstance(user, If) and not user.orelse:
        return dataclasses.replace(user, body=[alloc, *user.body])
    if not isinstance(user, Loop) or any(access.tensor is tensor for access in user.accesses()):
        return None
    if user.axis.trip_count == 1:
        return dataclasses.replace(user, body=[alloc, *user.body])
    if any(access.is_reinterpreted or access.indirect for access in accesses):
        return None
    for dim in range(tensor.par_dim):
        if window := _window(user.axis.var, [access.index[dim] for access in accesses]):
            return _narrow(user, alloc, dim, *window)
    return None


def _window(var: Var, indices: list[Expr]) -> tuple[Expr, int] | None:
    """The start and length of a range that holds all the indices and that no two iterations share."""
    stride = indices[0].coefficient(var)
    start = Expr.of(var) * stride
    rests = [index - start for index in indices]
    if not stride or any(var in rest.variables() for rest in rests):
        return None
    low = min(rest.bounds()[0] for rest in rests)
    length = max(rest.bounds()[1] for rest in rests) - low + 1
    return (start + low, length) if length <= abs(stride) * var.step else None


def _narrow(loop: Loop, alloc: Alloc, dim: int, start: Expr, length: int) -> Loop:
    old = alloc.tensor
    new = dataclasses.replace(old, shape=(*old.shape[:dim], length, *old.shape[dim + 1 :]), placement=None)

    def retarget(access: Access) -> Access:
        if access.tensor is not old:
            return access
        index = (*access.index[:dim], access.index[dim] - start, *access.index[dim + 1 :])
        return access._replace(tensor=new, dims=new.shape, index=index)

    body = [dataclasses.replace(alloc, tensor=new), *map_accesses(loop.body, retarget)]
    return dataclasses.replace(loop, body=body)
