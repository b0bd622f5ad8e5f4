"""Loops, slices, the launch grid, and the limits of the chip."""

from __future__ import annotations

from typing import Any

import numpy as np

from nki_roundtrip.frontends.current.isa.cores import current_target
from nki_roundtrip.frontends.current.subscripts import DynamicSlice
from nki_roundtrip.frontends.current.view import View
from nki_roundtrip.frontends.values import integer
from nki_roundtrip.tracing.cores import current_core
from penguin_ir import KernelError, Region, targets
from penguin_ir.diagnostics import OutOfBoundsError
from penguin_ir.function import Directive


def affine_range(start: int, stop: int | None = None, step: int = 1) -> range:
    """Like `sequential_range` and `static_range`, it is Python's own `range`."""
    bounds = (0, start) if stop is None else (start, stop)
    return range(*(integer(bound, "a bound of the range") for bound in (*bounds, step)))


sequential_range = static_range = affine_range


def ds(start: Any, size: int) -> Any:
    if isinstance(start, View):
        return DynamicSlice(start, integer(size, "size"))
    if isinstance(start, (int, np.integer)) and start < 0:
        raise OutOfBoundsError("tensor-access-out-of-bound", f"nl.ds starts at {start}", "start it at 0 or later")
    return slice(start, start + size)


def _require_axis(axis: Any) -> None:
    if axis not in (0, -1, None, (0,), [0]):
        raise KernelError("program-id-axis-out-of-bounds", f"the launch grid has no axis {axis!r}", "use axis 0")


def program_id(axis: int = 0) -> int:
    _require_axis(axis)
    return current_core().core


def num_programs(axes: Any = 0) -> int:
    _require_axis(axes)
    return current_core().function.grid[0].size


def program_ndim() -> int:
    return int(current_core().has_grid)


class no_reorder:
    def __enter__(self) -> None:
        self._region = Region(Directive("no_reorder"), [])
        current_core().enter(self._region)

    def __exit__(self, kind: type[BaseException] | None, *details: Any) -> None:
        if kind is None:
            current_core().leave(self._region)


def profiler_region_open(label: str, color: str = "") -> None:
    if set(label) & set(",@#|"):
        raise KernelError("invalid-argument", f"the region's label is {label!r}", "leave out `,`, `@`, `#` and `|`")
    arguments = (("label", label), ("color", color))
    current_core().enter(Region(Directive("profiler_region", arguments[: 2 if color else 1]), []))


def profiler_region_close() -> None:
    codegen = current_core()
    region = codegen.open[-1] if codegen.open else None
    if not isinstance(region, Region) or region.directive.name != "profiler_region":
        raise KernelError("invalid-argument", "no profiler region is open here", "close it in the block that opens it")
    codegen.leave(region)


class _TileSize:
    pmax = targets.PARTITIONS
    psum_bank_fmax_bytes = targets.PSUM_BANK_BYTES
    psum_fmax = psum_bank_fmax = gemm_moving_fmax = targets.PSUM_BANK_BYTES // 4
    psum_num_banks = targets.PSUM_BANKS
    gemm_stationary_fmax = targets.STATIONARY_FREE_MAX
    bn_stats_fmax = targets.BN_STATS_MAX
    psum_min_align = sbuf_min_align = 4

    @property
    def sbuf_size_bytes(self) -> int:
        return current_target().sbuf_partition_bytes * targets.PARTITIONS

    @property
    def sbuf_fmax_bytes(self) -> int:
        return current_target().usable_sbuf_partition_bytes

    @property
    def sbuf_fmax(self) -> int:
        return self.sbuf_fmax_bytes // 4

    total_available_sbuf_size = sbuf_fmax_bytes


tile_size = _TileSize()
