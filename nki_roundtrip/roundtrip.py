"""Trace, print, trace again, and the three properties that must then hold."""

from __future__ import annotations

import builtins
import difflib
import io
import itertools
import linecache
import os
import zlib
from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

import printer
from nki_roundtrip.hook import private_import
from nki_roundtrip.launch import Launch, hand_on_callbacks, handling_launches, simulate
from nki_roundtrip.loading.pieces import run_module
from nki_roundtrip.tracing.errors import as_diagnostic
from nki_roundtrip.tracing.tracer import using_environment
from penguin_ir import Difference, Function, InternalError, KernelError, first_difference, walk
from penguin_ir.dtypes import Array
from simulator.run import written_parameters


class RoundTripError(InternalError):
    """The printed kernel is not the kernel that was traced."""

    def __init__(self, message: str, difference: Difference | None = None) -> None:
        super().__init__(message)
        self.difference = difference


class RoundTrip(NamedTuple):
    text: str
    retraced: Function


class _FirstLaunch(BaseException):
    def __init__(self, function: Function) -> None:
        self.function = function


def from_source(text: str, file: str | None = None) -> Function:
    """Runs a module as `__main__` up to its first launch, and gives the trace of that. Messages call it `file`."""
    file = file or f"<printed {zlib.crc32(text.encode()):08x}>"
    lines = list(io.StringIO(text, newline=None))
    linecache.cache[file] = len(text), None, lines, file

    def stop(launch: Launch) -> None:
        raise _FirstLaunch(launch.function)

    # The module names its target in the environment, which must not outlast it or reach other threads.
    own_os = SimpleNamespace(**vars(os) | {"environ": dict(os.environ)})

    def import_(name: str, *args: Any, **kwargs: Any) -> Any:
        return own_os if name == "os" else private_import(name, *args, **kwargs)

    namespace = {"__name__": "__main__", "__builtins__": {**vars(builtins), "__import__": import_}}
    try:
        with handling_launches(stop, in_all_threads=False), using_environment(own_os.environ):
            run_module(lines, file, namespace)
    except _FirstLaunch as first:
        return first.function
    raise KernelError("no-launch", "the module launches no kernel", 'launch one under `if __name__ == "__main__":`')


def retrace(function: Function, text: str) -> Function:
    """The first property: the text traces back to the same IR."""
    try:
        retraced = from_source(text)
    except Exception as error:
        raise RoundTripError(
            f"the printed form of `{function.name}` does not trace:\n{as_diagnostic(error) or error!s}"
        ) from error
    if difference := first_difference(function, retraced):
        raise RoundTripError(f"`{function.name}` and its printed form differ at {difference}", difference)
    hand_on_callbacks(function, retraced)
    # An error while simulating should point at the user's line, not at the printed one.
    for original, copy in zip(walk(function.body), walk(retraced.body), strict=True):
        copy.source = original.source
    return retraced


def round_trip(function: Function) -> RoundTrip:
    """The first two properties: the same IR, and the same text."""
    text = printer.print_function(function)
    retraced = retrace(function, text)
    again = printer.print_function(retraced)
    if again != text:
        diff = difflib.unified_diff(text.splitlines(), again.splitlines(), "first", "second", lineterm="", n=0)
        raise RoundTripError(
            f"`{function.name}` prints differently the second time:\n" + "\n".join(itertools.islice(diff, 12))
        )
    return RoundTrip(text, retraced)


def arrays_in(result: Any) -> Iterator[Array]:
    if isinstance(result, np.ndarray):
        yield result
    elif isinstance(result, tuple | list):
        for item in result:
            yield from arrays_in(item)


def outputs_of(function: Function, inputs: Sequence[Array], **options: Any) -> dict[str, Array]:
    """Everything that a launch gives back, by name: its results, then the other arguments that it writes."""
    written = written_parameters(function)
    arrays = {t: array.copy() if t in written else array for t, array in zip(function.parameters, inputs, strict=True)}
    results = function.results()
    named = list(
        zip(
            (access.tensor.name for access in results),
            arrays_in(simulate(function, list(arrays.values()), **options)),
            strict=True,
        )
    )
    named += [
        (tensor.name, arrays[tensor]) for tensor in written if all(access.tensor is not tensor for access in results)
    ]
    outputs: dict[str, Array] = {}
    for name, array in named:
        outputs[next(key for n in itertools.count() if (key := f"{name}_{n}" if n else name) not in outputs)] = array
    return outputs


def check_launch(launch: Launch) -> dict[str, Array]:
    """All three properties. Gives the outputs."""
    function = launch.function
    retraced = round_trip(function).retraced
    inputs = launch.input_arrays()
    silent = {"output": lambda text: None}
    outputs, again = outputs_of(function, inputs, **silent), outputs_of(retraced, inputs, **silent)
    for (name, mine), theirs in zip(outputs.items(), again.values(), strict=True):
        differs = mine.view(f"u{mine.itemsize}") != theirs.view(f"u{mine.itemsize}")
        if differs.any():
            at = tuple(int(i) for i in np.argwhere(differs)[0])
            raise RoundTripError(
                f"`{function.name}` and its printed form give {mine[at]} and {theirs[at]} for {name}{list(at)}"
            )
    return outputs
