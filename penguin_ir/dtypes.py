"""Element types, and NKI's rules for mixing them."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
import numpy.typing as npt

from penguin_ir.diagnostics import KernelTypeError

Array = npt.NDArray[Any]


@dataclass(frozen=True, eq=False, repr=False)
class DType:
    """An element type. There is one instance of each, so identity is equality."""

    name: str
    storage: np.dtype[Any]
    exponent_bits: int = 0
    mantissa_bits: int = 0
    # Types named `_x4` pack four small floats into each element. They are stored and copied as integers.
    lane: np.dtype[Any] | None = None

    @property
    def itemsize(self) -> int:
        return self.storage.itemsize

    @property
    def host(self) -> np.dtype[Any]:
        """The type of an array outside the kernel. For a packed type, one field that bears its name."""
        return self.storage if self.lane is None else np.dtype([(self.name, self.storage)])

    @property
    def is_float(self) -> bool:
        return self.exponent_bits > 0

    def __repr__(self) -> str:
        return self.name


bool_ = DType("bool", np.dtype(np.bool_))
int8 = DType("int8", np.dtype(np.int8))
int16 = DType("int16", np.dtype(np.int16))
int32 = DType("int32", np.dtype(np.int32))
uint8 = DType("uint8", np.dtype(np.uint8))
uint16 = DType("uint16", np.dtype(np.uint16))
uint32 = DType("uint32", np.dtype(np.uint32))
float8_e4m3 = DType("float8_e4m3", np.dtype(ml_dtypes.float8_e4m3), 4, 3)
float8_e4m3fn = DType("float8_e4m3fn", np.dtype(ml_dtypes.float8_e4m3fn), 4, 3)
float8_e5m2 = DType("float8_e5m2", np.dtype(ml_dtypes.float8_e5m2), 5, 2)
float16 = DType("float16", np.dtype(np.float16), 5, 10)
bfloat16 = DType("bfloat16", np.dtype(ml_dtypes.bfloat16), 8, 7)
tfloat32 = DType("tfloat32", np.dtype(np.float32), 8, 10)
float32 = DType("float32", np.dtype(np.float32), 8, 23)
float8_e8m0fnu = DType("float8_e8m0fnu", np.dtype(ml_dtypes.float8_e8m0fnu), 8, 0)
float8_e4m3fn_x4 = DType("float8_e4m3fn_x4", np.dtype(np.uint32), lane=float8_e4m3fn.storage)
float8_e5m2_x4 = DType("float8_e5m2_x4", np.dtype(np.uint32), lane=float8_e5m2.storage)
float4_e2m1fn_x4 = DType("float4_e2m1fn_x4", np.dtype(np.uint16), lane=np.dtype(ml_dtypes.float4_e2m1fn))

DTYPES = {dtype.name: dtype for dtype in globals().values() if isinstance(dtype, DType)}

FLOAT32_MIN = float(np.finfo(np.float32).min)

# Beta 1 spells tfloat32 as numpy's four raw bytes. Python's own types mean the widest on the device.
_OTHER_SPELLINGS = {"void32": tfloat32, "bool_": bool_, bool: bool_, int: int32, float: float32}


@functools.cache
def as_dtype(spelling: Any) -> DType:
    """The element type that a name, or a numpy, torch or JAX dtype, stands for."""
    if isinstance(spelling, DType):
        return spelling
    name = spelling
    if type(spelling).__module__.startswith(("torch", "nki_roundtrip")):
        name = str(spelling).removeprefix("torch.")
    elif isinstance(spelling, np.dtype) and spelling.names:
        name = spelling.names[0]
    elif isinstance(spelling, np.dtype | type) and spelling not in _OTHER_SPELLINGS:
        name = np.dtype(spelling).name
    if found := DTYPES.get(name) or _OTHER_SPELLINGS.get(name):
        return found
    raise KernelTypeError("unsupported-dtype", f"NKI has no dtype {name!r}", f"use one of {', '.join(DTYPES)}")


@functools.cache
def promote(left: DType, right: DType) -> DType:
    """The narrowest type that holds both, or the float of a float and an integer."""
    if left is right:
        return left
    if left.is_float != right.is_float:
        return left if left.is_float else right
    if not left.is_float:
        return DTYPES.get(np.promote_types(left.storage, right.storage).name, float32)
    exponent = max(left.exponent_bits, right.exponent_bits)
    mantissa = max(left.mantissa_bits, right.mantissa_bits)
    wide_enough = (
        dtype
        for dtype in (left, right, bfloat16, float32)
        if dtype.exponent_bits >= exponent and dtype.mantissa_bits >= mantissa
    )
    return next(wide_enough)
