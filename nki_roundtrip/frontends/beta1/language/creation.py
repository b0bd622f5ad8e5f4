"""Functions that make tensors."""

from __future__ import annotations

from typing import Any

import numpy as np

from nki_roundtrip.frontends.beta1 import operands
from nki_roundtrip.frontends.beta1.buffers import as_buffer
from nki_roundtrip.frontends.beta1.grid import ParDim
from nki_roundtrip.frontends.beta1.lowering import compute, perform
from nki_roundtrip.frontends.beta1.scalars import DynamicScalar
from nki_roundtrip.frontends.beta1.tile import Tile, as_shape, as_tile_shape
from nki_roundtrip.tracing.codegen import current
from nki_roundtrip.tracing.frames import assigned_name
from penguin_ir import KernelError, Memory, Region, Tensor, dtypes
from penguin_ir import instructions as ir
from penguin_ir.dtypes import as_dtype
from simulator import cast


def _create(function: str, shape: Any, dtype: Any, buffer: Any, name: str, fill: Any, kwargs: dict[str, Any]) -> Tile:
    codegen, place = current(), as_buffer(buffer)
    marked = (
        [dim for dim, size in enumerate(shape) if isinstance(size, ParDim)] if isinstance(shape, tuple | list) else []
    )
    par_dim = marked[0] if marked and place.memory.on_chip else 0
    variable = assigned_name() or name or "tile"
    tensor = Tensor(as_shape(shape) or (1,), as_dtype(dtype), place.memory, par_dim, str(name or ""), name=variable)
    if len(marked) > 1:
        raise KernelError(
            "invalid-shape", f"`{variable}` has {len(marked)} partition axes", "mark only one with nl.par_dim"
        )
    if fill is not None and not place.memory.on_chip:
        raise KernelError(
            "hbm-tensor-with-init-value-not-supported",
            f"`{variable}` is in HBM, where a tensor cannot start with a value",
            f"make it with nl.ndarray, then call nl.store({variable}[...], value={fill})",
        )
    if place.memory is Memory.shared_hbm:
        _require_kernel_level(variable)
    tensor.placement = place.place and place.place(tensor)
    is_symbolic = isinstance(fill, DynamicScalar)
    constant = None if fill is None or is_symbolic else operands.number(fill, "fill_value")
    codegen.allocate(tensor, constant, operands.hints(function, kwargs, "lazy_initialization"))
    if is_symbolic:
        Tile.of(tensor)[...] = fill
    return Tile.of(tensor)


def _require_kernel_level(variable: str) -> None:
    codegen = current()
    options = dict(pair for given in codegen.function.directives if given.name == "jit" for pair in given.arguments)
    if "skip-non-top-level-shared-hbm-check" in str(options.get("experimental_flags")):
        return
    source = codegen.here()
    callers = [call.code.co_name for call in (source.stack() if source else ()) if call.code.co_name[0] != "<"]
    # A decorator's wrapper may stand between the launch and the function that the kernel is named after.
    in_helper = len(callers) > 1 and callers[0] != codegen.function.name
    if in_helper or any(not isinstance(statement, Region) for statement in codegen.open):
        raise KernelError(
            "shared-hbm-must-in-kernel-level",
            f"the shared_hbm tensor `{variable}` is made inside {'a helper' if in_helper else 'a loop or branch'}",
            "make it at the top level of the launched kernel",
        )


def ndarray(shape: Any, dtype: Any, *, buffer: Any = None, name: str = "", **kwargs: Any) -> Tile:
    return _create("ndarray", shape, dtype, buffer, name, None, kwargs)


def zeros(shape: Any, dtype: Any, *, buffer: Any = None, name: str = "", **kwargs: Any) -> Tile:
    return _create("zeros", shape, dtype, buffer, name, 0, kwargs)


def ones(shape: Any, dtype: Any, *, buffer: Any = None, name: str = "", **kwargs: Any) -> Tile:
    return _create("ones", shape, dtype, buffer, name, 1, kwargs)


def full(shape: Any, fill_value: Any, dtype: Any, *, buffer: Any = None, name: str = "", **kwargs: Any) -> Tile:
    return _create("full", shape, dtype, buffer, name, fill_value, kwargs)


def _shape_and_dtype(like: Any, dtype: Any) -> tuple[Any, Any]:
    if not isinstance(like, Tile):
        operands.tile(like, "a")
    shape = [ParDim(size) if dim == like.blocks else size for dim, size in enumerate(like.shape)]
    return shape, like.dtype if dtype is None else dtype


def empty_like(a: Tile, dtype: Any = None, *, buffer: Any = None, name: str = "", **kwargs: Any) -> Tile:
    return _create("empty_like", *_shape_and_dtype(a, dtype), buffer, name, None, kwargs)


def zeros_like(a: Tile, dtype: Any = None, *, buffer: Any = None, name: str = "", **kwargs: Any) -> Tile:
    return _create("zeros_like", *_shape_and_dtype(a, dtype), buffer, name, 0, kwargs)


def shared_constant(constant: Any, dtype: Any = None, **kwargs: Any) -> Tile:
    operands.hints("shared_constant", kwargs)
    if isinstance(constant, Tile):
        problem = f"`{constant.access.tensor.name}` is a tensor, whose values are not known while tracing"
        raise KernelError("invalid-argument", problem, "load it with nl.load, or pass a numpy array made in the kernel")
    values = np.atleast_1d(constant)
    narrowed = {"float64": dtypes.float32, "int64": dtypes.int32}.get(values.dtype.name)
    chosen = as_dtype(dtype) if dtype is not None else narrowed or as_dtype(values.dtype)
    data = np.array(cast(values, chosen) if chosen.is_float else values.astype(chosen.storage), order="C")
    tensor = Tensor(data.shape, chosen, Memory.private_hbm, constant=data, name=assigned_name() or "constant")
    return Tile(current().allocate(tensor))


def shared_identity_matrix(n: int, dtype: Any = np.uint8, **kwargs: Any) -> Tile:
    return shared_constant(np.identity(n, np.uint8), dtype, **kwargs)


def rand(shape: Any, dtype: Any = np.float32, **kwargs: Any) -> Tile:
    return compute(
        ir.RandomFillOp(),
        None,
        kwargs.pop("mask", None),
        kwargs,
        shape=as_tile_shape(shape),
        default_dtype=dtype,
    )


def random_seed(seed: Any, *, mask: Any = None, **kwargs: Any) -> None:
    perform(ir.RandomSeedOp(seed=operands.tile_or_scalar(seed, "seed")), mask, kwargs)
