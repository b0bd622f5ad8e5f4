"""Converts what a kernel passes to an NKI function into what an instruction holds."""

from __future__ import annotations

from enum import Enum
from typing import Any, TypeVar

import numpy as np

from nki_roundtrip.frontends import beta1, values
from nki_roundtrip.frontends.beta1.grid import Dim
from nki_roundtrip.frontends.beta1.indices import TileIndex
from nki_roundtrip.frontends.beta1.scalars import DynamicScalar
from nki_roundtrip.frontends.beta1.tile import OffsetIndex, Tile
from penguin_ir import Access, KernelError
from penguin_ir.affine import Expr
from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.dtypes import as_dtype
from penguin_ir.enums import NKI_ONLY_OPS, ALUOpcode
from penguin_ir.function import Directive, Hints, Number
from penguin_ir.instructions import Scalar, Value

E = TypeVar("E", bound=Enum)


def is_tile(value: Any) -> bool:
    return isinstance(value, Tile | TileIndex | OffsetIndex)


def tile(value: Any, parameter: str, masked: bool = False) -> Access:
    if isinstance(value, TileIndex):
        value = beta1.lowering.scratch(beta1.isa.iota(value, dtype=np.int32), "indices")
    elif isinstance(value, OffsetIndex):
        value = beta1.lowering.scratch(beta1.language.add(value.tile, value.indices), "indices")
    if not isinstance(value, Tile):
        fix = (
            "pass it to the kernel as an argument, or through nl.shared_constant"
            if isinstance(value, np.ndarray)
            else "pass a tile"
        )
        shown = f"a {type(value).__name__}" if hasattr(value, "shape") else repr(value)
        raise KernelTypeError("not-a-tile", f"{parameter} must be a tile, and is {shown}", fix)
    if value.operand_mask is not None and not masked:
        problem = f"{parameter} `{value.access.tensor.name}` is subscripted by a mask, which only matmuls allow"
        raise KernelError("unsupported-expression-in-mask", problem, "pass the mask as `mask=`")
    return value.as_operand()


def destination(value: Any, parameter: str, dtype: Any = None) -> Access:
    """A tile to write. Axes that only repeat, as `mgrid` gives them, are written once."""
    if not isinstance(value, Tile):
        raise KernelTypeError(
            "not-a-tile", f"{parameter} must be a tensor to write to, and is {value!r}", "pass a tensor"
        )
    if dtype is not None and as_dtype(dtype) is not value.access.dtype:
        problem = f"dtype is {as_dtype(dtype)}, but {parameter} `{value.access.tensor.name}` is {value.access.dtype}"
        raise KernelError("operand-dtype", problem, "leave dtype out: the result takes the type of its destination")
    return tile(value, parameter).collapsed()


def number(value: Any, parameter: str) -> Number:
    return values.number(int(value) if isinstance(value, DynamicScalar) else value, parameter)


def scalar(value: Any, parameter: str) -> Scalar:
    return value.expr if isinstance(value, DynamicScalar) and value.expr.terms else number(value, parameter)


def integer(value: Any, parameter: str) -> int | Expr:
    found = scalar(value, parameter)
    return found if isinstance(found, Expr) else values.integer(found, parameter)


def count(value: Any, parameter: str) -> int:
    """An integer that must be known while tracing."""
    return int(DynamicScalar(integer(int(value) if isinstance(value, Dim) else value, parameter)))


def tile_or_scalar(value: Any, parameter: str) -> Value:
    return tile(value, parameter) if is_tile(value) else scalar(value, parameter)


def per_partition(value: Any, parameter: str, data: Access) -> Access:
    access = tile(value, parameter)
    if access.collapsed().free_size > 1:
        return access  # The verifier says what is wrong with it.
    column = access.broadcast((access.partitions,) + (1,) * (len(access.shape) - 1)).reshape((access.partitions, 1))
    return column.broadcast((data.partitions, 1)) if column.partitions == 1 else column


def vector(value: Any, parameter: str, data: Access) -> Value:
    """A number, or one value for each partition of `data`."""
    return per_partition(value, parameter, data) if is_tile(value) else scalar(value, parameter)


def optional_destination(value: Any, parameter: str) -> Access | None:
    return None if value is None else destination(value, parameter)


def operator(kind: type[E], op: Any, parameter: str) -> E:
    return values.operator(kind, op, parameter, NKI_ONLY_OPS)


def alu_op(op: Any, parameter: str) -> ALUOpcode:
    return operator(ALUOpcode, op, parameter)


def optional_op(op: Any, parameter: str) -> ALUOpcode | None:
    return None if op is None else alu_op(op, parameter)


def choice(kind: type[E], value: Any, parameter: str) -> E:
    return values.choice(kind, value, parameter, may_be_number=False)


def hints(function: str, kwargs: dict[str, Any], *known: str) -> Hints:
    """The keywords that guide the compiler. Any other is an error."""
    for name in kwargs:
        if name not in known:
            fix = f"remove it; beyond its documented keywords, {function} takes {', '.join(known) or 'none'}"
            raise KernelTypeError("unknown-keyword", f"{function} has no keyword `{name}`", fix)
    return tuple((name, _hint(kwargs[name], name)) for name in known if kwargs.get(name) not in (None, ""))


def _hint(value: Any, name: str) -> Any:
    if isinstance(value, tuple | list):
        return tuple(_hint(item, name) for item in value)
    if isinstance(value, Directive):
        return Directive(value.name, value.arguments)
    return value if isinstance(value, str) else number(value, name)
