"""What happens when the host calls a kernel."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import simulator
from nki_roundtrip.loading import release
from nki_roundtrip.progress import progress_bar
from nki_roundtrip.tracing.arguments import Spec, like, seeded, to_numpy
from nki_roundtrip.tracing.kernel import Kernel, Trace
from penguin_ir import Access, Function, KernelError, Source, limits
from penguin_ir.dtypes import Array
from penguin_ir.function import map_result
from simulator.run import written_parameters

# Callbacks belong to simulation and not to the IR, so they are kept beside the function.
_callbacks: weakref.WeakKeyDictionary[Function, dict[int | str, simulator.Callback]] = weakref.WeakKeyDictionary()
# Likewise what a script's environment asked for, where the simulation comes after the script has ended.
_options: weakref.WeakKeyDictionary[Function, dict[str, Any]] = weakref.WeakKeyDictionary()
_registered: dict[int | str, simulator.Callback] = {}


def register_callback(key: int | str, callback: simulator.Callback) -> None:
    """Says what a custom op computes, by its function name or opcode.

    `callback(inputs, outputs, scalars)` must fill the arrays in `outputs`.
    """
    _registered[key] = callback


def hand_on_callbacks(source: Function, copy: Function) -> None:
    _callbacks[copy], _options[copy] = _callbacks.get(source, {}), _options.get(source, {})


def keep_precision(function: Function) -> None:
    """Has every simulation of the function go by the value that NKI_PRECISE_FP has now."""
    _options[function] = {"precise_fp": simulator.Options().precise_fp}


def simulate(function: Function, tensors: Sequence[Any], plans: simulator.Plans | None = None, **options: Any) -> Any:
    """Runs a function on tensors of any library, and gives results in the library of the first."""
    limits.check_running_time(function)
    options = {"nki_version": release.chosen(), **_options.get(function, {}), **options}
    callbacks = {**_registered, **_callbacks.get(function, {}), **(options.pop("callbacks", None) or {})}
    arrays = [seeded(tensor, at) if isinstance(tensor, Spec) else to_numpy(tensor) for at, tensor in enumerate(tensors)]
    # A JAX array cannot change, so the kernel's writes show only in what it returns.
    arrays = [
        array.copy() if type(tensor).__module__.startswith("jax") else array
        for tensor, array in zip(tensors, arrays, strict=True)
    ]
    try:
        with progress_bar(f"simulating {function.name}") as progress:
            result = simulator.simulate(
                function, arrays, simulator.Options(callbacks=callbacks, progress=progress, **options), plans
            )
    except KernelError as error:
        raise error.with_traceback(None) from None
    return map_result(result, np.ndarray, functools.partial(like, tensors[0] if tensors else None))


@dataclass
class Launch:
    """A kernel with its arguments."""

    kernel: Kernel
    arguments: Mapping[str, Any]
    site: Source | None = None
    _trace: Trace | None = None

    @property  # Python 3.11's `cached_property` would let only one thread trace at a time.
    def trace(self) -> Trace:
        if self._trace is None:
            self._trace = self.kernel.trace(self.arguments)
            _callbacks[self._trace.function] = self._trace.callbacks
        return self._trace

    @property
    def function(self) -> Function:
        return self.trace.function

    @property
    def has_values(self) -> bool:
        return not any(isinstance(tensor, Spec) for tensor in self.trace.tensors)

    @property
    def writes_arguments(self) -> bool:
        return bool(written_parameters(self.function))

    def input_arrays(self) -> list[Array]:
        """Copies of the tensors, with seeded values for those given only by shape."""
        return [seeded(t, at) if isinstance(t, Spec) else to_numpy(t).copy() for at, t in enumerate(self.trace.tensors)]

    def seeded_if_blank(self) -> Launch:
        """A printed module launches on zeros, where most wrong kernels would agree with the right one."""
        if any(isinstance(t, Spec) or to_numpy(t).any() for t in self.trace.tensors):
            return self
        shapes = [Spec(tensor.shape, tensor.dtype) for tensor in self.function.parameters]
        return replace(self, _trace=self.trace._replace(tensors=shapes))

    def run(self, function: Function | None = None) -> Any:
        """What the caller gets. If any tensor is only a shape, so are the results."""
        function = function or self.function
        if self.has_values:
            return simulate(function, self.trace.tensors)
        return map_result(function.result, Access, lambda access: Spec(access.shape, access.dtype))


Handler = Callable[[Launch], Any]

_for_process: list[Handler] = [Launch.run]
_for_context: ContextVar[Handler | None] = ContextVar("launch_handler", default=None)


@contextmanager
def handling_launches(handler: Handler, *, in_all_threads: bool = True) -> Iterator[None]:
    token = _for_context.set(handler)
    _for_process.extend([handler] * in_all_threads)
    try:
        yield
    finally:
        _for_context.reset(token)
        if in_all_threads:
            _for_process.remove(handler)


def launch(kernel: Kernel, args: tuple[Any, ...], kwargs: Mapping[str, Any], site: Source | None) -> Any:
    __tracebackhide__ = True  # For pytest.
    try:
        return (_for_context.get() or _for_process[-1])(Launch(kernel, kernel.bind(args, kwargs), site))
    except KernelError as error:
        if error.location is None:
            error.source = site
        raise error.with_traceback(None) from None
