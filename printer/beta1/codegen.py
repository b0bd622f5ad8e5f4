"""The shape of a Beta 1 module: its preamble, declarations, statements and launch."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from penguin_ir import (
    Access,
    Alloc,
    Block,
    DoWhile,
    Function,
    GridAxis,
    If,
    Instruction,
    Loop,
    Memory,
    Region,
    Statement,
    Tensor,
)
from penguin_ir.affine import ALWAYS
from penguin_ir.dtypes import FLOAT32_MIN, tfloat32
from penguin_ir.function import Directive, Hints
from penguin_ir.tensor import ListedPlacement, ModuloPlacement
from printer import literals
from printer.beta1 import spelling
from printer.beta1.emitters import Emitted, assignment_operator, emit
from printer.beta1.placement import address_expression
from printer.beta1.subscripts import Subscripts
from printer.codegen import NkiCodegen
from printer.literals import Call


class Beta1Codegen(NkiCodegen):
    reserved_names = spelling.RESERVED_NAMES
    dtype_map = spelling.DTYPES
    opcode_map = spelling.OPCODES
    enum_prefixes = spelling.ENUM_PREFIXES

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self.subscripts = Subscripts(self)
        self._constants: list[str] = []
        self._allocators: list[str] = []

    def codegen_module(self) -> str:
        function = self.function
        name = self.names.for_user(function.name)
        parameters = [f"{self.declare(tensor)}: {self._annotation(tensor)}" for tensor in function.parameters]
        body: list[str] = []
        with self.aside(body, depth=1):
            for position, axis in enumerate(function.grid):
                self.write_line(f"{self.declare(axis.var)} = nl.program_id({position})")
            self.codegen_block(function.body)
            if function.result is not None:
                self.write_line(f"return {self._result(function.result)}")
        self.codegen_imports()
        if self._constants:
            self.write_line()
        self.lines += self._constants + self._allocators
        self._write_gap()
        for directive in function.directives:
            if directive.name != "jit":
                self.write_line(f"@{self.value(directive).removesuffix('()')}")
        self.write_line("@trace")
        self.write_line(f"def {name}({', '.join(parameters)}):")
        with self.indented():
            for definition in self.subscripts.arange_definitions():
                self.write_line(definition)
            self.lines += body
        self._codegen_launch(name)
        return "\n".join(self.lines) + "\n"

    def codegen_imports(self) -> None:
        for line in spelling.IMPORTS:
            self.write_line(line)

    def _write_gap(self) -> None:
        self.write_line()
        self.write_line()

    def _annotation(self, tensor: Tensor) -> str:
        kind = "mutable_tensor" if tensor.mutable else "tensor"
        return f"nt.{kind}[{list(tensor.shape)}, {self.dtype(tensor.dtype)}]"

    def _result(self, result: Any) -> str:
        text = self.value(result)
        return text[1:-1] if type(result) is tuple and len(result) > 1 else text

    def _codegen_launch(self, name: str) -> None:
        function = self.function
        options = [pair for directive in function.directives if directive.name == "jit" for pair in directive.arguments]
        kernel = str(Call("nki.jit", [name], self._hints((("platform_target", function.target.name), *options))))
        if function.grid:
            kernel += literals.list_of(map(_grid_axis, function.grid))
        self._write_gap()
        self.write_line('if __name__ == "__main__":')
        with self.indented():
            for tensor in function.parameters:
                zeros = Call("np.zeros", [literals.tuple_of(tensor.shape)], {"dtype": self.dtype(tensor.dtype)})
                self.write_line(f"{self.name_of[tensor]} = {zeros}")
            self.write_line(
                str(
                    Call(
                        "nki.simulate_kernel",
                        [kernel, *map(self.name_of.__getitem__, function.parameters)],
                        {},
                    )
                )
            )

    def value(self, value: Any) -> str:
        if isinstance(value, Directive):
            return str(Call(f"nki.compiler.{value.name}", [], self._hints(value.arguments)))
        return "nl.fp32.min" if type(value) is float and value == FLOAT32_MIN else super().value(value)

    def _hints(self, hints: Hints) -> dict[str, str]:
        return {name: self.value(value) for name, value in hints}

    def tile(self, access: Access) -> str:
        return self.subscripts.tile(access)

    def loop_iterator(self, loop: Loop) -> Call:
        return Call(spelling.LOOP_ITERATORS[loop.axis.type], self.range_arguments(loop), self._hints(loop.hints))

    def run_time_bound(self, access: Access) -> str:
        return f"nt.scalar({self.tile(access)})"

    def codegen_block(self, block: Block) -> None:
        position = 0
        while position < len(block):
            statement, following = block[position], block[position + 1 : position + 2]
            if isinstance(statement, Alloc) and following and self._codegen_definition(statement, following[0]):
                position += 2
            else:
                self.codegen(statement)
                position += 1

    def codegen(self, statement: Statement) -> None:
        if isinstance(statement, Instruction):
            self._codegen_instruction(statement)
        elif isinstance(statement, Alloc):
            self.write_line(f"{self.declare(statement.tensor)} = {self._allocation(statement)}")
        elif isinstance(statement, Loop):
            self.codegen_loop(statement)
        elif isinstance(statement, If):
            self.codegen_if(statement)
        elif isinstance(statement, DoWhile):
            self._codegen_do_while(statement)
        else:
            assert isinstance(statement, Region)
            self.write_line(f"with {self.value(statement.directive)}:")
            with self.indented():
                self.codegen_block(statement.body)

    def _codegen_do_while(self, loop: DoWhile) -> None:
        assert loop.condition is not None
        flag = self.names.for_printer("again")
        self.write_line(f"{flag} = nt.scalar(True)")
        self.write_line(f"while {flag}:")
        with self.indented(), self.names.scope():
            self.codegen_block(loop.body)
            self.write_line(f"{flag} = {self.run_time_bound(loop.condition)}")

    def _codegen_instruction(self, instruction: Instruction) -> None:
        self.require_destination(instruction)
        emitted = emit(self, instruction)
        call = self._finished(emitted, instruction)
        if emitted.gives_value:
            self.write_line(
                f"{self.subscripts.target(instruction.written()[0])} {assignment_operator(instruction)} {call}"
            )
        else:
            self.write_line(call)

    def _codegen_definition(self, alloc: Alloc, instruction: Statement) -> bool:
        """Writes `t = op(...)` for an allocation and the instruction after it, if that means the same."""
        tensor = alloc.tensor
        if not isinstance(instruction, Instruction) or not _is_natural_result(alloc, instruction):
            return False
        self.name_of[tensor] = ""  # Calls that take their destination are emitted only to be declined.
        emitted = emit(self, instruction)
        is_natural_dtype = tensor.dtype is instruction.result_dtype()
        if not emitted.gives_value or not (is_natural_dtype or emitted.takes_dtype):
            return False
        if emitted.states_dtype or not is_natural_dtype:
            emitted.call.keywords["dtype"] = self.dtype(tensor.dtype)
        self.write_line(f"{self.declare(tensor)} = {self._finished(emitted, instruction)}")
        return True

    def _finished(self, emitted: Emitted, instruction: Instruction) -> str:
        mask = emitted.mask
        if mask is None and instruction.mask != ALWAYS:
            mask = self.subscripts.indices(instruction.mask, len(instruction.domain))
        if mask:
            emitted.call.keywords["mask"] = mask
        emitted.call.keywords.update(self._hints(instruction.hints))
        return str(emitted.call)

    def _allocation(self, alloc: Alloc) -> Call:
        tensor = alloc.tensor
        if tensor.constant is not None:
            return self._constant(tensor)
        dims = [f"par_dim({size})" if dim == tensor.par_dim > 0 else str(size) for dim, size in enumerate(tensor.shape)]
        creator = {"None": "ndarray", "0": "zeros", "1": "ones"}.get(repr(alloc.fill), "full")
        call = Call(f"nl.{creator}", [literals.tuple_of(dims)], {"dtype": self.dtype(tensor.dtype)})
        if creator == "full":
            call.positional.append(self.value(alloc.fill))
        if tensor.placement is not None:
            call.keywords["buffer"] = str(self._placement(tensor))
        elif tensor.memory is not Memory.sbuf:
            call.keywords["buffer"] = self.value(tensor.memory)
        if tensor.label:
            call.keywords["name"] = self.value(tensor.label)
        call.keywords.update(self._hints(alloc.hints))
        return call

    def _constant(self, tensor: Tensor) -> Call:
        values, dtype = tensor.constant, self.dtype(tensor.dtype)
        assert values is not None
        side = len(values)
        if values.shape == (side, side) and values.tobytes() == np.identity(side, values.dtype).tobytes():
            return Call("nl.shared_identity_matrix", [str(side)], {"dtype": dtype})
        name = self.names.for_printer(f"{self.name_of[tensor].upper()}_VALUES")
        with self.aside(self._constants, depth=0):
            host_dtype = "np.float32" if tensor.dtype is tfloat32 else dtype
            self.write_line(f"{name} = {literals.array(values, tensor.dtype, host_dtype)}")
        return Call("nl.shared_constant", [name], {"dtype": dtype})

    def _placement(self, tensor: Tensor) -> Call:
        placement, allocator = tensor.placement, f"nki.compiler.{tensor.memory.name}"
        assert isinstance(placement, ModuloPlacement | ListedPlacement)
        if isinstance(placement, ModuloPlacement):
            required = "base_bank" if tensor.memory is Memory.psum else "base_addr"
            values = ((field.name, getattr(placement, field.name)) for field in dataclasses.fields(placement))
            return Call(
                f"{allocator}.mod_alloc",
                [],
                self._hints(tuple((n, v) for n, v in values if v or n == required)),
            )
        name = self.names.for_printer(f"{self.name_of[tensor]}_address")
        with self.aside(self._allocators, depth=0):
            self._write_gap()
            self.write_line(f"def {name}(idx, pdim_size, fdim_size):")
            with self.indented():
                self.write_line(f"return {address_expression(placement, tensor.shape[: tensor.par_dim])}")
        return Call(f"{allocator}.alloc", [name], {})


def _is_natural_result(alloc: Alloc, instruction: Instruction) -> bool:
    """Whether the tensor is just what the call would make for its result, but perhaps for its type."""
    tensor, dst = alloc.tensor, getattr(instruction, "dst", None)
    return (
        dst is not None
        and dst.tensor is tensor
        and dst.is_whole
        and not instruction.combiner
        and (tensor.shape, tensor.memory) == (instruction.result_shape(), instruction.result_memory())
        and (alloc.fill, tensor.placement, tensor.par_dim, tensor.label, alloc.hints) == (None, None, 0, "", ())
        and sum(access.tensor is tensor for access in instruction.accesses()) == 1
    )


def _grid_axis(axis: GridAxis) -> str:
    factors = [spelling.GRID_FACTORS[type].format(size) for size, type in axis.factors]
    return factors[0] if len(factors) == 1 else f"nl.spmd_dim({', '.join(factors)})"
