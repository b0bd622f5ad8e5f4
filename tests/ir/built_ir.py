"""Builds small functions directly, with no tracer to get in the way."""

from penguin_ir import Access, Axis, AxisType, Dialect, Function, Loop, Memory, Tensor, dtypes
from penguin_ir.affine import Expr, as_expr, tile_index
from penguin_ir.targets import TRN1


def tensor(name, shape=(4, 8), memory=Memory.sbuf, dtype=dtypes.float32, **fields):
    return Tensor(shape, dtype, memory, name=name, **fields)


def rows(of, start, count=4):
    """`of[start : start + count, :]`."""
    width = of.shape[1]
    return Access.whole(of).view([tile_index(0, count) + start, tile_index(1, width)], (count, width))


def loop(stop, body, name="i"):
    """`body` is given the loop variable."""
    axis = Axis.over(name, AxisType.Sequential, Expr(), as_expr(stop))
    return Loop(axis, body(Expr.of(axis.var)))


def function(body, *parameters, result=None, name="built"):
    return Function(name, Dialect.beta1, TRN1, (), parameters, body, result)
