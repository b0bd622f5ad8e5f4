"""Integers that the device computes, and that a kernel can do arithmetic on."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.operands import emit, tile
from nki_roundtrip.frontends.current.registers import VirtualRegister, new_register
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.values import alu_op, integer
from nki_roundtrip.tracing.frames import assigned_name
from penguin_ir import Access, KernelError
from penguin_ir import instructions as ir
from penguin_ir.diagnostics import KernelTypeError


def _operator(op: np.ufunc, is_reflected: bool = False) -> Callable[[Any, Any], Any]:
    def method(self: NkiScalar, other: Any) -> Any:
        if not isinstance(other, NkiScalar | int | float | np.number):
            return NotImplemented
        return scalar_alu(other, self, op) if is_reflected else scalar_alu(self, other, op)

    return method


class NkiScalar(VirtualRegister):
    """A register that never changes: each operator gives a new one."""

    __slots__ = ()
    __array_ufunc__ = None  # So that a numpy integer on the left defers to us.
    __hash__ = VirtualRegister.__hash__

    __add__, __radd__ = _operator(np.add), _operator(np.add, is_reflected=True)
    __sub__, __rsub__ = _operator(np.subtract), _operator(np.subtract, is_reflected=True)
    __mul__, __rmul__ = _operator(np.multiply), _operator(np.multiply, is_reflected=True)
    __floordiv__, __rfloordiv__ = _operator(np.divide), _operator(np.divide, is_reflected=True)
    __mod__, __rmod__ = _operator(np.fmod), _operator(np.fmod, is_reflected=True)
    __lt__, __le__ = _operator(np.less), _operator(np.less_equal)
    __gt__, __ge__ = _operator(np.greater), _operator(np.greater_equal)
    __eq__, __ne__ = _operator(np.equal), _operator(np.not_equal)

    def __neg__(self) -> NkiScalar:
        return scalar_alu(0, self, np.subtract)

    def __bool__(self) -> bool:
        problem = f"the value of the scalar `{self.storage.name}` is not known until the kernel runs"
        raise KernelError("dynamic-control-flow-not-supported", problem, "make it a bound of nl.fori_loop")

    def __repr__(self) -> str:
        return f"<scalar `{self.storage.name}`>"


def _new_scalar() -> NkiScalar:
    return NkiScalar.of(new_register(assigned_name(follow_returns=True) or "scalar").storage)


def _operand(value: Any, parameter: str) -> Access | int:
    if isinstance(value, NkiScalar):
        return value.access()
    number = integer(value, parameter)
    if not -(2**31) <= number < 2**31:
        raise KernelError("invalid-argument", f"{number} does not fit a scalar's 32 bits", "use a smaller number")
    return number


def scalar_load(src: NkiTensor) -> NkiScalar:
    result = _new_scalar()
    emit(ir.ScalarLoadOp(dst=result.access(), src=tile(src, "src")))
    return result


def scalar_store(dst: NkiTensor, value: NkiScalar) -> NkiInstruction:
    if not isinstance(value, NkiScalar):
        fix = "write a number with nisa.memset, and a register with nisa.register_store"
        raise KernelTypeError("not-a-register", f"value must be a scalar, and is {value!r}", fix)
    return emit(ir.ScalarStoreOp(dst=tile(dst, "dst"), value=value.access()))


def scalar_alu(data1: Any, data2: Any, op: Any, name: str | None = None) -> NkiScalar:
    left, right = _operand(data1, "data1"), _operand(data2, "data2")
    if isinstance(left, int) and isinstance(right, int):
        raise KernelError("unsupported-feature", "scalar_alu is given two numbers", "use Python's own arithmetic")
    result = _new_scalar()
    emit(ir.ScalarArithOp(dst=result.access(), data1=left, data2=right, op=alu_op(op, "op")), name)
    return result
