"""Finds the tensors among a launch's arguments, whichever library they come from."""

from __future__ import annotations

import copy
import dataclasses
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from penguin_ir import DType, KernelError, Shape
from penguin_ir.dtypes import Array, as_dtype, bfloat16


@dataclass(frozen=True)
class Spec:
    """A tensor of which only the shape and type are known."""

    shape: Shape
    dtype: DType

    def __repr__(self) -> str:
        return f"{self.dtype}[{','.join(map(str, self.shape))}]"


class Record:
    """An object whose attributes are searched for tensors when it is passed to a kernel."""


def spec(shape: Iterable[int], dtype: Any = "float32") -> Spec:
    """Stands for a tensor argument when only tracing."""
    return Spec(tuple(map(int, shape)), as_dtype(dtype))


def _is_instance_of(value: Any, module: str, name: str) -> bool:
    """An `isinstance` that imports nothing: a library that is not loaded has no instances."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def is_tensor(value: Any) -> bool:
    if isinstance(value, Spec):
        return True
    is_array = (
        isinstance(value, np.ndarray)
        or _is_instance_of(value, "torch", "Tensor")
        or _is_instance_of(value, "jax", "Array")
    )
    return is_array and value.ndim > 0


def spec_of(value: Any, name: str) -> Spec:
    if isinstance(value, np.ndarray) and not value.dtype.isnative:
        problem = f"`{name}` has the bytes of its elements in the other order"
        raise KernelError("unsupported-dtype", problem, f"pass {name}.astype(np.{value.dtype.name})")
    try:
        return spec(value.shape, value.dtype)
    except KernelError as error:
        narrower = "int32" if "int" in str(value.dtype) else "float32"
        message = f"`{name}` has the dtype {value.dtype}, which the device lacks"
        raise KernelError(error.code, message, f"convert `{name}` first, to {narrower} for instance") from None


def to_numpy(value: Any) -> Array:
    """The same memory as a numpy array, where the library allows that."""
    try:
        if _is_instance_of(value, "torch", "Tensor"):
            torch, dtype = sys.modules["torch"], as_dtype(value.dtype)
            bits = value.detach().cpu().view(getattr(torch, f"int{8 * dtype.itemsize}"))
            return np.asarray(bits.numpy()).view(dtype.storage)
        array = np.asarray(value)
    except (TypeError, RuntimeError) as error:
        problem = f"a {type(value).__name__} does not give its values: {str(error).splitlines()[0]}"
        fix = "pass a dense tensor that holds data; under jax.jit, set JAX_DISABLE_JIT=1"
        raise KernelError("argument-mismatch", problem, fix) from None
    return array.view(as_dtype(array.dtype).storage) if array.dtype.type is np.void else array


def load_array(path: str | os.PathLike[str]) -> Array:
    """Reads a .npy file, and never unpickles."""
    try:
        with open(os.path.expanduser(path), "rb") as stream:
            array: Array = np.lib.format.read_array(stream, allow_pickle=False)
    except OSError as error:
        raise KernelError("unreadable-file", f"cannot read {path}: {error.strerror}", "check the path") from None
    except (ValueError, MemoryError) as error:
        problem = f"{path} is not an array of numbers as numpy.save writes it: {error}"
        raise KernelError("unreadable-file", problem, "save it again") from None
    if array.dtype == np.dtype("V2"):  # numpy saves bfloat16 as two raw bytes, and no other type of ours so.
        return array.view(bfloat16.storage)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def like(example: Any, array: Array) -> Any:
    """A result in the library that the arguments came from."""
    if _is_instance_of(example, "torch", "Tensor"):
        torch = sys.modules["torch"]
        return torch.from_numpy(array.view(f"i{array.itemsize}")).view(getattr(torch, array.dtype.name))
    return sys.modules["jax"].numpy.asarray(array) if _is_instance_of(example, "jax", "Array") else array


def seeded(value: Spec, position: int) -> Array:
    """Repeatable values for a tensor given by shape. Integers are 0 or 1, so they are valid as indices."""
    random = np.random.default_rng(position)
    if value.dtype.is_float:
        return random.random(value.shape, np.float32).astype(value.dtype.storage)
    return random.integers(0, 2, value.shape, np.uint8).astype(value.dtype.storage)


def map_tensors(value: Any, name: str, change: Callable[[Any, str], Any]) -> Any:
    """Replaces each tensor inside an argument. A container with no tensor in it is left as it is."""
    if is_tensor(value):
        return change(value, name)
    items: dict[Any, Any]
    if isinstance(value, tuple | list):
        items = dict(zip(getattr(value, "_fields", range(len(value))), value, strict=True))
    elif isinstance(value, dict):
        items = value
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        items = {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    elif isinstance(value, Record):
        items = vars(value)
    else:
        return value
    mapped = {key: map_tensors(item, f"{name}_{key}", change) for key, item in items.items()}
    if all(mapped[key] is item for key, item in items.items()):
        return value
    if isinstance(value, tuple | list):
        return type(value)(*mapped.values()) if hasattr(value, "_fields") else type(value)(mapped.values())
    if isinstance(value, dict):
        return mapped
    clone = copy.copy(value)
    for key, item in mapped.items():
        object.__setattr__(clone, str(key), item)  # The class may be frozen.
    return clone
