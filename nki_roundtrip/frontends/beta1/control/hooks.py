"""What rewritten code calls. Every hook behaves as plain Python does unless a value is symbolic."""

from __future__ import annotations

import functools
import operator
import sys
from collections.abc import Callable
from typing import Any

from nki_roundtrip.frontends.beta1.control import branches, rewrite
from nki_roundtrip.frontends.beta1.control.loops import Carried, LoopRange, While, finish_parallel_loops
from nki_roundtrip.frontends.beta1.control.run_time import RunTimeScalar
from nki_roundtrip.frontends.beta1.control.undecided import Undecided, demand
from nki_roundtrip.frontends.beta1.indices import TileMask
from nki_roundtrip.frontends.beta1.scalars import DynamicScalar, ScalarPredicate, plain_int
from nki_roundtrip.frontends.beta1.symbolic import Mask
from nki_roundtrip.frontends.beta1.tile import Tile
from nki_roundtrip.frontends.beta1.typing import FullType, ShapeType
from penguin_ir import AxisType, KernelError
from penguin_ir.access import squeezed

__all__ = ["While"]  # A hook too, though it is defined with the other loops.

_OUTCOMES = branches.Decided(False), branches.Decided(True)


def callee(function: Any) -> Any:
    return rewrite.prepare_helper(function)


def iterator(function: Any, in_kernel: bool) -> Any:
    """What a `for` calls for its values. In a kernel `range` is sequential; in a plain helper it unrolls."""
    return functools.partial(_range, in_kernel) if function is range else callee(function)


def _range(in_kernel: bool, *args: Any) -> Any:
    is_symbolic = any(
        isinstance(arg, RunTimeScalar) or (isinstance(arg, DynamicScalar) and arg.expr.terms) for arg in args
    )
    return LoopRange(AxisType.Sequential, args) if in_kernel or is_symbolic else range(*args)


def loop(iterable: Any, read_first: tuple[str, ...], fresh: frozenset[str]) -> Any:
    if isinstance(iterable, LoopRange):
        return iterable.named(carried=Carried(read_first, fresh, sys._getframe(1)))
    return iterable


def returned(value: Any) -> Any:
    finish_parallel_loops(sys._getframe(1))
    return value


def branch(test: Any, assigned: tuple[str, ...], mutated: tuple[str, ...]) -> branches.Branch | branches.Decided:
    condition = branches.open_condition(test)
    if condition is None:
        return _OUTCOMES[bool(test)]
    return branches.Branch(condition, assigned, mutated, sys._getframe(1))


def leave(keyword: str, *enclosing: branches.Branch | branches.Decided) -> None:
    for taken in enclosing:
        if isinstance(taken, branches.Branch):
            taken.refuse_exit(keyword)


def choose(test: Any, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    condition = branches.open_condition(test)
    if condition is None:
        return if_true() if test else if_false()
    return branches.choose(condition, if_true, if_false)


def present(value: Any, is_passed_on: bool) -> Any:
    """A bare name as a test. In `f(x) if x else None`, and of any tile mask, it asks whether there is one."""
    is_none_test = isinstance(value, TileMask) or (is_passed_on and isinstance(value, ScalarPredicate | Tile))
    return True if is_none_test else value


def _is_open(value: Any) -> bool:
    return isinstance(value, TileMask) or (isinstance(value, ScalarPredicate) and value.predicate.decided() is None)


def _as_condition(value: Any) -> Any:
    if isinstance(value, DynamicScalar):
        return value != 0
    return value if isinstance(value, Mask) else bool(value)


def _reached_if(reached: Mask, right: Callable[[], Any]) -> Any:
    """The right side of `and` or `or`. Whatever it emits runs only where Python would have got that far."""
    if reached.shape:
        return _as_condition(right())
    arms = branches.Arms(reached.predicate)
    value = _as_condition(right())
    arms.close()
    return value


def both(left: Any, right: Callable[[], Any]) -> Any:
    return left & _reached_if(left, right) if _is_open(left) else left and right()


def either(left: Any, right: Callable[[], Any]) -> Any:
    return left | _reached_if(~left, right) if _is_open(left) else left or right()


def contains(item: Any, container: Any) -> Any:
    if isinstance(item, DynamicScalar) and isinstance(container, range) and container.step == 1:
        return (item >= container.start) & (item < container.stop)
    is_listed = isinstance(container, tuple | list | set | frozenset | dict | range)
    if isinstance(item, DynamicScalar) and is_listed and all(plain_int(member) is not None for member in container):
        return functools.reduce(operator.or_, (item == member for member in sorted(container)), False)
    return item in container


def negation(value: Any) -> Any:
    if isinstance(value, DynamicScalar):
        return value == 0
    return ~value if isinstance(value, Mask) else not value


def known(value: Any) -> Any:
    """An operand of `is`, which no object can overload."""
    return demand(value) if type(value) is Undecided else value


def annotated(name: str, value: Any, annotation: Callable[[], Any]) -> None:
    if type(value) is not Tile:
        return
    try:
        expected = annotation()
    except (NameError, TypeError):
        return  # Python never evaluates a local annotation, so it need not be valid.
    if isinstance(expected, ShapeType | FullType) and squeezed(expected.shape) != squeezed(value.shape):
        raise KernelError(
            "annotation-shape-mismatch",
            f"`{name}` has shape {value.shape}, and is annotated as {expected.shape}",
            "correct the annotation, or the code that makes the tile",
        )
