"""Python text for values, written as black would write it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from penguin_ir.dtypes import Array, DType


class Call(NamedTuple):
    function: str
    positional: list[str]
    keywords: dict[str, str]

    def __str__(self) -> str:
        arguments = self.positional + [f"{name}={value}" for name, value in self.keywords.items()]
        return f"{self.function}({', '.join(arguments)})"


def number(value: bool | int | float) -> str:
    """Text that evaluates to the same type and the same bits."""
    if isinstance(value, float) and not math.isfinite(value):
        return f'{"-" if math.copysign(1, value) < 0 else ""}float("{abs(value)}")'
    return repr(value).replace("e+", "e")


def string(value: str) -> str:
    """A literal in double quotes, unless single ones need fewer escapes."""
    quote = "'" if value.count('"') > value.count("'") else '"'
    escaped = (f"\\{char}" if char == quote else char if char in "'\"" else repr(char)[1:-1] for char in value)
    return quote + "".join(escaped) + quote


def tuple_of(items: Iterable[object]) -> str:
    parts = [str(item) for item in items]
    return f"({', '.join(parts)}{',' if len(parts) == 1 else ''})"


def list_of(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def array(values: Array, dtype: DType, spelling: str) -> str:
    """An expression for an array with exactly these bits."""
    bits = values.view(f"u{values.itemsize}")
    if dtype.is_float and np.isnan(values.astype(np.float32)).any():
        # A NaN's payload survives only as an integer.
        return f"np.array({bits.tolist()}, dtype=np.{bits.dtype.name}).view({spelling})"
    side = len(values)
    if values.shape == (side, side) and values.tobytes() == np.identity(side, values.dtype).tobytes():
        return f"np.identity({side}, dtype={spelling})"
    if (bits == bits.flat[0]).all():
        return f"np.full({tuple_of(values.shape)}, {_element(values.flat[0], dtype)}, dtype={spelling})"
    distinct, places = np.unique(bits, return_inverse=True)
    texts = np.array([_element(value, dtype) for value in distinct.view(values.dtype)], object)
    return f"np.array({_nested(texts[places].reshape(values.shape))}, dtype={spelling})"


def _nested(texts: Array) -> str:
    return list_of(map(_nested, texts) if texts.ndim > 1 else texts)


def _element(value: np.generic, dtype: DType) -> str:
    return number(shortest_float(value) if dtype.is_float else value.item())


def shortest_float(value: np.generic) -> float:
    """The Python float with the fewest digits that rounds to the same float32."""
    single = np.float32(value)
    short = float(str(single))
    return short if np.float32(short) == single else float(single)
