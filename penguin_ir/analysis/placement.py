"""Where the blocks of a placed tensor lie: a first partition, and a first byte. PSUM's banks follow one another."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from penguin_ir.access import row_major_strides, unravelled
from penguin_ir.affine import Expr, Var, as_expr, tile_index
from penguin_ir.dtypes import Array
from penguin_ir.targets import PSUM_BANK_BYTES
from penguin_ir.tensor import AddressPlacement, Integer, ListedPlacement, Lookup, ModuloPlacement, Shape, Tensor


def block_number(tensor: Tensor) -> Expr:
    """What stands for a block's place in row-major order, in an `AddressPlacement`."""
    return tile_index(0, math.prod(tensor.shape[: tensor.par_dim]))


def listed_addresses(placement: ListedPlacement) -> tuple[Array, Array]:
    bank, partition, byte = np.array([(0, *address)[-3:] for address in placement.addresses]).T
    return partition, bank * PSUM_BANK_BYTES + byte


def rotating_addresses(tensor: Tensor, placement: ModuloPlacement) -> AddressPlacement:
    block = unravelled(block_number(tensor), tensor.shape[: tensor.par_dim] or (1,))

    def rotating(base: int | Expr, counts: Shape, unit: int) -> Expr:
        digits = zip(block, counts, row_major_strides(counts), strict=False)
        return sum((position % count * stride * unit for position, count, stride in digits), as_expr(base))

    return AddressPlacement(
        rotating(placement.base_partition, placement.num_par_tiles, tensor.shape[tensor.par_dim]),
        rotating(placement.base_bank, placement.num_bank_tiles, 1) * PSUM_BANK_BYTES
        + rotating(placement.base_addr, placement.num_free_tiles, tensor.tile_bytes),
    )


def addresses(tensor: Tensor, blocks: Array, point: Mapping[Var, Any]) -> tuple[Array, Array] | tuple[None, None]:
    """Those of some blocks, each in the iteration that `point` has for it. None if the tensor is not placed."""
    placement = tensor.placement
    if placement is None:
        return None, None
    if isinstance(placement, ListedPlacement):
        partition, byte = listed_addresses(placement)
        return partition[blocks], byte[blocks]
    if isinstance(placement, ModuloPlacement):
        placement = rotating_addresses(tensor, placement)
    variables = {**point, **dict.fromkeys(block_number(tensor).variables(), blocks)}

    def values(number: Integer) -> Array:
        if isinstance(number, Lookup):
            return np.take(number.values, values(number.index), mode="clip")
        return np.broadcast_to(as_expr(number).evaluate(variables), blocks.shape)

    return values(placement.partition), values(placement.offset)
