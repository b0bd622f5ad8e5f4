"""How far a value may move before that counts, and by how much two outputs differ."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from penguin_ir import Function, Instruction, dtypes, walk
from penguin_ir.dtypes import Array, DType, as_dtype

# Two steps of the 16-bit types and one of the 8-bit ones. float32's leaves room for sums in another order.
_TOLERANCES = {
    dtypes.float32: 1e-4,
    dtypes.tfloat32: 2e-3,
    dtypes.float16: 2e-3,
    dtypes.bfloat16: 1.6e-2,
    dtypes.float8_e4m3: 0.125,
    dtypes.float8_e4m3fn: 0.125,
    dtypes.float8_e5m2: 0.25,
    dtypes.float8_e8m0fnu: 0.25,
}
# Rounding to anything narrower goes another way so rarely that it does not add up.
MOST_DRIFT = _TOLERANCES[dtypes.bfloat16]

_CHUNK = 1 << 18
_SCALE_SAMPLES = 1 << 16
# Further out than `asinh` takes any ratio of two float32 values.
_INFINITE, _NAN = 300.0, 400.0


def drift_of(function: Function) -> float:
    """The tolerance of the narrowest float that the kernel rounds to: a float32 result is no better than that."""
    rounded: set[DType] = set()
    for statement in walk(function.body):
        if isinstance(statement, Instruction):
            is_copy = len({access.dtype for access in statement.accesses()}) == 1 and not statement.keeps_partitions
            rounded.update(() if is_copy else (access.dtype for access in statement.written()))
    return min(max((_TOLERANCES.get(dtype, 0.0) for dtype in rounded), default=0.0), MOST_DRIFT)


def tolerance_of(output: Array, drift: float) -> float:
    """Zero for what is compared exactly: integers and packed types."""
    own = _TOLERANCES.get(as_dtype(output.dtype))
    return max(own, drift) if own else 0.0


def numbers(output: Array) -> Array:
    """Flat, with a packed type as the integers that hold it."""
    return output.reshape(-1).view(as_dtype(output.dtype).storage)


def chunks(values: Array, size: int = _CHUNK) -> Iterator[Array]:
    """In float64, a little at a time."""
    with np.errstate(invalid="ignore"):  # For signalling NaNs.
        return (values[start : start + size].astype(np.float64) for start in range(0, values.size, size))


def typical_size(values: Array) -> float:
    """From the lower quartile, which large fill values such as an attention mask's do not move."""
    sizes = np.abs(values[values != 0][:: values.size // _SCALE_SAMPLES | 1].astype(np.float64))
    sizes = np.sort(sizes[np.isfinite(sizes)])
    return float(f"{4 * sizes[sizes.size // 4]:.2g}") if sizes.size else 1.0


def levelled(values: Array, scale: float | None) -> Array:
    """Turns a relative error in large values, and an error relative to `scale` in small ones, into a plain distance."""
    if scale is None:
        return np.nan_to_num(values, nan=2.0**200, posinf=2.0**199, neginf=-(2.0**199))
    return np.nan_to_num(np.arcsinh(values / scale), nan=_NAN, posinf=_INFINITE, neginf=-_INFINITE)


def is_all_nan(output: Array) -> bool:
    return as_dtype(output.dtype).is_float and bool(np.isnan(output).all())


def position_in(output: Array, flat: int) -> list[int]:
    return [int(index) for index in np.unravel_index(flat, output.shape)]


def compare_elements(old: Array, new: Array, drift: float | None) -> tuple[bool, str]:
    """Whether the values agree, and a sentence that says how well. Without a `drift`, nothing is tolerated."""
    if old.shape != new.shape:
        return False, f"the shape was {list(old.shape)}, and is {list(new.shape)}"
    before, after = numbers(old), numbers(new)
    if old.dtype == new.dtype and np.array_equal(before.view(f"u{old.itemsize}"), after.view(f"u{old.itemsize}")):
        return True, "the same bits"
    tolerance = 0.0 if drift is None else max(tolerance_of(old, drift), tolerance_of(new, drift))
    scale = typical_size(before) if tolerance else None
    moved, worst, worst_at, first, last = 0, 0.0, 0, old.size, 0
    for number, (mine, theirs) in enumerate(zip(chunks(before), chunks(after), strict=True)):
        distance = np.abs(levelled(mine, scale) - levelled(theirs, scale))
        if (beyond := np.flatnonzero(distance > tolerance) + number * _CHUNK).size:
            moved, first, last = moved + beyond.size, min(first, int(beyond[0])), int(beyond[-1])
        if distance.max() > worst:
            worst, worst_at = float(distance.max()), number * _CHUNK + int(distance.argmax())
    was, now = float(before[worst_at]), float(after[worst_at])
    digits = ".7g" if tolerance else ".10g"
    largest = f"{abs(now - was):.3g}, at {position_in(old, worst_at)}: {was:{digits}} -> {now:{digits}}"
    if not moved:
        return True, f"within the tolerance of {tolerance:g}" + f"; the worst is off by {largest}" * (worst > 0)
    span = f", from {position_in(old, first)} to {position_in(old, last)}" * (1 < moved < old.size)
    return False, f"{moved} of {old.size} elements moved{span}; the worst by {largest}"
