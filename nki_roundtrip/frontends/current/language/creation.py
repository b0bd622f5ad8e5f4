"""Functions that make tensors."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from nki_roundtrip.frontends.current import isa
from nki_roundtrip.frontends.current.dtype import uint8
from nki_roundtrip.frontends.current.operands import integers
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.current.view import MemoryRegion, as_shape
from nki_roundtrip.tracing.arguments import load_array
from nki_roundtrip.tracing.cores import current_core
from nki_roundtrip.tracing.frames import assigned_name
from penguin_ir import KernelError, Memory, Tensor, dtypes
from penguin_ir.access import row_major_strides
from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.dtypes import as_dtype
from penguin_ir.tensor import AddressPlacement

sbuf, psum = MemoryRegion.sbuf, MemoryRegion.psum
private_hbm, shared_hbm = MemoryRegion.private_hbm, MemoryRegion.shared_hbm
hbm = private_hbm

_MEMORIES: dict[Any, Memory] = {None: Memory.sbuf, **{region: Memory[region.name] for region in MemoryRegion}}


def is_sbuf(buffer: Any) -> bool:
    return bool(buffer == sbuf)


def is_psum(buffer: Any) -> bool:
    return bool(buffer == psum)


def is_on_chip(buffer: Any) -> bool:
    return buffer in (sbuf, psum)


def is_hbm(buffer: Any) -> bool:
    return buffer in (private_hbm, shared_hbm)


def ndarray(shape: Any, dtype: Any, buffer: Any = sbuf, name: str = "", address: Any = None) -> NkiTensor:
    memory = _MEMORIES.get(buffer)
    if memory is None:
        raise KernelTypeError(
            "invalid-argument", f"buffer is {buffer!r}", "use nl.sbuf, nl.psum, nl.hbm or nl.shared_hbm"
        )
    sizes = as_shape(shape)
    if len(sizes) < 2:
        sizes = (*sizes, 1, 1)[: 2 if memory.on_chip else 1]
    element = dtype.element if type(dtype) is type(uint8) else as_dtype(dtype)
    tensor = Tensor(sizes, element, memory, 0, str(name) if name else "")
    tensor.name = assigned_name(follow_returns=True) or "tile"
    if address is not None:
        place = integers(address, "address")
        if len(place) != 2 or not memory.on_chip:
            problem = f"`{tensor.name}` in {memory.name} is given the address {address!r}"
            raise KernelError("invalid-address", problem, "give (partition, byte offset), for SBUF or PSUM only")
        tensor.placement = AddressPlacement(*place)
    return NkiTensor(current_core().allocate(tensor), element, sizes, row_major_strides(sizes))


def full(shape: Any, fill_value: Any, dtype: Any, buffer: Any = sbuf, name: str = "") -> NkiTensor:
    tensor = ndarray(shape, dtype, buffer, name)
    isa.memset(tensor, fill_value)
    return tensor


def zeros(shape: Any, dtype: Any, buffer: Any = sbuf, name: str = "") -> NkiTensor:
    return full(shape, 0, dtype, buffer, name)


def ones(shape: Any, dtype: Any, buffer: Any = sbuf, name: str = "") -> NkiTensor:
    return full(shape, 1, dtype, buffer, name)


def shared_constant(constant: Any) -> NkiTensor:
    """Takes an array, or the path of a .npy file. The values become part of the kernel."""
    values = np.atleast_1d(load_array(constant) if isinstance(constant, str | os.PathLike) else constant)
    dtype = dtypes.bfloat16 if values.dtype == np.dtype("V2") else as_dtype(values.dtype)  # As numpy saves bfloat16.
    data = np.array(values, order="C").view(dtype.storage)
    stored = as_dtype(dtype.storage)
    tensor = Tensor(
        data.shape, stored, Memory.shared_hbm, constant=data, name=assigned_name(follow_returns=True) or "constant"
    )
    return NkiTensor.of(current_core().allocate(tensor)).view(dtype)


def shared_identity_matrix(n: int, dtype: Any = uint8, dst: NkiTensor | None = None) -> NkiTensor:
    values = shared_constant(np.identity(n, as_dtype(dtype).storage))
    values.storage.name = "identity"
    matrix = ndarray((n, n), dtype) if dst is None else dst
    isa.dma_copy(matrix, values)
    return matrix
