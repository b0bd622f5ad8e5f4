"""Other ways to read the same memory: with another shape, another type, or repeated."""

from __future__ import annotations

import math

from nki_roundtrip.frontends.beta1.shapes import paddings
from penguin_ir import Access, DType, KernelError, Shape
from penguin_ir.access import identity_index
from penguin_ir.affine import Expr, tile_index


def reshaped(access: Access, blocks: int, shape: Shape) -> tuple[Access, int]:
    name = access.tensor.name
    if -1 in shape and (known := -math.prod(shape)) > 0:
        shape = tuple(access.size // known if size == -1 else size for size in shape)
    if math.prod(shape) != access.size or min(shape, default=1) < 1:
        problem = f"`{name}` of shape {access.shape} cannot be reshaped to {shape}"
        raise KernelError("shape-mismatch", problem, f"keep its {access.size} elements")
    if access.tensor.memory.on_chip:
        before, partitions = math.prod(access.shape[:blocks]), access.shape[blocks]
        places = [at for at, size in enumerate(shape) if size == partitions and math.prod(shape[:at]) == before]
        if not places:
            problem = f"reshaping `{name}` from {access.shape} to {shape} moves elements between partitions"
            raise KernelError("shape-mismatch", problem, f"keep the axis of {partitions} partitions as it is")
        blocks = places[0]
    return _with_new_dims(access, shape) or access.reshape(shape), blocks


def _with_new_dims(access: Access, shape: Shape) -> Access | None:
    """Reshapes the array itself where the tile is whole dimensions of it, so no index needs dividing."""
    old = access.shape
    if access.indirect or shape == old:
        return None
    # Leading axes that the reshape leaves alone may be any slice.
    for kept in range(min(len(old), len(shape))):
        first = len(access.dims) - (len(old) - kept)
        is_whole = first >= 0 and (access.dims[first:], access.index[first:]) == (
            old[kept:],
            identity_index(old)[kept:],
        )
        is_apart = all(axis.position < kept for expr in access.index[:first] for axis in expr.tile_axes())
        if old[:kept] == shape[:kept] and is_whole and is_apart:
            view = access._replace(
                dims=access.dims[:first] + shape[kept:],
                index=access.index[:first] + identity_index(shape)[kept:],
                shape=shape,
            )
            if view.par_dim is not None or not access.tensor.memory.on_chip:
                return view
    return None


def reinterpreted(access: Access, dtype: DType) -> Access:
    """The same bytes as another type. A type of another width changes the length of the last axis."""
    old, new = access.dtype.itemsize, dtype.itemsize
    if old == new:
        return access._replace(dtype=dtype)
    last = len(access.shape) - 1
    start = (access.index[-1] - tile_index(last, access.shape[-1])) * old
    uses_last = any(axis.position == last for expr in (*access.index[:-1], start) for axis in expr.tile_axes())
    is_aligned = start % new == Expr() and not any(size * old % new for size in (access.dims[-1], access.shape[-1]))
    if uses_last or not is_aligned or access.indirect or access.par_dim == len(access.dims) - 1:
        raise KernelError(
            "invalid-view",
            f"`{access.tensor.name}` of shape {access.shape} cannot be viewed as {dtype}",
            f"make its last axis contiguous, and a whole number of {dtype} elements",
        )
    length = access.shape[-1] * old // new
    dims = (*access.dims[:-1], access.dims[-1] * old // new)
    index = (*access.index[:-1], start // new + tile_index(last, length))
    return Access(access.tensor, dtype, dims, index, (*access.shape[:-1], length))


def broadcast(access: Access, shape: Shape) -> Access | None:
    """The access repeated to fill `shape`; None if it does not fit."""
    if access.shape == shape:
        return access
    while len(access.shape) > len(shape) and 1 in access.shape[1:]:
        at = access.shape.index(1, 1)
        access = access.reshape(access.shape[:at] + access.shape[at + 1 :])
    for padded in paddings(access.shape, len(shape)) if len(access.shape) <= len(shape) else ():
        if all(size in (1, wanted) for size, wanted in zip(padded, shape, strict=True)):
            return access.reshape(padded).broadcast(shape)
    return None
