"""What `buffer=` takes: a memory, perhaps with a way to place a tensor's blocks in it."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from nki_roundtrip.frontends.beta1.scalars import as_affine
from penguin_ir import Memory, Tensor
from penguin_ir.affine import Expr
from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.tensor import ListedPlacement, ModuloPlacement, Placement


class Buffer:
    def __init__(self, memory: Memory, place: Callable[[Tensor], Placement] | None = None) -> None:
        self.memory = memory
        self.place = place

    def __repr__(self) -> str:
        return self.memory.name


class OnChipBuffer(Buffer):
    """`nl.sbuf` or `nl.psum`, which are also `nki.compiler.sbuf` and `nki.compiler.psum`."""

    def auto_alloc(self) -> Buffer:
        return self

    def alloc(self, func: Callable[..., tuple[int, ...]]) -> Buffer:
        """Asks `func` for the address of each block, while tracing."""
        fields = ("bank_id",) * (self.memory is Memory.psum) + ("start_partition", "byte_addr")

        def place(tensor: Tensor) -> ListedPlacement:
            partitions = tensor.shape[tensor.par_dim]
            blocks = np.ndindex(*tensor.shape[: tensor.par_dim])
            addresses = [func(idx=idx, pdim_size=partitions, fdim_size=tensor.tile_bytes) for idx in blocks]
            for address in addresses:
                if not isinstance(address, tuple | list) or len(address) != len(fields):
                    problem = f"the allocator of `{tensor.name}` returned {address!r}"
                    raise KernelTypeError("invalid-address", problem, f"return ({', '.join(fields)})")
            return ListedPlacement(tuple(tuple(map(operator.index, address)) for address in addresses))

        return Buffer(self.memory, place)

    def _modulo(self, bases: dict[str, Any], counts: dict[str, Any]) -> Buffer:
        # The counts need not match the block axes: AWS's attention tutorial gives one to a tile with none.
        def place(tensor: Tensor) -> ModuloPlacement:
            values: dict[str, Any] = {name: tuple(map(operator.index, count)) for name, count in counts.items()}
            values |= {name: _base(name, base) for name, base in bases.items()}
            return ModuloPlacement(**values)

        return Buffer(self.memory, place)


def _base(name: str, value: Any) -> int | Expr:
    expr = as_affine(value)
    if expr is None:
        raise KernelTypeError("invalid-address", f"{name} is {value!r}", "use an integer")
    return expr if expr.terms else expr.const


class _Sbuf(OnChipBuffer):
    def mod_alloc(
        self, *, base_addr: Any, base_partition: Any = 0, num_par_tiles: Any = (), num_free_tiles: Any = ()
    ) -> Buffer:
        return self._modulo(
            {"base_addr": base_addr, "base_partition": base_partition},
            {"num_par_tiles": num_par_tiles, "num_free_tiles": num_free_tiles},
        )


class _Psum(OnChipBuffer):
    def mod_alloc(
        self,
        *,
        base_bank: Any,
        base_addr: Any = 0,
        base_partition: Any = 0,
        num_bank_tiles: Any = (),
        num_par_tiles: Any = (),
        num_free_tiles: Any = (),
    ) -> Buffer:
        return self._modulo(
            {"base_bank": base_bank, "base_addr": base_addr, "base_partition": base_partition},
            {
                "num_bank_tiles": num_bank_tiles,
                "num_par_tiles": num_par_tiles,
                "num_free_tiles": num_free_tiles,
            },
        )


sbuf = _Sbuf(Memory.sbuf)
psum = _Psum(Memory.psum)
private_hbm = Buffer(Memory.private_hbm)
shared_hbm = Buffer(Memory.shared_hbm)
hbm = private_hbm

BUFFERS = {buffer.memory: buffer for buffer in (sbuf, psum, private_hbm, shared_hbm)}


def as_buffer(buffer: Any) -> Buffer:
    if buffer is None:
        return sbuf
    if not isinstance(buffer, Buffer):
        raise KernelTypeError(
            "invalid-argument", f"buffer is {buffer!r}", "use nl.sbuf, nl.psum, nl.hbm or nl.shared_hbm"
        )
    return buffer
