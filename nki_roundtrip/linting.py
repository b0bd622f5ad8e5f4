"""Lints whole launches and files: what the tracer refuses, what the IR shows, and what a simulation meets."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from nki_roundtrip.launch import Launch, simulate
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.targets import Selector, load
from nki_roundtrip.tracing.arguments import Spec, to_numpy
from nki_roundtrip.tracing.cores import as_written
from nki_roundtrip.tracing.errors import as_diagnostic
from nki_roundtrip.tracing.kernel import Kernel
from nki_roundtrip.tracing.loop_names import mark_renumbered
from nki_roundtrip.tracing.salvage import Salvage, salvaging
from penguin_ir import Dialect, Function, InternalError, KernelError
from penguin_ir.analysis.duplicates import originals
from penguin_ir.lint import Finding, lint
from penguin_ir.lint.findings import reported
from simulator.hazards import Hazards

_RUN_TIME_FAULTS = ("tensor-access-out-of-bound", "deadlock")
_CANNOT_SIMULATE = ("no-simulation-callback", "limit-exceeded")
# The tracer refuses the plainest cases of two rules, under the names that AWS gives them.
_SAME_FAULT = {
    "unexpected-output-dependencies": "affine-range-dependence",
    "tensor-output-not-written-to": "unwritten-output",
}


def lint_function(function: Function, tensors: Sequence[Any] = ()) -> list[Finding]:
    """With tensors, it also simulates on copies of them."""
    return reported([*lint(function), *(_simulated(function, tensors) if tensors else ())])


def lint_file(selector: Selector, flags: Flags, with_values: bool) -> list[Finding]:
    """For every launch that a file stands for. Raises if it cannot get as far as one."""
    salvage = Salvage()
    with as_written(), salvaging(salvage):
        found = load(selector, flags, keeps_values=with_values)
    for function in (*salvage.functions, *(launch.function for launch in found.launches)):
        if function.dialect is Dialect.nki:
            mark_renumbered(function.body)
    findings = [*(as_finding(broken.error) for broken in found.broken), *_salvaged(salvage)]
    findings += _traced(found.launches, with_values)
    failure = found.script_failure
    if failure and not any((other.code, other.location) == (failure.code, failure.location) for other in findings):
        findings.append(_script_failure(failure))
    if not any(other.code == "partly-checked" for other in findings):
        findings += map(_never_launched, found.unreached)
    return reported(findings)


def _never_launched(kernel: Kernel) -> Finding:
    message = f"the script stopped before it launched `{kernel.__name__}`, which was not checked"
    fix = "correct what stopped it, or give this kernel's shapes with ::NAME and --arg"
    return Finding("warning", KernelError("partly-checked", message, fix, kernel.definition))


def _script_failure(failure: KernelError) -> Finding:
    """A script that uses a kernel's result has it simulated, and may so meet a fault that needs values."""
    if failure.code in _RUN_TIME_FAULTS:
        return Finding("error", failure)
    message = f"the script stopped here, so any later launch was not checked: {failure.message}"
    return Finding("warning", KernelError("partly-checked", message, failure.fix, failure.source, failure.place))


def as_finding(error: Exception) -> Finding:
    """Raises a fault of ours again."""
    if isinstance(error, InternalError) or (diagnostic := as_diagnostic(error)) is None:
        raise error
    return Finding("error", diagnostic)


def _salvaged(salvage: Salvage) -> Iterator[Finding]:
    yield from map(as_finding, salvage.errors)
    said = {(_SAME_FAULT.get(error.code, error.code), error.location) for error in salvage.errors}
    for function in salvage.functions:
        yield from (found for found in lint(function) if (found.code, found.location) not in said)


def _traced(launches: list[Launch], with_values: bool) -> Iterator[Finding]:
    original, seen = originals([launch.function for launch in launches]), set()
    for launch in launches:
        # Kernels that are alike but for their lines each get their own findings.
        if (key := (launch.kernel.func, original[launch.function])) not in seen:
            seen.add(key)
            yield from lint(launch.function)
        if with_values:
            yield from _simulated(launch.function, launch.trace.tensors)


def _simulated(function: Function, tensors: Sequence[Any]) -> Iterator[Finding]:
    hazards, stopped = Hazards(function.dialect), []
    copies = [tensor if isinstance(tensor, Spec) else to_numpy(tensor).copy() for tensor in tensors]
    try:
        simulate(function, copies, after_read=hazards.inspect, output=lambda text: None)
    except KernelError as error:
        if error.code == "argument-mismatch":
            raise
        stopped.append(Finding("warning" if error.code in _CANNOT_SIMULATE else "error", error))
    for found in (*hazards.findings.values(), *stopped):
        yield _on_made_up_values(found) if any(isinstance(tensor, Spec) for tensor in tensors) else found


def _on_made_up_values(found: Finding) -> Finding:
    old = found.diagnostic
    diagnostic = KernelError(old.code, f"with seeded values, {old.message}", old.fix, old.source, old.place)
    return dataclasses.replace(found, severity="warning", diagnostic=diagnostic)
