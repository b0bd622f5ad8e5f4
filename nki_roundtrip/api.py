"""The Python API."""

from __future__ import annotations

import weakref
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import printer
from nki_roundtrip import launch, roundtrip
from nki_roundtrip.hook import install as install
from nki_roundtrip.hook import uninstall as uninstall
from nki_roundtrip.launch import register_callback as register_callback
from nki_roundtrip.roundtrip import RoundTripError as RoundTripError
from nki_roundtrip.roundtrip import from_source as from_source
from nki_roundtrip.tracing.arguments import map_tensors
from nki_roundtrip.tracing.arguments import spec as spec
from nki_roundtrip.tracing.kernel import Kernel
from penguin_ir import Dialect
from penguin_ir import Function as Function
from penguin_ir import KernelError as KernelError
from penguin_ir import first_difference as first_difference
from penguin_ir.diagnostics import KernelTypeError
from printer.notebook import mime_bundle
from simulator import Callback, Plans

if TYPE_CHECKING:
    from penguin_ir.lint import Finding

Function._repr_mimebundle_ = mime_bundle
_plans: weakref.WeakKeyDictionary[Function, Plans] = weakref.WeakKeyDictionary()


def launch_of(kernel: Kernel, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> launch.Launch:
    if not isinstance(kernel, Kernel):
        name = getattr(kernel, "__name__", type(kernel).__name__)
        raise KernelTypeError(
            "not-a-kernel",
            f"`{name}` is not a kernel",
            "pass a function that was decorated with @nki.jit after nki_roundtrip.install(), then its arguments",
        )
    return launch.Launch(kernel, kernel.bind(args, kwargs))


def _require_function(function: Function) -> None:
    if not isinstance(function, Function):
        raise KernelTypeError("not-a-function", f"{function!r} is not a traced function", "pass what `trace` returns")


def trace(kernel: Kernel, /, *args: Any, **kwargs: Any) -> Function:
    """Traces `kernel` or `kernel[grid]`. A tensor argument is an array, or a `spec`."""
    return launch_of(kernel, args, kwargs).function


def port(function: Function, dialect: str | Dialect | None) -> Function:
    """The function in another generation of NKI, "beta1" or "nki". None leaves it in its own."""
    _require_function(function)
    wanted = Dialect.__members__.get(dialect) if isinstance(dialect, str) else dialect or function.dialect
    if not isinstance(wanted, Dialect):
        raise KernelError("unknown-dialect", f"there is no dialect {dialect!r}", 'use "beta1" or "nki"')
    if wanted is function.dialect:
        return function
    from nki_roundtrip import porting  # Most commands never need its passes.

    return porting.port(function, wanted)


def to_source(function: Function, dialect: str | Dialect | None = None, line_length: int | None = None) -> str:
    """The function as a runnable NKI module, ported first if `dialect` is not its own."""
    return printer.print_function(port(function, dialect), line_length)


def simulate(function: Function, /, *tensors: Any, callbacks: Mapping[int | str, Callback] | None = None) -> Any:
    """Runs a traced function on its tensor arguments, in order, and gives what the kernel returns."""
    _require_function(function)
    plans = _plans.get(function) or _plans.setdefault(function, Plans(function))
    return launch.simulate(function, _flattened(function, tensors), plans, callbacks=callbacks)


def _flattened(function: Function, tensors: tuple[Any, ...]) -> list[Any]:
    """One tensor for each of the function's parameters, out of whatever containers hold them."""
    found: list[Any] = []
    map_tensors(tensors, "", lambda tensor, _: found.append(tensor))
    if others := [tensor for tensor in tensors if isinstance(tensor, int | float | str)]:
        problem = f"{others[0]!r} is not a tensor, and other arguments were fixed when `{function.name}` was traced"
        raise KernelTypeError("argument-mismatch", problem, "pass only the tensors")
    return found


def check(kernel: Kernel, /, *args: Any, **kwargs: Any) -> None:
    """Raises `RoundTripError` unless the printed kernel has the same IR, text and simulated bits."""
    roundtrip.check_launch(launch_of(kernel, args, kwargs))


def dump(function: Function, format: str = "text", focus: str | None = None) -> str:
    """The IR as text, json, dot or html. With `focus`, only what the tensors of that name depend on."""
    from nki_roundtrip import dumping  # Printing and simulating need none of the analyses.

    _require_function(function)
    return dumping.dump(function, format, focus)


def cost(function: Function) -> dict[str, Any]:
    """Estimates of engine cycles, DMA bytes and live memory, as `cost --json` writes them."""
    from penguin_ir.cost.report import Cost

    _require_function(function)
    return Cost(function).record()


def lint(function: Function, /, *tensors: Any) -> list[Finding]:
    """What will fail or be undefined on the device. Given its tensor arguments, it also checks values."""
    from nki_roundtrip import linting

    _require_function(function)
    return linting.lint_function(function, _flattened(function, tensors))
