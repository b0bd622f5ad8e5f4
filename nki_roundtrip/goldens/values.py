"""Simulates a kernel for its golden, and says whether its values have moved."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nki_roundtrip.goldens.fingerprint import Fingerprint, compare_fingerprint
from nki_roundtrip.goldens.inputs import Recipe, choose_recipes, make_inputs
from nki_roundtrip.goldens.tolerance import compare_elements, drift_of, is_all_nan, numbers
from nki_roundtrip.loading.release import Release
from nki_roundtrip.roundtrip import outputs_of
from penguin_ir import Function, KernelError
from penguin_ir.dtypes import Array

Outputs = Mapping[str, Array]


class Comparison(NamedTuple):
    agrees: bool
    lines: list[str]


def run(function: Function, recipes: Sequence[Recipe], release: Release) -> Outputs:
    """Whatever the environment says about precision."""
    inputs = make_inputs(function, recipes)
    return outputs_of(function, inputs, output=lambda text: None, precise_fp=True, nki_version=release)


def first_run(function: Function, tensors: Sequence[Any], release: Release) -> tuple[list[Recipe], Outputs]:
    """Finds inputs that suit the kernel: plain ones, unless those make it fail or overflow and the script's do not."""
    plain = choose_recipes(function, tensors)
    try:
        outputs = run(function, plain, release)
    except KernelError:
        close = choose_recipes(function, tensors, closely=True)
        return close, run(function, close, release)
    if (spoilt := _count_not_finite(outputs)) and (close := choose_recipes(function, tensors, closely=True)) != plain:
        closer = run(function, close, release)
        if _count_not_finite(closer) < spoilt:
            return close, closer
    return plain, outputs


def _count_not_finite(outputs: Outputs) -> int:
    return sum(output.size - int(np.isfinite(numbers(output)).sum()) for output in outputs.values())


def doubts_about(outputs: Outputs) -> list[str]:
    """Why equal values would prove nothing."""
    if not outputs:
        return ["the kernel returns no tensor and writes no argument, so there are no values to compare"]
    return [
        f"`{name}` is all NaN, so equal values prove nothing about it" for name in outputs if is_all_nan(outputs[name])
    ]


def compare_runs(old: Function, old_outputs: Outputs, new: Function, outputs: Outputs) -> Comparison:
    drift = max(drift_of(old), drift_of(new))
    pairs = zip(old_outputs.values(), outputs.values(), strict=False)
    return _gathered(len(old_outputs), outputs, (compare_elements(before, after, drift) for before, after in pairs))


def compare_with_record(stored: Sequence[Fingerprint], outputs: Outputs) -> Comparison:
    return _gathered(len(stored), outputs, map(compare_fingerprint, stored, outputs.values()))


def _gathered(count: int, outputs: Outputs, results: Iterable[tuple[bool, str]]) -> Comparison:
    if count != len(outputs):
        return Comparison(False, [f"the number of outputs was {count}, and is {len(outputs)}"])
    named = dict(zip(outputs, results, strict=True))
    return Comparison(all(agrees for agrees, _ in named.values()), [f"{n}: {text}" for n, (_, text) in named.items()])
