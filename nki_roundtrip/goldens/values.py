"""Simulates a kernel for its golden, and says whether its values have moved."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nki_roundtrip.goldens.fingerprint import Fingerprint, compare_fingerprint
from nki_roundtrip.goldens.inputs import Recipe, choose_recipes, make_inputs, zero_recipes
from nki_roundtrip.goldens.tolerance import compare_elements, drift_of, is_all_nan, tolerance_of
from nki_roundtrip.launch import Launch
from nki_roundtrip.loading.release import Release
from nki_roundtrip.roundtrip import outputs_of
from penguin_ir import Function, KernelError
from penguin_ir.dtypes import Array

Outputs = Mapping[str, Array]


class Trial(NamedTuple):
    recipes: list[Recipe]
    outputs: Outputs
    nearby: Outputs  # From inputs that differ in their last bits.


class Comparison(NamedTuple):
    agrees: bool
    lines: list[str]


def run(function: Function, recipes: Sequence[Recipe], release: Release) -> Outputs:
    return _simulate(function, make_inputs(function, recipes), release)


def _simulate(function: Function, inputs: Sequence[Array], release: Release) -> Outputs:
    """Whatever the environment says about precision."""
    return outputs_of(function, inputs, output=lambda text: None, precise_fp=True, nki_version=release)


def first_run(launch: Launch, release: Release) -> Trial:
    """Finds inputs that suit the kernel: plain ones, unless it does better on those closer to its script's."""
    function, tensors = launch.function, launch.seeded_if_blank().trace.tensors
    trials: list[tuple[tuple[int, bool], Trial]] = []
    for closely in (False, True):
        with contextlib.suppress(KernelError):
            trial = _try(function, choose_recipes(function, tensors, closely), release)
            if not any(flaws := _flaws(trial, drift_of(function))):
                return trial
            trials.append((flaws, trial))
    if trials:
        return min(trials, key=lambda each: each[0])[1]
    # Say, indices are packed into the bits of a large float tensor. A kernel that is at fault fails here too.
    _simulate(function, launch.input_arrays(), release)
    return _try(function, zero_recipes(function), release)


def _try(function: Function, recipes: list[Recipe], release: Release) -> Trial:
    inputs = make_inputs(function, recipes)
    outputs = nearby = _simulate(function, inputs, release)
    if any(array.dtype == np.float32 for array in inputs):
        with contextlib.suppress(KernelError):  # The last bits may be those of an index.
            nearby = _simulate(function, list(map(_nudged, inputs)), release)
    return Trial(recipes, outputs, nearby)


def _nudged(array: Array) -> Array:
    """With the last bit of each float32 fraction flipped, which stands in for another machine's rounding."""
    if array.dtype != np.float32:
        return array
    is_fraction = np.isfinite(array) & (np.rint(array) != array)
    return np.asarray(array.view(np.uint32) ^ is_fraction).view(np.float32)


def _flaws(trial: Trial, drift: float) -> tuple[int, bool]:
    """How many values are not finite, and whether rounding alone moves them, as in a system that is near singular."""
    pairs = [
        pair for pair in zip(trial.outputs.values(), trial.nearby.values(), strict=True) if tolerance_of(pair[0], 0)
    ]
    spoilt = sum(output.size - int(np.isfinite(output).sum()) for output, _ in pairs)
    return spoilt, not all(compare_elements(output, nearby, drift)[0] for output, nearby in pairs)


def doubts_about(outputs: Outputs, recipes: Sequence[Recipe] = ()) -> list[str]:
    """Why equal values would prove nothing."""
    if any(recipe["kind"] == "zeros" for recipe in recipes):
        return ["the kernel fails on seeded inputs, so it ran on zeros, where equal values prove little"]
    if not outputs:
        return ["the kernel returns no tensor and writes no argument, so there are no values to compare"]
    return [
        f"`{name}` is all NaN, so equal values prove nothing about it" for name in outputs if is_all_nan(outputs[name])
    ]


def compare_versions(
    old: Function, launch: Launch, recipes: Sequence[Recipe], outputs: Outputs, release: Release
) -> Comparison:
    """`outputs` are the launch's on the recipes. Those stay within ±1, so the script's own inputs are tried too."""
    new = launch.function
    comparison = _compare_runs(old, run(old, recipes, release), new, outputs)
    if not comparison.agrees or not launch.seeded_if_blank().has_values:
        return comparison
    inputs = launch.input_arrays()
    try:
        agrees, lines = _compare_runs(old, _simulate(old, inputs, release), new, _simulate(new, inputs, release))
    except KernelError as error:
        agrees, lines = False, str(error).split("\n")
    return (
        comparison if agrees else Comparison(False, ["on the script's own inputs, though not on seeded ones:", *lines])
    )


def _compare_runs(old: Function, old_outputs: Outputs, new: Function, outputs: Outputs) -> Comparison:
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
