"""Registers, and the loops that they control. Such a loop's body is traced once."""

from __future__ import annotations

import linecache
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from nki_roundtrip.frontends import current
from nki_roundtrip.frontends.current.view import View
from nki_roundtrip.tracing.cores import current_core
from nki_roundtrip.tracing.frames import assigned_name, call_site
from penguin_ir import Access, DeviceFor, DeviceWhile, KernelError, Memory, Tensor, dtypes
from penguin_ir.diagnostics import KernelTypeError


class VirtualRegister(View):
    """A 32-bit integer that the device computes."""

    __slots__ = ()

    def __bool__(self) -> bool:
        """`while register:` asks twice, before its body and after: once to open the loop, once to close it."""
        codegen, site = current_core(), call_site()
        if site is None or not linecache.getline(site.file, site.line).lstrip().startswith("while"):
            problem = f"the value of the register `{self.storage.name}` is not known until the kernel runs"
            raise KernelError("dynamic-control-flow-not-supported", problem, "use nl.while_loop or nl.fori_loop")
        loop = codegen.open[-1] if codegen.open else None
        if (
            isinstance(loop, DeviceWhile)
            and loop.source
            and (loop.source.code, loop.source.line) == (site.code, site.line)
        ):
            loop.next = self.access()
            codegen.leave(loop)
            return False
        codegen.enter(DeviceWhile(new_register("condition").storage, [], self.access(), self.access()))
        return True

    def __index__(self) -> int:
        problem = f"the register `{self.storage.name}` has no value while tracing"
        raise KernelTypeError("symbolic-value", problem, "use it as a scalar_offset, or as a bound of nl.fori_loop")

    def __repr__(self) -> str:
        return f"<register `{self.storage.name}`>"


def new_register(name: str) -> VirtualRegister:
    return VirtualRegister.of(Tensor((1, 1), dtypes.int32, Memory.register, name=name))


def register_access(value: Any, parameter: str) -> Access:
    if not isinstance(value, VirtualRegister):
        raise KernelTypeError(
            "not-a-register", f"{parameter} must be a register, and is {value!r}", "load it with nisa.register_load"
        )
    return value.access()


def _first_parameter(function: Callable[..., Any], default: str) -> str:
    code = getattr(function, "__code__", None)
    return code.co_varnames[0] if code and code.co_argcount else default


def _bound(value: Any) -> int | Access:
    return int(value) if isinstance(value, int | np.integer) else register_access(value, "a loop's bound")


def _counted_loop(name: str, lower: Any, upper: Any, step: Any) -> Iterator[VirtualRegister]:
    if not isinstance(step, int) or step < 1:
        raise KernelError("invalid-argument", f"a device loop cannot step by {step!r}", "use a positive integer")
    start, stop = _bound(lower), _bound(upper)
    counter = current.isa.NkiScalar.of(new_register(name).storage)
    loop = DeviceFor(counter.storage, [], start, stop, step)
    current_core().enter(loop)
    yield counter
    current_core().leave(loop)


def dynamic_range(start: Any, stop: Any = None, step: int = 1) -> Iterator[VirtualRegister]:
    lower, upper = (0, start) if stop is None else (start, stop)
    yield from _counted_loop(assigned_name() or "i", lower, upper, step)


def fori_loop(lower: Any, upper: Any, body_fun: Callable[[VirtualRegister], Any], step: int = 1) -> None:
    for counter in _counted_loop(_first_parameter(body_fun, "i"), lower, upper, step):
        body_fun(counter)


def while_loop(init: Any, body_fun: Callable[[VirtualRegister], Any]) -> None:
    first, condition = register_access(init, "init"), new_register(_first_parameter(body_fun, "condition"))
    loop = DeviceWhile(condition.storage, [], first, first)
    current_core().enter(loop)
    loop.next = register_access(body_fun(condition), "what the body of nl.while_loop returns")
    current_core().leave(loop)
