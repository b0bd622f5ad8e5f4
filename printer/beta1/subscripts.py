"""Writes an access as Beta 1 indexes a tensor: with slices where they do, and else with `arange`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from penguin_ir import Access, Shape
from penguin_ir.affine import Expr, Predicate, TileAxis, Var
from printer.literals import tuple_of

if TYPE_CHECKING:
    from printer.beta1.codegen import Beta1Codegen


class Subscripts:
    def __init__(self, codegen: Beta1Codegen) -> None:
        self.codegen = codegen
        self._aranges: dict[tuple[int, int, int], str] = {}

    def arange_definitions(self) -> list[str]:
        definitions = []
        for (rank, position, size), name in sorted(self._aranges.items()):
            axes = ", ".join(":" if axis == position else "None" for axis in range(rank))
            definitions.append(f"{name} = nl.arange({size})[{axes}]")
        return definitions

    def indices(self, value: Expr | Predicate, rank: int) -> str:
        """An expression or predicate over the axes of a tile of this rank."""

        def name(var: Var) -> str:
            if isinstance(var, TileAxis):
                return self._arange(rank, var.position, var.size)
            return self.codegen.name_of[var]

        return value.text(name)

    def index_tile(self, expr: Expr, shape: Shape) -> str:
        """An expression that has exactly this shape, even along the axes that it does not depend on."""
        used = {axis.position for axis in expr.tile_axes()}
        idle = [axis for axis, size in enumerate(shape) if size > 1 and axis not in used]
        if not used and not idle and len(shape) > 2:
            return self._anchored(expr, len(shape))
        zeros = [f"0 * {self._arange(len(shape), axis, shape[axis])}" for axis in idle]
        return " + ".join([self.indices(expr, len(shape)), *zeros])

    def tile(self, access: Access) -> str:
        core = access.collapsed()
        text = self._array(core) + self._subscript(core)
        return text if core.shape == access.shape else f"{text}.broadcast_to({tuple_of(access.shape)})"

    def target(self, access: Access) -> str:
        return self._array(access) + (self._subscript(access) or "[...]")

    def _arange(self, rank: int, position: int, size: int) -> str:
        key = rank, position, size
        if key not in self._aranges:
            letter = "pf"[position] if rank == 2 else "pxyzw"[position] if position < 5 else f"a{position}_"
            wish = f"{letter}{size}" if rank == 2 else f"{letter}{size}_{rank}d"
            self._aranges[key] = self.codegen.names.for_printer(wish)
        return self._aranges[key]

    def _anchored(self, expr: Expr, rank: int) -> str:
        """A scalar as an index tile of one element."""
        zero = self._arange(rank, 0, 1)
        return zero if expr == Expr() else f"{self.codegen.expr(expr)} + {zero}"

    def _array(self, access: Access) -> str:
        tensor = access.tensor
        text, dims = self.codegen.name_of[tensor], tensor.shape
        if access.dtype is not tensor.dtype:
            if dims[-1] * tensor.dtype.itemsize % access.dtype.itemsize:
                kept = dims[: tensor.par_dim + 1] if tensor.memory.on_chip else ()
                dims = (*kept, tensor.size // math.prod(kept))
                text += f".reshape({tuple_of(dims)})"
            dims = (*dims[:-1], dims[-1] * tensor.dtype.itemsize // access.dtype.itemsize)
            text += f".view({self.codegen.dtype(access.dtype)})"
        return text if dims == access.dims else f"{text}.reshape({tuple_of(access.dims)})"

    def _subscript(self, access: Access) -> str:
        if access.is_identity:
            return ""
        parts = self._slices(access) or self._index_tiles(access)
        return "" if set(parts) == {":"} else f"[{', '.join(parts)}]"

    def _slices(self, access: Access) -> list[str] | None:
        """One slice or scalar for each dimension, if that gives the same tile."""
        splits = [expr.split_tile_axes() for expr in access.index]
        runs = [split for split in splits if split is not None and len(split[1]) <= 1]
        if access.indirect or len(runs) < len(splits):
            return None
        axis_dims = _place_axes(access, [next(iter(steps), None) for _, steps in runs])
        if axis_dims is None:
            return None
        parts = []
        for dim, (start, steps) in enumerate(runs):
            is_plain = not start.terms and start.const >= 0
            size, step = next(((axis.size, step) for axis, step in steps.items()), (1, 1))
            if step < 0 or (step > 1 and not is_plain) or (dim not in axis_dims and not (is_plain or start.terms)):
                return None
            if dim not in axis_dims:
                parts.append(self.codegen.expr(start))
            elif not is_plain:
                parts.append(f"nl.ds({self.codegen.expr(start)}, {size})")
            elif (start.const, size, step) == (0, access.dims[dim], 1):
                parts.append(":")
            else:
                stop = start.const + step * (size - 1) + 1
                parts.append(f"{start.const}:{stop}" + (f":{step}" if step > 1 else ""))
        blocks = access.par_dim
        return parts[:blocks] if blocks and set(parts[blocks:]) == {":"} else parts

    def _index_tiles(self, access: Access) -> list[str]:
        rank = len(access.shape)
        run_time = dict(access.indirect)
        needs_rank = not any(expr.tile_axes() for expr in access.index) and (rank > 2 or not run_time)
        parts = []
        for dim, expr in enumerate(access.index):
            # A bare negative number would count from the end, and one added to a tile is arithmetic.
            is_misread = expr != Expr() if dim in run_time else not expr.terms and expr.const < 0
            if not expr.tile_axes() and (is_misread or needs_rank):
                text, needs_rank = self._anchored(expr, rank), False
            else:
                text = self.indices(expr, rank)
            if dim in run_time:
                tile = self._run_time_index(run_time[dim])
                text = tile if text == "0" else f"{tile} + {text if text.isidentifier() else f'({text})'}"
            parts.append(text)
        return parts

    def _run_time_index(self, access: Access) -> str:
        core = access.collapsed()
        return self.tile(core.reshape((core.partitions, 1)) if core.free_size == 1 else core)


def _place_axes(access: Access, axes: list[TileAxis | None]) -> list[int] | None:
    """The dimension that each tile axis is a slice of, in order; None if slices cannot give this tile.

    Axes of one element take the last free dimensions before the next longer axis. Those that end a
    tile of rank 2 need none, because operands are padded to that rank.
    """
    shape = access.shape
    found = [(axis.position, dim) for dim, axis in enumerate(axes) if axis is not None]
    if access.par_dim is not None and shape[0] == 1:
        found.insert(0, (0, access.par_dim))
    if len(shape) != 2:
        found.append((len(shape), len(axes)))
    dims: list[int] = []
    for position, dim in found:
        missing = position - len(dims)
        if missing < 0 or dim - missing <= (dims[-1] if dims else -1):
            return None
        dims += range(dim - missing, dim + 1)
    is_on_partitions = access.par_dim is None or dims[0] == access.par_dim
    return dims[: len(shape)] if is_on_partitions else None
