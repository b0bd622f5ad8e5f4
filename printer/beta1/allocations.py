"""Writes the call that makes a tensor, and the module-level definitions that it needs."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING

import numpy as np

from penguin_ir import Alloc, Memory, Tensor
from penguin_ir.dtypes import tfloat32
from penguin_ir.tensor import ListedPlacement, ModuloPlacement
from printer import literals
from printer.beta1.placement import address_expression
from printer.literals import Call

if TYPE_CHECKING:
    from printer.beta1.codegen import Beta1Codegen


class Allocations:
    def __init__(self, codegen: Beta1Codegen) -> None:
        self.codegen = codegen
        self.constants: list[str] = []
        self.allocators: list[str] = []

    def call(self, alloc: Alloc) -> Call:
        out, tensor = self.codegen, alloc.tensor
        if tensor.constant is not None:
            return self._constant(tensor)
        dims = [f"par_dim({size})" if dim == tensor.par_dim > 0 else str(size) for dim, size in enumerate(tensor.shape)]
        creator = {"None": "ndarray", "0": "zeros", "1": "ones"}.get(repr(alloc.fill), "full")
        call = Call(f"nl.{creator}", [literals.tuple_of(dims)], {"dtype": out.dtype(tensor.dtype)})
        if creator == "full":
            call.positional.append(out.value(alloc.fill))
        if tensor.placement is not None:
            call.keywords["buffer"] = str(self._placement(tensor))
        elif tensor.memory is not Memory.sbuf:
            call.keywords["buffer"] = out.value(tensor.memory)
        if tensor.label:
            call.keywords["name"] = out.value(tensor.label)
        call.keywords.update(out.keywords(alloc.hints))
        return call

    def _constant(self, tensor: Tensor) -> Call:
        out = self.codegen
        values, dtype = tensor.constant, out.dtype(tensor.dtype)
        assert values is not None
        side = len(values)
        if values.shape == (side, side) and values.tobytes() == np.identity(side, values.dtype).tobytes():
            return Call("nl.shared_identity_matrix", [str(side)], {"dtype": dtype})
        name = out.names.for_printer(f"{out.name_of[tensor].upper()}_VALUES")
        with out.aside(self.constants, depth=0):
            host_dtype = "np.float32" if tensor.dtype is tfloat32 else dtype
            out.write_line(f"{name} = {literals.array(values, tensor.dtype, host_dtype)}")
        return Call("nl.shared_constant", [name], {"dtype": dtype})

    def _placement(self, tensor: Tensor) -> Call:
        out = self.codegen
        placement, allocator = tensor.placement, f"nki.compiler.{tensor.memory.name}"
        assert isinstance(placement, ModuloPlacement | ListedPlacement)
        if isinstance(placement, ModuloPlacement):
            required = "base_bank" if tensor.memory is Memory.psum else "base_addr"
            values = ((field.name, getattr(placement, field.name)) for field in dataclasses.fields(placement))
            return Call(
                f"{allocator}.mod_alloc",
                [],
                out.keywords(tuple((n, v) for n, v in values if v or n == required)),
            )
        name = out.names.for_printer(f"{out.name_of[tensor]}_address")
        with out.aside(self.allocators, depth=0):
            out.write_gap()
            out.write_line(f"def {name}(idx, pdim_size, fdim_size):")
            with out.indented():
                out.write_line(f"return {address_expression(placement, tensor.shape[: tensor.par_dim])}")
        return Call(f"{allocator}.alloc", [name], {})
