"""A program's place in the launch grid."""

from __future__ import annotations

import math
from typing import Any

from nki_roundtrip.frontends.beta1.scalars import ProgramId, plain_int
from nki_roundtrip.tracing.codegen import current
from nki_roundtrip.tracing.frames import assigned_name
from penguin_ir import GridAxis, KernelError, Shape
from penguin_ir.diagnostics import KernelTypeError


def _position(axis: Any) -> int:
    grid = current().function.grid
    if isinstance(axis, ProgramId | GridAxis):
        return grid.index(axis.program_axis if isinstance(axis, ProgramId) else axis)
    position = plain_int(axis)
    if position is None:
        raise KernelTypeError(
            "invalid-argument", f"axes is invalid type: {type(axis).__name__}", "pass integers or program ids"
        )
    if not -len(grid) <= position < len(grid):
        example = ", ".join(["2"] * (position + 1 if position >= 0 else -position))
        raise KernelError(
            "program-id-axis-out-of-bounds",
            f"the launch grid has {len(grid)} axes, so it has no axis {position}",
            f"give it a grid, as in `{current().function.name}[{example}](...)` or `--grid {example.replace(' ', '')}`",
        )
    return position % len(grid)


def grid_axes(axes: Any) -> Shape:
    return tuple(sorted({_position(axis) for axis in (axes if isinstance(axes, tuple | list) else [axes])}))


def program_id(axis: Any) -> ProgramId:
    codegen, position = current(), _position(axis)
    grid_axis = codegen.function.grid[position]
    if grid_axis.var.name == f"pid{position}":
        grid_axis.var.name = assigned_name() or grid_axis.var.name
    return ProgramId(grid_axis, codegen.fixed_ids.get(position))


def num_programs(axes: Any = None) -> int:
    grid = current().function.grid
    if not grid and plain_int(axes) == 0:
        return 1
    return math.prod(grid[axis].size for axis in (range(len(grid)) if axes is None else grid_axes(axes)))


def program_ndim() -> int:
    return len(current().function.grid)
