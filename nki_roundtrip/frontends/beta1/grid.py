"""Notation for dimensions: the partition axis of a shape, and the factors of a launch grid."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import Any

from nki_roundtrip.frontends.beta1.scalars import plain_int
from nki_roundtrip.tracing.kernel import Grid
from penguin_ir import AxisType, KernelError
from penguin_ir.diagnostics import KernelTypeError


class Dim:
    """A size with a role. It can stand wherever an integer can."""

    def __init__(self, value: int) -> None:
        self.value = operator.index(value)

    @property
    def factors(self) -> tuple[tuple[int, AxisType], ...]:
        return ((self.value, AxisType.SPMD),)

    def has_axis_type(self, axis_type: AxisType) -> bool:
        return any(own is axis_type for _, own in self.factors)

    def __index__(self) -> int:
        return self.value

    def __eq__(self, other: object) -> bool:
        return self.factors == other.factors if isinstance(other, Dim) else self.value == other

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.value})"


class ParDim(Dim):
    """Marks the partition axis in a shape. In a grid it is a plain size."""

    def __repr__(self) -> str:
        return f"par_dim({self.value})"


class SPMDDim(Dim):
    """A factor of a grid axis. Multiplying keeps the factors apart, the left one the most significant."""

    def __init__(self, value: int, axis_type: AxisType = AxisType.SPMD) -> None:
        super().__init__(value)
        self.axis_type = axis_type

    @property
    def factors(self) -> tuple[tuple[int, AxisType], ...]:
        return ((self.value, self.axis_type),)

    def check_mul_operand(self, other: Any) -> None:
        if not isinstance(other, SPMDDim) and plain_int(other) is None:
            problem = f"unsupported operand type(s) for *: {type(self).__name__!r} and {type(other).__name__!r}"
            raise KernelTypeError("invalid-grid", problem, "multiply by an integer or another grid dimension")

    def __mul__(self, other: Any) -> CompositeSPMDDim:
        self.check_mul_operand(other)
        return CompositeSPMDDim(self, other)

    def __rmul__(self, other: Any) -> CompositeSPMDDim:
        self.check_mul_operand(other)
        return CompositeSPMDDim(other, self)

    def __repr__(self) -> str:
        return " * ".join(f"{axis_type.name}({size})" for size, axis_type in self.factors)


class CompositeSPMDDim(SPMDDim):
    """A grid axis split into typed factors. The kernel still sees one program id along it."""

    def __init__(self, *dims: Any) -> None:
        self._factors = tuple(factor for dim in dims for factor in _as_dim(dim).factors)
        super().__init__(math.prod(size for size, _ in self._factors))

    @property
    def factors(self) -> tuple[tuple[int, AxisType], ...]:
        return self._factors

    def tile_axis(self) -> tuple[SPMDDim, ...]:
        return tuple(SPMDDim(*factor) for factor in self._factors)


def _as_dim(dim: Any) -> Dim:
    if not isinstance(dim, Dim) and plain_int(dim) is None:
        raise KernelTypeError(
            "invalid-grid", f"{dim!r} is not a grid dimension", "use an integer, nl.nc or nl.spmd_dim"
        )
    return dim if isinstance(dim, Dim) else Dim(dim)


def par_dim(value: int) -> ParDim:
    return ParDim(value)


def nc(value: int) -> SPMDDim:
    """A factor that is spread over physical cores."""
    return SPMDDim(value, AxisType.Shard)


def cc_pipeline(value: int) -> SPMDDim:
    """A factor that is pipelined with collectives."""
    return SPMDDim(value, AxisType.Thread)


def spmd_dim(*args: Any) -> SPMDDim:
    if not args:
        raise KernelError("invalid-grid", "spmd_dim expects at least 1 argument", "pass the factors of the axis")
    composite = CompositeSPMDDim(*args)
    return composite if composite.factors[1:] else SPMDDim(*composite.factors[0])


def spmd_axis_type(i: Any) -> AxisType:
    return i.axis_type if isinstance(i, SPMDDim) else AxisType.SPMD


def grid_has_multi_physical_cores(grid: Iterable[Any]) -> bool:
    return any(_as_dim(dim).has_axis_type(AxisType.Shard) for dim in grid)


def serialize_dims(dims: Any) -> Grid:
    """The subscript of a kernel as the IR holds it. AWS's samples write `kernel[0]` for a single program."""
    grid = tuple(_as_dim(dim).factors for dim in (dims if isinstance(dims, tuple | list) else [dims]))
    if grid == (((0, AxisType.SPMD),),):
        return (((1, AxisType.SPMD),),)
    if any(size < 1 for factors in grid for size, _ in factors):
        raise KernelError("invalid-grid", f"the grid {dims!r} has no programs", "make every dimension at least 1")
    return grid
