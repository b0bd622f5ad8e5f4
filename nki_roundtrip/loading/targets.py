"""Finds the launches that `kernel.py` or `kernel.py::name` stands for."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from nki_roundtrip.launch import Launch
from nki_roundtrip.loading import scripts
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.recording import Broken, Recording
from nki_roundtrip.tracing.arguments import Spec, spec
from nki_roundtrip.tracing.errors import as_diagnostic
from nki_roundtrip.tracing.kernel import Kernel
from penguin_ir import KernelError
from penguin_ir.diagnostics import position

Call = tuple[Kernel, Mapping[str, Any]]

# A script may need a device or options of its own. Flags are the way round those; a misuse of NKI needs fixing.
_ORDINARY_FAILURES = ("python-error", "assertion-failed", "script-failed")


class Selector(NamedTuple):
    path: Path
    name: str | None = None

    @staticmethod
    def parse(text: str) -> Selector:
        path, separator, name = text.rpartition("::")
        return Selector(Path(path), name or None) if separator and not os.path.exists(text) else Selector(Path(text))


class Found(NamedTuple):
    launches: list[Launch]  # Each has been traced.
    broken: list[Broken]
    script_failure: KernelError | None  # The script failed, but not before it had given enough.
    unreached: Sequence[Kernel] = ()  # Those that the script had not launched when it failed.


def load(
    selector: Selector,
    flags: Flags,
    keeps_values: bool = False,
    before_tracing: Callable[[Launch], None] = lambda _: None,
) -> Found:
    """Runs the file, and traces its kernels while they can still import the modules beside it."""
    with scripts.script_environment(selector.path), scripts.output_to_stderr(), scripts.softening_exits():
        return _find(selector, flags, keeps_values, before_tracing)


def _find(selector: Selector, flags: Flags, keeps_values: bool, before_tracing: Callable[[Launch], None]) -> Found:
    path = selector.path.absolute()  # The file may change directory before it is run again.

    def record(as_main: bool) -> Recording:
        return Recording(path, selector.name, flags, keeps_values, before_tracing).run(as_main)

    if flags.arguments:
        imported = record(as_main=False)
        if found := _launched([(kernel, flags.arguments) for kernel in _candidates(imported)], imported):
            return found
    recording = record(as_main=True)
    launches = [launch for launch in recording.launches if _takes(launch.kernel, flags)]
    broken = [each for each in recording.broken if _takes(each.kernel, flags)]
    if launches or broken:
        return _found(launches, broken, recording.failure)._replace(unreached=_unreached(recording))
    calls = [(kernel, {**_from_annotations(kernel), **flags.arguments}) for kernel in _candidates(recording)]
    if found := _launched(calls, recording):
        return found
    raise _missing_arguments(selector, calls, recording.failure) from recording.failure


def _launched(calls: Sequence[Call], recording: Recording) -> Found | None:
    """Traces the calls that lack no argument, if there are any."""
    complete = [Launch(recording.flags.apply_to(k), given) for k, given in calls if not _missing(k, given)]
    outcomes = [(launch, recording.tracing_error(launch)) for launch in complete]
    launches = [launch for launch, error in outcomes if error is None]
    broken = [Broken(launch.kernel, error) for launch, error in outcomes if error is not None]
    return _found(launches, broken, recording.failure) if complete else None


def _found(launches: list[Launch], broken: list[Broken], failure: KernelError | None) -> Found:
    """Says each thing once: a loop may repeat a bad launch, and a kernel's error may be what ended the script."""
    by_message = {str(as_diagnostic(each.error) or each.error): each for each in broken}
    return Found(launches, list(by_message.values()), None if str(failure) in by_message else failure)


def _unreached(recording: Recording) -> list[Kernel]:
    reached = {each.kernel.func for each in recording.launches} | {each.kernel.func for each in recording.broken}
    return [kernel for kernel in _candidates(recording) if kernel.func not in reached] if recording.failure else []


def _candidates(recording: Recording) -> list[Kernel]:
    """The kernels that the file defines and that the name and the flags could mean."""
    by_function = {value.func: value for value in recording.namespace.values() if isinstance(value, Kernel)}
    kernels = [
        *by_function.values(),
        *(launch.kernel for launch in recording.launches if launch.kernel.func not in by_function),
    ]
    own = [
        kernel for kernel in kernels if kernel.definition and kernel.definition.file == recording.namespace["__file__"]
    ]
    wanted = [kernel for kernel in kernels if recording.is_wanted(kernel)] if recording.name else own or kernels
    if not wanted:
        if recording.failure:
            raise recording.failure
        place = recording.namespace["__file__"], 1
        if kernels:
            names = ", ".join(kernel.__name__ for kernel in kernels)
            raise KernelError(
                "unknown-kernel",
                f"this file has no kernel `{recording.name}`",
                f"choose one of {names}",
                place=place,
            )
        raise KernelError("no-kernel", "this file defines no kernel", "decorate a function with @nki.jit", place=place)
    fitting = [kernel for kernel in wanted if _takes(kernel, recording.flags)]
    if not fitting:
        kernel = wanted[0]
        unknown = next(name for name in recording.flags.arguments if name not in kernel.__signature__.parameters)
        raise KernelError(
            "argument-mismatch",
            f"`{kernel.__name__}` has no parameter `{unknown}`",
            f"give --arg one of {', '.join(kernel.__signature__.parameters)}",
            kernel.definition,
        )
    return fitting


def _takes(kernel: Kernel, flags: Flags) -> bool:
    return flags.arguments.keys() <= kernel.__signature__.parameters.keys()


def _missing(kernel: Kernel, given: Mapping[str, Any]) -> list[str]:
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    parameters = kernel.__signature__.parameters.values()
    return [p.name for p in parameters if p.default is p.empty and p.kind not in variadic and p.name not in given]


def _from_annotations(kernel: Kernel) -> dict[str, Spec]:
    annotations = {name: kernel.annotation(name) for name in kernel.__signature__.parameters}
    return {name: a.spec or spec(a.shape) for name, a in annotations.items() if a.shape is not None}


def _missing_arguments(selector: Selector, calls: Sequence[Call], failure: KernelError | None) -> KernelError:
    if failure and failure.code not in _ORDINARY_FAILURES:
        return failure
    kernels = [kernel for kernel, _ in calls]
    kernel, missing = kernels[0], _missing(*calls[0])
    message = f"`{kernel.__name__}` needs {', '.join(f'`{name}`' for name in missing)}, and the file never launches it"
    if failure:
        place = f" at {position(*failure.location)}" if failure.location else ""
        message += f" before it fails{place}: {failure.message}"
    flags = " ".join(f"--arg '{name}=float32[128,512]'" for name in missing)
    fix = f"add {flags}, with your own shapes, or a literal for what is no tensor"
    if kernels[1:]:
        fix += f"; pick a kernel with {selector.path}::NAME, from {', '.join(k.__name__ for k in kernels)}"
    return KernelError("missing-arguments", message, fix, kernel.definition)
