"""`neuronxcc.nki.compiler`: direct allocation, and directives that guide the compiler."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from nki_roundtrip.frontends.beta1.buffers import psum, sbuf
from nki_roundtrip.frontends.beta1.entry_points import as_kernel
from nki_roundtrip.frontends.lookup import unknown_name
from nki_roundtrip.tracing.codegen import current
from nki_roundtrip.tracing.kernel import Kernel
from penguin_ir import Region
from penguin_ir.function import Directive

__all__ = [
    "allocation_scope",
    "enable_stack_allocator",
    "force_auto_alloc",
    "multi_buffer",
    "no_reorder",
    "psum",
    "sbuf",
    "skip_middle_end_transformations",
]


class ScopedDirective(Directive):
    """A directive for a loop's `directives=`, or for the statements of a `with`."""

    def __enter__(self) -> None:
        current().enter(Region(Directive(self.name, self.arguments), []))

    def __exit__(self, kind: type[BaseException] | None, *details: Any) -> None:
        if kind is None:
            codegen = current()
            codegen.leave(next(s for s in reversed(codegen.open) if isinstance(s, Region)))


def allocation_scope() -> ScopedDirective:
    return ScopedDirective("allocation_scope")


def no_reorder() -> ScopedDirective:
    return ScopedDirective("no_reorder")


def multi_buffer(factor: int = 2) -> ScopedDirective:
    return ScopedDirective("multi_buffer", (("factor", int(factor)),))


def _decorator(func: Any, directive: Directive) -> Kernel | Callable[[Any], Kernel]:
    def decorate(function: Any) -> Kernel:
        return as_kernel(function).with_directive(directive)

    return decorate if func is None else decorate(func)


def enable_stack_allocator(func: Any = None, log_level: int = 50) -> Any:
    return _decorator(func, Directive("enable_stack_allocator", (("log_level", int(log_level)),) * (log_level != 50)))


def force_auto_alloc(func: Any = None) -> Any:
    return _decorator(func, Directive("force_auto_alloc"))


def skip_middle_end_transformations(func: Any = None) -> Any:
    return _decorator(func, Directive("skip_middle_end_transformations"))


def __getattr__(name: str) -> NoReturn:
    unknown_name("nki.compiler", name, __all__)
