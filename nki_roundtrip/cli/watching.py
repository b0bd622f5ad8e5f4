"""What `simulate` does after each write: show the tile, save it, or stop at a value that is not finite."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import click
import numpy as np

from nki_roundtrip.cli.arrays import Save, in_numpy_type, summary
from penguin_ir import Access, Function, Instruction, walk
from penguin_ir.affine import Var
from penguin_ir.analysis.bounds import describe_iteration
from penguin_ir.analysis.effects import may_write_partly
from penguin_ir.dtypes import Array
from simulator.masks import Mask


def require_written(function: Function, names: Collection[str]) -> None:
    instructions = (statement for statement in walk(function.body) if isinstance(statement, Instruction))
    written = dict.fromkeys(access.tensor.name for instruction in instructions for access in instruction.written())
    for name in names:
        if name not in written:
            raise click.UsageError(
                f"`{function.name}` writes no tile named `{name}`. Watch one of: {', '.join(written)}."
            )


@dataclass
class Watcher:
    names: Collection[str]
    stops_at_nan: bool
    stops_at_infinity: bool
    save: Save | None = None
    _saved: Counter[str] = field(default_factory=Counter)

    def __call__(self, instruction: Instruction, access: Access, point: Mapping[Var, int], tile: Array) -> None:
        if access.tensor.name in self.names:
            self._show(instruction, access.tensor.name, point, tile)
        # Where only a part was written, the rest may still hold the NaN of unwritten memory.
        if (self.stops_at_nan or self.stops_at_infinity) and not may_write_partly(instruction):
            self._check(instruction, access, point, in_numpy_type(tile))

    def _show(self, instruction: Instruction, name: str, point: Mapping[Var, int], tile: Array) -> None:
        iteration = describe_iteration(point)
        origin = instruction.mnemonic + (f" at {instruction.source}" if instruction.source else "")
        click.echo(f"{name}{iteration}: {summary(tile)}  ({origin})")
        if self.save is None:
            click.echo(in_numpy_type(tile))
            return
        indices = iteration.removeprefix(", when").replace(" ", "")
        key = f"{name}[{indices}]" if indices else name
        self._saved[key] += 1
        self.save(key if self._saved[key] == 1 else f"{key}#{self._saved[key]}", tile)

    def _check(self, instruction: Instruction, access: Access, point: Mapping[Var, int], tile: Array) -> None:
        bad = (np.isnan(tile) & self.stops_at_nan) | (np.isinf(tile) & self.stops_at_infinity)
        if not bad.any() or not (selected := Mask(instruction.mask, instruction.domain).select(point)):
            return
        corner = [0] * bad.ndim
        if instruction.mask.tile_axes():  # The tile is then the box around what the mask selects.
            operand = next(operand for operand, own in instruction.tiles(instruction.outputs) if own is access)
            box, active = selected.of_operand(instruction.axis_map(operand, access), access.shape)
            corner, bad = [axis.start for axis in box], bad if active is None else bad & active
        if bad.any():
            first = np.unravel_index(bad.argmax(), bad.shape)
            value = "NaN" if np.isnan(tile[first]) else str(tile[first])
            raise instruction.refuse(
                "non-finite-value",
                f"wrote {value} to element {np.add(first, corner).tolist()} of this tile of `{access.tensor.name}`"
                + describe_iteration(point),
                _advice(instruction),
            )


def _advice(instruction: Instruction) -> str:
    inputs = dict.fromkeys(f"`{access.tensor.name}`" for access in instruction.read())
    if not inputs:
        return "check the value that it is given"
    return (
        f"look at {' and '.join(inputs)}: --watch shows a tile, and one that holds NaN got it from an argument "
        "or was never written"
    )
