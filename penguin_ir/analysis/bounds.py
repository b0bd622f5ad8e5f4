"""Finds accesses that leave their tensor."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from penguin_ir.access import Access
from penguin_ir.affine import Expr, Predicate, TileAxis, Var, find_point, tile_index
from penguin_ir.diagnostics import OutOfBoundsError
from penguin_ir.instructions.base import AxisMap


def doubtful_dims(access: Access) -> list[int]:
    """The dimensions whose index the ranges of its variables alone do not keep in bounds."""
    doubtful = []
    for dim, expr in enumerate(access.index):
        low, high = expr.bounds()
        if low < 0 or high >= access.dims[dim]:
            doubtful.append(dim)
    return doubtful


def check_bounds(access: Access, axis_map: AxisMap, guards: Iterable[Predicate]) -> None:
    """Raises if the access leaves its tensor at some point that passes every guard.

    Guards range over the instruction's domain. What cannot be settled here is checked when it runs.
    """
    at_run_time = {dim for dim, _ in access.indirect}
    position = [
        Expr.of(Var("", 0, size - 1)) if axis is None else tile_index(axis, size)
        for size, axis in zip(access.shape, axis_map, strict=False)
    ]
    position += [Expr.of(Var("", 0, size - 1)) for size in access.shape[len(position) :]]
    guard = Predicate.all(guards)
    for dim in doubtful_dims(access):
        index = access.index[dim].at(position)
        outside = Predicate.of(-index - 1) | Predicate.of(index - access.dims[dim])
        if dim not in at_run_time and (point := find_point(outside & guard)) is not None:
            point = {var: var.low for var in index.variables()} | point
            raise out_of_bounds(access, dim, index.evaluate(point), point)


def out_of_bounds(access: Access, dim: int, index: int, point: Mapping[Var, int]) -> OutOfBoundsError:
    is_indirect = [indices.tensor.name for at, indices in access.indirect if at == dim]
    origin = f", read from `{is_indirect[0]}`," if is_indirect else ""
    problem, shape = f"index {index}{origin} is out of bounds for dimension {dim} of", access.dims
    if is_indirect and len(shape) == 1 < len(access.tensor.shape):  # A pattern sees its tensor flat.
        shape = access.tensor.shape
        reached = f"{index}" if index < 0 else f"row {index // (access.dims[0] // shape[0])}"
        problem = f"an index{origin} leads to {reached}, which is out of bounds for"
    return OutOfBoundsError(
        "tensor-access-out-of-bound",
        f"{problem} `{access.tensor.name}`, whose shape is {shape}{describe_iteration(point)}",
        "correct the indices, or pass oob_mode=nisa.oob_mode.skip to dma_copy to leave those elements out"
        if is_indirect
        else f"keep the index from 0 to {access.dims[dim] - 1}, or pass a mask that excludes the rest",
    )


def describe_iteration(point: Mapping[Var, int]) -> str:
    """Without the loops and grid axes that have only one."""
    varying = (var for var in point if var.name and var.high > var.low and not isinstance(var, TileAxis))
    named = sorted(varying, key=lambda var: var.key)
    return f", when {', '.join(f'{var.name} = {point[var]}' for var in named)}" if named else ""
