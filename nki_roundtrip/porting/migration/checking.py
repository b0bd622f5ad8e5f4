"""Simulates a launch of the old file and the same launch of the new one, and compares what they give."""

from __future__ import annotations

import numpy as np

from nki_roundtrip.launch import Launch
from nki_roundtrip.roundtrip import outputs_of
from nki_roundtrip.tracing.arguments import Spec, seeded
from penguin_ir import Function, KernelError, walk
from penguin_ir import instructions as ir
from penguin_ir.dtypes import Array

_LEAST_TOLERANCE = 1e-5


def compare(old: Launch, new: Launch) -> str:
    """Says how well the two agree. Raises `KernelError` if they differ by more than rounding explains."""
    function = old.function
    # Zeros, which a launch is often given only for their shape, would let any two kernels agree.
    inputs = [
        array if array.any() or not tensor.dtype.is_float else seeded(Spec(tensor.shape, tensor.dtype), at)
        for at, (tensor, array) in enumerate(zip(function.parameters, old.input_arrays(), strict=True))
    ]
    before, after = (outputs_of(each.function, inputs, output=lambda text: None) for each in (old, new))
    errors = {name: _error(mine, theirs) for (name, mine), theirs in zip(before.items(), after.values(), strict=True)}
    name, worst = max(errors.items(), key=lambda item: item[1], default=("", 0.0))
    if not worst:
        return "the same values"
    if worst <= _tolerance(function):
        return f"the same values to within {worst:.1e} of the largest"
    if any(isinstance(op, ir.RandomFillOp | ir.DropoutMaskInst) for op in walk(function.body)):
        return "values NOT compared, as it draws other random numbers"
    raise KernelError(
        "port-differs",
        f"once `{function.name}` is ported, `{name}` differs by {worst:.1e} of its largest value",
        "look for a division whose result is compared or rounded, and for races between programs; "
        "if there is neither, please report this",
        old.site or old.kernel.definition,
    )


def _error(mine: Array, theirs: Array) -> float:
    """The largest difference, as a share of the largest finite value. Integers must be equal."""
    if mine.shape != theirs.shape or mine.dtype != theirs.dtype:
        return np.inf
    if mine.dtype.kind in "iub":
        return np.inf if (mine != theirs).any() else 0.0
    mine, theirs = mine.astype(np.float32), theirs.astype(np.float32)
    differs = (mine != theirs) & ~(np.isnan(mine) & np.isnan(theirs))
    if not differs.any():
        return 0.0
    gaps = np.abs(mine[differs].astype(np.float64) - theirs[differs])
    largest = float(np.abs(mine[np.isfinite(mine)]).max(initial=0))
    return float(gaps.max()) / largest if largest and np.isfinite(gaps).all() else np.inf


def _tolerance(function: Function) -> float:
    """A last bit that differs can change how the kernel's narrowest float rounds, by one step."""
    types = {access.dtype for statement in walk(function.body) for access in statement.accesses()}
    return max([_LEAST_TOLERANCE, *(2.0**-dtype.mantissa_bits for dtype in types if dtype.is_float)])
