"""A decorated kernel, and how one call of it becomes a function."""

from __future__ import annotations

import contextlib
import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from nki_roundtrip.tracing.arguments import Spec, map_tensors, spec_of
from nki_roundtrip.tracing.errors import source_of
from nki_roundtrip.tracing.frames import call_site
from nki_roundtrip.tracing.programs import trace_symbolically
from nki_roundtrip.tracing.salvage import salvaged
from nki_roundtrip.tracing.tracer import Tracer, environment, is_tracing
from penguin_ir import (
    AxisType,
    Dialect,
    DType,
    Function,
    GridAxis,
    KernelError,
    Memory,
    Shape,
    Source,
    Target,
    Tensor,
)
from penguin_ir.analysis.verify import check_tensor
from penguin_ir.collector import collector_paused
from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.function import Directive
from penguin_ir.limits import check_size
from penguin_ir.targets import target_named

Grid = tuple[tuple[tuple[int, AxisType], ...], ...]


class Annotation(NamedTuple):
    """What a parameter's annotation says of it."""

    shape: Shape | None = None
    dtype: DType | None = None
    mutable: bool = False

    @property
    def spec(self) -> Spec | None:
        return None if self.shape is None or self.dtype is None else Spec(self.shape, self.dtype)


@dataclass(frozen=True)
class Frontend:
    """What tracing needs to know about a dialect."""

    dialect: Dialect
    default_target: Target
    parse_grid: Callable[[Any], Grid]
    annotation: Callable[[Any], Annotation]
    prepare: Callable[[Callable[..., Any]], Callable[..., Any]]  # Makes a kernel's function ready to trace.
    wrap: Callable[[Tensor], Any]  # Gives the object that the kernel sees for a parameter.
    unwrap: Callable[[Any], Any]  # Gives the IR for what the kernel returns.
    finish: Callable[[Function], Function]  # Applies the rules that need the whole function.
    trace_programs: Callable[[Function, Callable[[Tracer], Any]], Function] = trace_symbolically


class Trace(NamedTuple):
    function: Function
    tensors: list[Any]  # The caller's value for each parameter.
    callbacks: dict[int | str, Any]  # Given to custom ops in the kernel.


def default_target(fallback: Target) -> Target:
    override = environment().get("NEURON_PLATFORM_TARGET_OVERRIDE")
    return target_named(override) if override else fallback


class Kernel:
    """What `nki.jit` and its relatives return. Calling it launches it, or inlines it inside another."""

    __test__ = False  # pytest would otherwise collect a kernel named `test_*`.

    def __init__(self, function: Callable[..., Any], frontend: Frontend) -> None:
        if not callable(function):
            raise KernelTypeError("not-a-kernel", f"{function!r} is not a function", "decorate a function")
        self.func = function
        self.frontend = frontend
        self.grid: Grid = ()
        self.target: Target | None = None
        self.directives: tuple[Directive, ...] = ()
        self.__name__: str = getattr(function, "__name__", "kernel")
        self.__doc__ = function.__doc__
        self.__signature__ = inspect.signature(function)

    def changed(self, **changes: Any) -> Kernel:
        clone = copy.copy(self)
        vars(clone).update(changes)
        return clone

    def with_directive(self, directive: Directive) -> Kernel:
        """Directives are kept by name, so the order of the decorators does not matter."""
        directives = {**{old.name: old for old in self.directives}, directive.name: directive}
        return self.changed(directives=tuple(directives[name] for name in sorted(directives)))

    def __getitem__(self, grid: Any) -> Kernel:
        return self.changed(grid=self.frontend.parse_grid(grid))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not is_tracing():
            from nki_roundtrip.launch import launch  # Launching builds on tracing.

            return launch(self, args, kwargs, call_site())
        if self.grid:
            raise KernelError(
                "nested-kernel-with-spmd-grid",
                f"`{self.__name__}` is given a grid inside another kernel",
                f"call `{self.__name__}(...)` without one; it shares the outer kernel's grid",
            )
        return self.frontend.prepare(self.func)(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<kernel {self.__name__}>"

    @property
    def benchmark_result(self) -> Any:
        raise KernelError(
            "needs-device",
            f"`{self.__name__}` ran on the simulator, which has no latency to report",
            "measure it on a Trainium device",
        )

    @property
    def definition(self) -> Source | None:
        code = getattr(inspect.unwrap(self.func), "__code__", None)
        return code and Source(code, -1)

    def bind(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        try:
            return dict(self.__signature__.bind(*args, **kwargs).arguments)
        except TypeError as error:
            parameters = ", ".join(self.__signature__.parameters)
            raise KernelTypeError(
                "argument-mismatch", f"`{self.__name__}`: {error}", f"it takes {parameters}"
            ) from None

    def annotation(self, name: str) -> Annotation:
        parameter = self.__signature__.parameters.get(name)
        annotation = parameter and parameter.annotation
        if isinstance(annotation, str):  # Under `from __future__ import annotations`.
            with contextlib.suppress(Exception):  # Or else it is plain text, for the front end to read.
                annotation = eval(annotation, getattr(self.func, "__globals__", {}))
        return self.frontend.annotation(annotation)

    def trace(self, arguments: Mapping[str, Any]) -> Trace:
        try:
            return self._trace(arguments)
        except KernelError as error:
            if error.location is None:
                error.source = source_of(error) or self.definition
            raise error.with_traceback(None) from None

    @collector_paused()
    def _trace(self, arguments: Mapping[str, Any]) -> Trace:
        bound = inspect.BoundArguments(self.__signature__, dict(arguments))
        bound.apply_defaults()
        given: dict[Tensor, Any] = {}

        def parameter(value: Any, name: str) -> Any:
            tensor = self._parameter(value, name)
            given[tensor] = value
            return self.frontend.wrap(tensor)

        for name, value in bound.arguments.items():
            bound.arguments[name] = map_tensors(value, name, parameter)
        target = self.target or default_target(self.frontend.default_target)
        grid = tuple(GridAxis.over(f"pid{position}", factors) for position, factors in enumerate(self.grid))
        callbacks: dict[int | str, Any] = {}

        def run(tracer: Tracer) -> Any:
            result = tracer.run_traced(self.frontend.prepare(self.func), bound.args, bound.kwargs)
            callbacks.update(tracer.callbacks)
            return self.frontend.unwrap(result)

        outline = Function(self.__name__, self.frontend.dialect, target, grid, tuple(given), [], None, self.directives)
        function = salvaged(lambda: self.frontend.finish(self.frontend.trace_programs(outline, run)))
        check_size(function)
        return Trace(function, list(given.values()), callbacks)

    def _parameter(self, value: Any, name: str) -> Tensor:
        found, annotation = spec_of(value, name), self.annotation(name)
        if annotation.spec and (annotation.spec.shape, annotation.spec.dtype.storage) != (
            found.shape,
            found.dtype.storage,
        ):
            raise KernelError(
                "annotation-shape-mismatch",
                f"`{name}` is annotated as {annotation.spec}, and was given {found}",
                f"pass a {annotation.spec} tensor",
            )
        dtype = (annotation.spec or found).dtype
        tensor = Tensor(found.shape, dtype, Memory.shared_hbm, mutable=annotation.mutable, name=name)
        check_tensor(tensor)
        return tensor
