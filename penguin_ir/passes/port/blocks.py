"""Replaces block dimensions: by a tile in the loop that uses it, or else a list of tiles, or else a free axis."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Mapping

from penguin_ir.access import Access, row_major_strides, unravelled
from penguin_ir.affine import ZERO, Expr, TileAxis, Var
from penguin_ir.analysis.placement import block_number, listed_addresses, rotating_addresses
from penguin_ir.analysis.uses import Uses
from penguin_ir.function import Alloc, Block, Function, Loop, walk
from penguin_ir.passes.loops.sequences import generalised
from penguin_ir.passes.port.building import cannot_port, changed
from penguin_ir.passes.port.structure import is_device_loop
from penguin_ir.passes.rewrite import map_accesses, map_blocks
from penguin_ir.passes.sink import sink_allocations
from penguin_ir.tensor import AddressPlacement, ListedPlacement, ModuloPlacement, Shape, Tensor


def replace_tensors(
    function: Function, new: Mapping[Tensor, Tensor], move: Callable[[Access, Tensor], Access]
) -> Function:
    def moved(access: Access) -> Access:
        return move(access, new[access.tensor]) if access.tensor in new else access

    def allocating(block: Block) -> Block:
        return [
            changed(s, tensor=new.get(s.tensor, s.tensor)) if isinstance(s, Alloc) else map_blocks(s, allocating)
            for s in block
        ]

    body, result = map_accesses((allocating(function.body), function.result), moved)
    return dataclasses.replace(function, body=body, result=result)


def blocks_to_lists(function: Function) -> Function:
    is_automatic = any(directive.name == "force_auto_alloc" for directive in function.directives)
    allocated = [s.tensor for s in walk(function.body) if isinstance(s, Alloc)]
    # A name must be unique once loops are unrolled, and means nothing to the values.
    plain = {t: dataclasses.replace(t, label="", placement=None if is_automatic else t.placement) for t in allocated}
    function = replace_tensors(function, plain, lambda access, new: _along_partitions(access._replace(tensor=new)))
    # Sinking leaves results where they are, and placed tensors must keep all their blocks too.
    placed = [Access.whole(tensor) for tensor in plain.values() if tensor.placement]
    body = sink_allocations(dataclasses.replace(function, result=[function.result, placed])).body
    uses = Uses(body)
    at_run_time = {s.axis.var for s in walk(body) if isinstance(s, Loop) and is_device_loop(s)}
    new: dict[Tensor, Tensor] = {}
    folded = set()
    for tensor, (alloc, _) in uses.allocations.items():
        if tensor.memory.on_chip and all(_names_one_block(use.access, at_run_time) for use in uses.of[tensor]):
            new[tensor] = _as_list(tensor)
        elif tensor.placement:
            problem = f"one operand reaches into several blocks of the placed tensor `{tensor.name}`"
            raise cannot_port(alloc, problem, "make that dimension a free axis")
        elif tensor.par_dim:
            new[tensor] = dataclasses.replace(tensor, shape=_partitions_first(tensor.shape, tensor.par_dim), par_dim=0)
            folded.add(tensor)
    return replace_tensors(
        dataclasses.replace(function, body=body),
        new,
        lambda access, tensor: (_in_free_axes if access.tensor in folded else _in_list)(access, tensor),
    )


def _along_partitions(access: Access) -> Access:
    """The same access, with the tensor's own dimensions up to the partition axis."""
    tensor = access.tensor
    leading = tensor.shape[: tensor.par_dim + 1]
    if not tensor.memory.on_chip or access.dims[: len(leading)] == leading or access.indirect:
        return access
    dims = (*leading, math.prod(access.dims) // math.prod(leading))
    return access._replace(dims=dims, index=unravelled(access.flat_index().without_remainders(), dims))


def _names_one_block(access: Access, at_run_time: set[Var]) -> bool:
    blocks = access.tensor.par_dim
    variables = [var for expr in access.index[:blocks] for var in expr.variables()]
    is_static = not any(isinstance(var, TileAxis) or var in at_run_time for var in variables)
    return is_static and all(dim >= blocks for dim, _ in access.indirect)


def _as_list(tensor: Tensor) -> Tensor:
    count, tile = math.prod(tensor.shape[: tensor.par_dim]), tensor.shape[tensor.par_dim :]
    shape = (count, *tile) if count > 1 else tile
    return dataclasses.replace(tensor, shape=shape, par_dim=int(count > 1), placement=_address(tensor))


def _in_list(access: Access, tensor: Tensor) -> Access:
    blocks, kept = access.tensor.par_dim, tensor.par_dim
    slot = sum(map(Expr.__mul__, access.index, row_major_strides(access.dims[:blocks])), ZERO)
    return access._replace(
        tensor=tensor,
        dims=tensor.shape[:kept] + access.dims[blocks:],
        index=(slot,) * kept + access.index[blocks:],
        indirect=tuple((dim - blocks + kept, indices) for dim, indices in access.indirect),
    )


def _partitions_first(shape: Shape, par_dim: int) -> Shape:
    return shape[par_dim], *shape[:par_dim], *shape[par_dim + 1 :]


def _in_free_axes(access: Access, tensor: Tensor) -> Access:
    order = _partitions_first(tuple(range(len(access.dims))), access.tensor.par_dim)
    return access._replace(
        tensor=tensor,
        dims=tuple(access.dims[dim] for dim in order),
        index=tuple(access.index[dim] for dim in order),
        indirect=tuple((order.index(dim), indices) for dim, indices in access.indirect),
    )


def _address(tensor: Tensor) -> AddressPlacement | None:
    """Each block's partition and byte, by its position in the list."""
    placement = tensor.placement
    if isinstance(placement, ListedPlacement):
        return AddressPlacement(*(generalised(own, [block_number(tensor)]) for own in listed_addresses(placement)))
    return rotating_addresses(tensor, placement) if isinstance(placement, ModuloPlacement) else placement
