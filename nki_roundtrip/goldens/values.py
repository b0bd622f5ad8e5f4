"""Simulates a kernel for its golden, and says whether its values have moved."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nki_roundtrip.goldens.fingerprint import Fingerprint, compare_fingerprint
from nki_roundtrip.goldens.inputs import Recipe, choose_recipes, make_inputs, zero_recipes
from nki_roundtrip.goldens.tolerance import compare_elements, drift_of, is_all_nan, numbers
from nki_roundtrip.launch import Launch
from nki_roundtrip.loading.release import Release
from nki_roundtrip.roundtrip import outputs_of
from penguin_ir import Function, KernelError
from penguin_ir.dtypes import Array

Outputs = Mapping[str, Array]


class Comparison(NamedTuple):
    agrees: bool
    lines: list[str]


def run(function: Function, recipes: Sequence[Recipe], release: Release) -> Outputs:
    return _simulate(function, make_inputs(function, recipes), release)


def _simulate(function: Function, inputs: Sequence[Array], release: Release) -> Outputs:
    """Whatever the environment says about precision."""
    return outputs_of(function, inputs, output=lambda text: None, precise_fp=True, nki_version=release)


def first_run(launch: Launch, release: Release) -> tuple[list[Recipe], Outputs]:
    """Finds inputs that suit the kernel: plain ones, unless those make it fail or overflow and closer ones do not."""
    function, tensors = launch.function, launch.seeded_if_blank().trace.tensors
    runs: list[tuple[int, list[Recipe], Outputs]] = []
    for closely in (False, True):
        with contextlib.suppress(KernelError):
            recipes = choose_recipes(function, tensors, closely)
            outputs = run(function, recipes, release)
            if not (spoilt := _count_not_finite(outputs)):
                return recipes, outputs
            runs.append((spoilt, recipes, outputs))
    if runs:
        return min(runs, key=lambda each: each[0])[1:]
    # Say, indices are packed into the bits of a large float tensor. A kernel that is at fault fails here too.
    _simulate(function, launch.input_arrays(), release)
    recipes = zero_recipes(function)
    return recipes, run(function, recipes, release)


def _count_not_finite(outputs: Outputs) -> int:
    return sum(output.size - int(np.isfinite(numbers(output)).sum()) for output in outputs.values())


def doubts_about(outputs: Outputs, recipes: Sequence[Recipe] = ()) -> list[str]:
    """Why equal values would prove nothing."""
    if any(recipe["kind"] == "zeros" for recipe in recipes):
        return ["the kernel fails on seeded inputs, so it ran on zeros, where equal values prove little"]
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
