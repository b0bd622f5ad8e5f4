"""The decorators that make a function a kernel. Every launch runs on our simulator."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends import values
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.current.typing import read_annotation
from nki_roundtrip.tracing.cores import trace_cores
from nki_roundtrip.tracing.kernel import Frontend, Grid, Kernel
from penguin_ir import AxisType, Dialect, KernelError
from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.function import Directive
from penguin_ir.targets import TRN3, target_named

# These say how to compile, run or report, and have no bearing on what the kernel computes.
_OPTIONS = (
    "debug_kernel",
    "experimental_flags",
    "mode",
    "platform_target",
    "show_compiler_tb",
    "additional_compile_opt",
)


def _parse_grid(cores: Any) -> Grid:
    count = cores[0] if isinstance(cores, tuple) and len(cores) == 1 else cores
    count = getattr(count, "value", count)  # The command line gives a dimension of Beta 1.
    if count not in (1, 2):
        raise KernelError("invalid-grid", f"a kernel cannot be launched on [{cores!r}]", "use kernel[1] or kernel[2]")
    return (((int(count), AxisType.Shard),),)


def _unwrap(result: Any) -> Any:
    if isinstance(result, tuple | list):
        return (list if isinstance(result, list) else tuple)(map(_unwrap, result))
    if isinstance(result, NkiTensor):
        return result.access()
    return (
        result
        if result is None or isinstance(result, str)
        else values.number(result, "a returned value that is no tensor")
    )


def _unchanged(value: Any) -> Any:
    return value


CURRENT = Frontend(
    Dialect.nki, TRN3, _parse_grid, read_annotation, _unchanged, NkiTensor.of, _unwrap, _unchanged, trace_cores
)


class NkiKernel(Kernel):
    def with_schedule(self, edges: Any) -> Kernel:
        """Each edge is an instruction's name, then the name or names of those that it must follow."""
        pairs = [
            (later, name)
            for later, earlier in edges
            for name in (earlier if isinstance(earlier, list | tuple) else [earlier])
        ]
        for pair in pairs:
            if not all(isinstance(name, str) for name in pair):
                raise KernelTypeError("invalid-argument", f"the schedule has the edge {pair}", "use pairs of names")
        return self.with_directive(Directive("with_schedule", tuple(("edge", pair) for pair in pairs)))


def jit(fn: Any = None, **kwargs: Any) -> Any:
    for name in kwargs.keys() - _OPTIONS:
        raise KernelTypeError(
            "unknown-keyword", f"jit has no keyword `{name}`", f"remove it; jit takes {', '.join(_OPTIONS)}"
        )

    def decorate(function: Any) -> Kernel:
        kernel = function if isinstance(function, Kernel) else NkiKernel(function, CURRENT)
        target = kwargs.get("platform_target")
        return kernel.changed(target=target_named(target)) if target else kernel

    return decorate if fn is None else decorate(fn)


def simulate(kernel: Any) -> Kernel:
    return jit(kernel)  # type: ignore[no-any-return]
