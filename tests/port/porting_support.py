"""What every ported kernel must satisfy."""

import dataclasses
import inspect
import linecache
import textwrap

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from python_subset import breaches

import nki_roundtrip as rt
from nki_roundtrip import launch
from nki_roundtrip.api import port
from nki_roundtrip.roundtrip import round_trip
from penguin_ir.lint import lint
from penguin_ir.passes.port import draft_for_nki
from penguin_ir.targets import TRN2
from printer.drafts import print_draft


def values(*shape, dtype=np.float32, seed=0):
    """Small whole numbers, so that sums are exact in any order."""
    return np.random.default_rng([seed, *shape]).integers(-8, 9, shape).astype(dtype)


def kernel_from(body, parameters="x"):
    source = f"def kernel({parameters}):\n{textwrap.indent(inspect.cleandoc(body), '    ')}\n"
    file, namespace = f"<case {hash(source)}>", {"nl": nl, "nisa": nisa, "nt": nt, "np": np}
    linecache.cache[file] = len(source), None, source.splitlines(True), file
    exec(compile(source, file, "exec"), namespace)
    return nki.jit(namespace["kernel"])


def returning(body, shape="x.shape", dtype="np.float32", parameters="x"):
    """A kernel whose body fills `out`."""
    lines = [line.removeprefix(" " * 8) for line in body.strip("\n").splitlines()]
    return kernel_from(
        "\n".join(["", f"out = nl.ndarray({shape}, {dtype}, buffer=nl.shared_hbm)", *lines, "return out"]), parameters
    )


def draft_of(function):
    return print_draft(draft_for_nki(function)).text


def lint_errors(function):
    findings = lint(dataclasses.replace(function, target=TRN2))
    return {finding.code for finding in findings if finding.severity == "error"}


def sound_port(function):
    """The port, once it has proved a fixed point, in the Python subset, and no worse on a trn2."""
    ported = port(function, "nki")
    assert breaches(round_trip(ported).text) == []
    assert breaches(draft_of(function)) == []
    assert lint_errors(ported) <= lint_errors(function)
    return ported


def stepwise(function, arrays):
    return launch.simulate(function, [array.copy() for array in arrays], fast=False)


def run_ported(kernel, *arrays):
    """What the ported kernel returns, and the text of its draft."""
    function = rt.trace(kernel, *arrays)
    return stepwise(sound_port(function), arrays), draft_of(function)
