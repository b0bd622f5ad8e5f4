"""Conversions by table give the bits that numpy and ml_dtypes do."""

import numpy as np
import pytest

from penguin_ir import dtypes
from simulator.numerics import cast, f32

FLOAT8 = [dtypes.float8_e4m3, dtypes.float8_e4m3fn, dtypes.float8_e5m2]


@pytest.mark.parametrize("dtype", [*FLOAT8, dtypes.float16], ids=str)
def test_widening_every_value(dtype):
    values = np.arange(256**dtype.itemsize).astype(f"u{dtype.itemsize}").view(dtype.storage).reshape(16, -1).T
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(f32(values), values.astype(np.float32), strict=True)


@pytest.mark.parametrize("dtype", FLOAT8, ids=str)
def test_narrowing_on_and_beside_every_tie(dtype):
    upper = np.arange(1 << 16, dtype=np.uint32)[:, None] << 16
    values = (upper | np.uint32([0, 1, 0x7FFF, 0x8000, 0xFFFF])).view(np.float32)
    with np.errstate(all="ignore"):
        assert cast(values, dtype).tobytes() == values.astype(dtype.storage).tobytes()
