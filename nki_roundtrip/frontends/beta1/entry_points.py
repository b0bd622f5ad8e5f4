"""The decorators that make a function a kernel. Whatever the mode, a launch runs on our simulator."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.beta1 import operands, rules
from nki_roundtrip.frontends.beta1.control.rewrite import prepare_kernel
from nki_roundtrip.frontends.beta1.grid import serialize_dims
from nki_roundtrip.frontends.beta1.tile import Tile
from nki_roundtrip.frontends.beta1.typing import read_annotation
from nki_roundtrip.tracing.kernel import Frontend, Kernel
from penguin_ir import Dialect, KernelError
from penguin_ir.function import Directive
from penguin_ir.targets import TRN1, target_named

_MODES = ("auto", "baremetal", "benchmark", "jax", "profile", "simulation", "torchxla", "trace")
_COMPILER_OPTIONS = ("additional_compile_opt", "experimental_flags")
# These say how to run or report on a device, and have no bearing on the kernel.
_RUN_OPTIONS = (
    "artifacts_dir",
    "debug_kernel",
    "enable_out_of_bound_check",
    "iters",
    "kernel_return",
    "num_execs",
    "overwrite",
    "profile_nth",
    "save_neff_name",
    "save_trace_name",
    "show_compiler_tb",
    "warmup",
    "working_directory",
)


def _unwrap(result: Any) -> Any:
    if isinstance(result, tuple | list):
        return (list if isinstance(result, list) else tuple)(map(_unwrap, result))
    if isinstance(result, Tile):
        return result.access
    return (
        result
        if result is None or isinstance(result, str)
        else operands.number(result, "a returned value that is no tensor")
    )


BETA1 = Frontend(Dialect.beta1, TRN1, serialize_dims, read_annotation, prepare_kernel, Tile.of, _unwrap, rules.checked)


def as_kernel(function: Any) -> Kernel:
    return function if isinstance(function, Kernel) else Kernel(function, BETA1)


def jit(func: Any = None, mode: str = "auto", **kwargs: Any) -> Any:
    if mode not in _MODES:
        raise KernelError("invalid-argument", f"jit has no mode {mode!r}", f"use one of {', '.join(_MODES)}")
    given = {**kwargs, **dict.fromkeys(_RUN_OPTIONS)}  # Their values, such as paths, are of no concern.
    options = dict(operands.hints("jit", given, "platform_target", *_COMPILER_OPTIONS, *_RUN_OPTIONS))

    def decorate(function: Any) -> Kernel:
        kernel = as_kernel(function)
        if "platform_target" in options:
            kernel = kernel.changed(target=target_named(options["platform_target"]))
        for_compiler = tuple((name, options[name]) for name in _COMPILER_OPTIONS if name in options)
        return kernel.with_directive(Directive("jit", for_compiler)) if for_compiler else kernel

    return decorate if func is None else decorate(func)


def trace(func: Any = None, **kwargs: Any) -> Any:
    return jit(func, "trace", **kwargs)


def baremetal(kernel: Any = None, **kwargs: Any) -> Any:
    return jit(kernel, "baremetal", **kwargs)


def benchmark(kernel: Any = None, **kwargs: Any) -> Any:
    return jit(kernel, "benchmark", **kwargs)


def profile(func: Any = None, **kwargs: Any) -> Any:
    return jit(func, "profile", **kwargs)


def simulate_kernel(kernel: Any, /, *args: Any, **kwargs: Any) -> Any:
    return as_kernel(kernel)(*args, **kwargs)
