"""Finds the launches that `kernel.py` or `kernel.py::name` stands for."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from nki_roundtrip.launch import Launch
from nki_roundtrip.loading import scripts
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.recording import Recording
from nki_roundtrip.tracing.arguments import Spec, spec
from nki_roundtrip.tracing.kernel import Kernel
from penguin_ir import KernelError


class Selector(NamedTuple):
    path: Path
    name: str | None = None

    @staticmethod
    def parse(text: str) -> Selector:
        path, separator, name = text.rpartition("::")
        return Selector(Path(path), name) if separator else Selector(Path(text))


class Found(NamedTuple):
    launches: list[Launch]
    script_failure: KernelError | None = None  # The script failed, but not before it had given enough.


@contextmanager
def loaded(selector: Selector, flags: Flags, keeps_values: bool = False) -> Iterator[Found]:
    """The launches, inside the environment that their kernels need for imports of their own."""
    with scripts.script_environment(selector.path), scripts.output_to_stderr():
        yield _find(selector, flags, keeps_values)


def _find(selector: Selector, flags: Flags, keeps_values: bool) -> Found:
    def record(as_main: bool) -> Recording:
        return Recording(selector.path, selector.name, flags, keeps_values).run(as_main)

    if flags.arguments:
        imported = record(as_main=False)
        complete = [kernel for kernel in _candidates(imported) if not _missing(kernel, flags.arguments)]
        if complete:
            return Found([Launch(flags.apply_to(kernel), flags.arguments) for kernel in complete], imported.failure)
    recording = record(as_main=True)
    launches = [launch for launch in recording.launches if _takes(launch.kernel, flags)]
    if launches:
        return Found(launches, recording.failure)
    kernels = _candidates(recording)
    arguments = [{**_from_annotations(kernel), **flags.arguments} for kernel in kernels]
    launches = [
        Launch(flags.apply_to(k), given) for k, given in zip(kernels, arguments, strict=True) if not _missing(k, given)
    ]
    if launches:
        return Found(launches, recording.failure)
    raise _missing_arguments(selector, kernels, arguments, recording.failure)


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


def _missing(kernel: Kernel, given: Any) -> list[str]:
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    parameters = kernel.__signature__.parameters.values()
    return [p.name for p in parameters if p.default is p.empty and p.kind not in variadic and p.name not in given]


def _from_annotations(kernel: Kernel) -> dict[str, Spec]:
    annotations = {name: kernel.annotation(name) for name in kernel.__signature__.parameters}
    return {name: a.spec or spec(a.shape) for name, a in annotations.items() if a.shape is not None}


def _missing_arguments(
    selector: Selector, kernels: list[Kernel], arguments: list[dict[str, Any]], failure: KernelError | None
) -> KernelError:
    kernel, missing = kernels[0], _missing(kernels[0], arguments[0])
    message = f"`{kernel.__name__}` needs {', '.join(f'`{name}`' for name in missing)}, and the file never launches it"
    if failure:
        message += f" before it fails: {failure.message}"
    flags = " ".join(f"--arg '{name}=float32[128,512]'" for name in missing)
    fix = f"add {flags}, with your own shapes, or a literal for what is no tensor"
    if kernels[1:]:
        fix += f"; pick a kernel with {selector.path}::NAME, from {', '.join(k.__name__ for k in kernels)}"
    return KernelError("missing-arguments", message, fix, kernel.definition)
