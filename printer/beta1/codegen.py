"""The shape of a Beta 1 module: its preamble, declarations, statements and launch."""

from __future__ import annotations

from typing import Any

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
    Region,
    Statement,
    Tensor,
)
from penguin_ir.affine import ALWAYS
from penguin_ir.dtypes import FLOAT32_MIN
from penguin_ir.function import Directive, Hints
from printer import literals
from printer.beta1 import spelling
from printer.beta1.allocations import Allocations
from printer.beta1.emitters import Emitted, assignment_operator, emit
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
        self.allocations = Allocations(self)

    def codegen_module(self) -> str:
        function = self.function
        name = self.names.for_user(function.name)
        parameters = [f"{self.declare(tensor)}: {self._annotation(tensor)}" for tensor in function.parameters]
        body: list[str] = []
        with self.aside(body, depth=1):
            for position, axis in enumerate(function.grid):
                self.write_line(f"{self.declare(axis.var)} = nl.program_id({position})")
            self.codegen_block(function.body)
            self.codegen_return()
        self.codegen_imports()
        if self.allocations.constants:
            self.write_line()
        self.lines += self.allocations.constants + self.allocations.allocators
        self.write_gap()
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

    def _annotation(self, tensor: Tensor) -> str:
        kind = "mutable_tensor" if tensor.mutable else "tensor"
        return f"nt.{kind}[{list(tensor.shape)}, {self.dtype(tensor.dtype)}]"

    def _codegen_launch(self, name: str) -> None:
        function = self.function
        options = [pair for directive in function.directives if directive.name == "jit" for pair in directive.arguments]
        kernel = str(Call("nki.jit", [name], self.keywords((("platform_target", function.target.name), *options))))
        if function.grid:
            kernel += literals.list_of(map(_grid_axis, function.grid))
        self.write_gap()
        self.write_line('if __name__ == "__main__":')
        with self.indented():
            for tensor in function.parameters:
                zeros = Call("np.zeros", [literals.tuple_of(tensor.shape)], {"dtype": self.dtype(tensor.dtype)})
                self.write_line(f"{self.name_of[tensor]} = {zeros}")
            arguments = [self.name_of[tensor] for tensor in function.parameters]
            self.write_line(str(Call("nki.simulate_kernel", [kernel, *arguments], {})))

    def value(self, value: Any) -> str:
        if isinstance(value, Directive):
            return str(Call(f"nki.compiler.{value.name}", [], self.keywords(value.arguments)))
        return "nl.fp32.min" if type(value) is float and value == FLOAT32_MIN else super().value(value)

    def keywords(self, hints: Hints) -> dict[str, str]:
        return {name: self.value(value) for name, value in hints}

    def tile(self, access: Access) -> str:
        return self.subscripts.tile(access)

    def loop_iterator(self, loop: Loop) -> Call:
        return Call(spelling.LOOP_ITERATORS[loop.axis.type], self.range_arguments(loop), self.keywords(loop.hints))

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
            self.write_line(f"{self.declare(statement.tensor)} = {self.allocations.call(statement)}")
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
        emitted.call.keywords.update(self.keywords(instruction.hints))
        return str(emitted.call)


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
