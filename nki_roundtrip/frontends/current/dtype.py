"""`nki.dtype`: element types, which kernels compare with each other, with numpy's and with strings."""

from __future__ import annotations

from typing import Any

import numpy as np

from penguin_ir import DType, KernelError, dtypes
from penguin_ir.dtypes import as_dtype


class dtype:
    """An element type. numpy takes it for its own, through the attribute `dtype`."""

    def __init__(self, element: DType) -> None:
        self.element = element
        self.name = element.name
        self.itemsize = element.itemsize
        self.dtype = element.host

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, dtype | str):
            return self.name == str(other)
        if isinstance(other, np.dtype) and other.names:  # The cache of `as_dtype` would come back here.
            return self.name == other.names[0]
        try:
            return other is not None and self.name == as_dtype(other).name
        except (KernelError, TypeError):
            return False

    def __hash__(self) -> int:
        return hash(self.dtype if self.dtype.names else self.name)  # Host code looks packed types up by an array's.

    def __repr__(self) -> str:
        return self.name

    def __deepcopy__(self, memo: Any) -> dtype:
        return self


FOR_KERNELS = {ir: dtype(ir) for ir in dtypes.DTYPES.values()}

bool_ = FOR_KERNELS[dtypes.bool_]
int8, int16, int32 = (FOR_KERNELS[ir] for ir in (dtypes.int8, dtypes.int16, dtypes.int32))
uint8, uint16, uint32 = (FOR_KERNELS[ir] for ir in (dtypes.uint8, dtypes.uint16, dtypes.uint32))
float16, bfloat16 = FOR_KERNELS[dtypes.float16], FOR_KERNELS[dtypes.bfloat16]
float32, tfloat32 = FOR_KERNELS[dtypes.float32], FOR_KERNELS[dtypes.tfloat32]
float8_e4m3, float8_e4m3fn = FOR_KERNELS[dtypes.float8_e4m3], FOR_KERNELS[dtypes.float8_e4m3fn]
float8_e5m2, float8_e8m0fnu = FOR_KERNELS[dtypes.float8_e5m2], FOR_KERNELS[dtypes.float8_e8m0fnu]
float8_e4m3fn_x4, float8_e5m2_x4 = FOR_KERNELS[dtypes.float8_e4m3fn_x4], FOR_KERNELS[dtypes.float8_e5m2_x4]
float4_e2m1fn_x4 = FOR_KERNELS[dtypes.float4_e2m1fn_x4]
