"""The tiles that the functions of `nki.language` make for what they compute."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.current.language.creation import ndarray, sbuf
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.tracing.frames import assigned_name
from penguin_ir import Shape


def result(role: str, shape: Shape, dtype: Any, buffer: Any = sbuf) -> NkiTensor:
    """A new tile, named by the kernel or else after what it holds."""
    tensor = ndarray(shape, dtype, buffer)
    tensor.storage.name = assigned_name() or role
    return tensor


def step(tensor: NkiTensor, role: str) -> NkiTensor:
    """Renames a new tile on the way to a result, so that only the result has the kernel's name for it."""
    name = assigned_name()
    tensor.storage.name = f"{name}_{role}" if name else role
    return tensor


def scratch(role: str, shape: Shape, dtype: Any) -> NkiTensor:
    return step(ndarray(shape, dtype), role)


def dtype_for(dtype: Any, source: NkiTensor) -> Any:
    return source.dtype if dtype is None else dtype
