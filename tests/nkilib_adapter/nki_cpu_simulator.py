"""Stands for the simulator package that nki-library's harness imports, and round-trips every launch.

Load it as a pytest plugin. NKILIB_SAMPLE=N keeps a seeded sample of N cases from each test file.
With NKILIB_SIZES set, each launch adds a line to that file: kernel, instructions traced, printed lines.
"""

import functools
import os
import random
import sys
from collections import defaultdict
from types import ModuleType, SimpleNamespace
from unittest import mock

import neuron_dtypes
import numpy as np
import pytest

import nki_roundtrip
from nki_roundtrip.launch import Launch, simulate
from nki_roundtrip.roundtrip import round_trip
from penguin_ir import If, Instruction, Loop, targets
from penguin_ir.function import map_result
from penguin_ir.passes.unroll import unroll_triangles

nki_roundtrip.install()

import nki  # noqa: E402

TARGETS = {"gen2": targets.TRN1, "gen3": targets.TRN2, "gen4": targets.TRN3}


def is_branch(statement):
    return isinstance(statement, If) and not statement.condition.decided()


def unrolled_length(block, cores):
    """How many instructions the cores' flat traces hold together. A branch is one core's."""
    return sum(
        cores * isinstance(statement, Instruction)
        + (statement.axis.trip_count if isinstance(statement, Loop) else 1)
        * sum(unrolled_length(inner, 1 if is_branch(statement) else cores) for inner in statement.blocks)
        for statement in block
    )


def unwritten(target, shape, dtype):
    """MX tests expect zeros in the unused rows of a scale tile, and MX kernels multiply unwritten floats by zero."""
    return np.full(shape, np.nan if dtype.is_float and target is not targets.TRN3 else 0, dtype.storage)


class Packed:
    """A result of an x4 type. As from a device, its bytes are read as whichever type the reference has."""

    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array.view(dtype or self.array.dtype)


class Simulated:
    def __init__(self, kernel):
        self.kernel = nki.jit(kernel).changed(target=TARGETS[os.environ["NKI_NC_VERSION"]])

    def __getitem__(self, cores):
        return Simulated(self.kernel[cores])

    def __call__(self, **arguments):
        launch = Launch(self.kernel, self.kernel.bind((), arguments))
        text, retraced = round_trip(launch.function)
        if path := os.environ.get("NKILIB_SIZES"):
            with open(path, "a", encoding="utf-8") as sizes:
                length = unrolled_length(unroll_triangles(retraced.body), retraced.grid[0].size)
                print(retraced.name, length, text.count("\n"), file=sizes)
        with mock.patch("simulator.memory.unwritten", functools.partial(unwritten, retraced.target)):
            results = simulate(retraced, launch.trace.tensors, nki_version=(0, 3))
        return map_result(results, np.ndarray, lambda array: Packed(array) if array.dtype.names else array)


def pytest_sessionstart():
    # The harness reads this after every launch, but sets it only when it compiles.
    sys.modules["test.utils.test_orchestrator"].Orchestrator._compiled_kernel = None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    for item in items:  # These would otherwise go to AWS's compiler.
        item.own_markers[:] = [marker for marker in item.own_markers if marker.name != "trace_only"]
    if count := int(os.environ.get("NKILIB_SAMPLE", 0)):
        by_file = defaultdict(list)
        for item in items:
            if not item.get_closest_marker("skip"):
                by_file[item.path].append(item)
        items[:] = [item for cases in by_file.values() for item in random.Random(0).sample(cases, len(cases))[:count]]


def provide(name, module=None):
    sys.modules[name] = module or ModuleType(name)
    parent, _, child = name.rpartition(".")
    if child not in vars(sys.modules[parent]):
        setattr(sys.modules[parent], child, sys.modules[name])


__path__ = []
nki.cpu_simulate = Simulated
provide(f"{__name__}.nki", nki)
for name, module in {
    "builtin": None,
    "compiler": None,
    "isa": nki.isa,
    "isa.constants": nki.isa.constants,
    "language": nki.language,
    "language.dtypes": nki.dtype,
    "tensor": None,
    "typing": nki.typing,
}.items():
    provide(f"{__name__}.nki.{name}", module)

__import__("neuronxcc")
provide("neuronxcc.starfish")
provide("neuronxcc.starfish.support")
provide("neuronxcc.starfish.support.dtype", neuron_dtypes)

# The harness imports these for runs on devices. Its repository lacks them, and simulation never calls them.
sys.modules["test.utils.scripts"] = ModuleType("scripts")
sys.modules["test.utils.scripts.remote_lock_scripts"] = SimpleNamespace(LockResult=None, LockStatus=None)
sys.modules["test.utils.perf_analysis_private"] = SimpleNamespace(analyze_trace=None)
