"""Stands in for `neuron_dtypes`, a module that nki-library's tests import and that AWS does not publish."""

import ml_dtypes
import numpy as np

from penguin_ir import dtypes
from simulator.packed import pack, unpack

bfloat16 = ml_dtypes.bfloat16
float8_e4m3 = ml_dtypes.float8_e4m3
float8_e4m3fn = ml_dtypes.float8_e4m3fn
float8_e5m2 = ml_dtypes.float8_e5m2
float8_e4m3fn_x4 = dtypes.float8_e4m3fn_x4.host
float8_e5m2_x4 = dtypes.float8_e5m2_x4.host
float4_e2m1fn_x4 = dtypes.float4_e2m1fn_x4.host


def _host(dtype):
    """The numpy type for any spelling. Host arrays may also have types that NKI lacks, such as float64."""
    return dtypes.DTYPES[dtype].host if isinstance(dtype, str) and dtype in dtypes.DTYPES else np.dtype(dtype)


def static_cast(array, dtype):
    """Converts values. A packed type holds four values of the last axis in each element."""
    array, wanted = np.asarray(array), _host(dtype)
    if array.dtype == wanted:
        return array.copy()
    if array.dtype.names:
        array = unpack(array, dtypes.as_dtype(array.dtype))
    if "V" in (array.dtype.kind, wanted.kind):  # ml_dtypes cannot convert between all of its own types.
        array = array.astype(np.float32, copy=False)
    return pack(array, dtypes.as_dtype(wanted)).view(wanted) if wanted.names else array.astype(wanted)


def sizeinbytes(dtype):
    return _host(dtype).itemsize


def finfo(dtype):
    host = _host(dtype)
    return ml_dtypes.finfo(dtypes.as_dtype(host).lane if host.names else host)


def is_float_type(dtype):
    host = _host(dtype)
    return bool(host.names) or "float" in host.name
