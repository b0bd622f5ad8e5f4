"""The shape of an `nki` module. The kernel keeps to the Python that AWS's parser takes."""

from __future__ import annotations

from typing import Any

from penguin_ir import (
    Access,
    Alloc,
    DeviceFor,
    DeviceLoop,
    DeviceWhile,
    Function,
    If,
    Instruction,
    Loop,
    Memory,
    Region,
    Statement,
    Tensor,
    walk,
)
from penguin_ir import instructions as ir
from penguin_ir.affine import Expr, TileAxis, Var
from penguin_ir.tensor import AddressPlacement, Lookup, Text
from printer import literals
from printer.codegen import NkiCodegen
from printer.current import spelling
from printer.current.emitters import emit
from printer.current.subscripts import view_text
from printer.literals import Call

# These return a new register, so it needs no allocation.
_ASSIGNMENTS = ir.ScalarLoadOp, ir.ScalarArithOp, ir.RankIdOp, ir.RingRankIdOp


def _edge(hint: str, handle: str, earlier: str) -> Call:
    order, _, kind = hint.partition("_")
    consumer, producer = (handle, earlier) if order == "after" else (earlier, handle)
    return Call(f"{consumer}.depends_on", [producer], {"kind": f"nisa.dependency.{kind}"} if kind else {})


class CurrentCodegen(NkiCodegen):
    reserved_names = spelling.RESERVED_NAMES
    dtype_map = spelling.DTYPES
    opcode_map = spelling.OPCODES
    enum_prefixes = spelling.ENUM_PREFIXES

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._constants: list[str] = []
        self._modules = {"numpy as np", "nki", "nki.isa as nisa", "nki.language as nl"}
        self._list_index = ""
        self._handles = ""
        self._assigned = {op.dst.tensor for op in walk(function.body) if isinstance(op, _ASSIGNMENTS)}
        self._views: dict[Access, str] = {}

    def codegen_module(self) -> str:
        function = self.function
        name = self.names.for_user(function.name)
        parameters = [f'{self.declare(tensor)}: "{tensor.dtype}{list(tensor.shape)}"' for tensor in function.parameters]
        rest: list[str] = []
        with self.aside(rest, depth=0):
            self.write_gap()
            self.write_line("@nki.jit")
            self.write_line(f"def {name}({', '.join(parameters)}):")
            with self.indented():
                if function.grid[0].size > 1:
                    self.write_line(f"{self.declare(function.grid[0].var)} = nl.program_id(0)")
                if any("handle" in dict(op.hints) for op in walk(function.body) if isinstance(op, Instruction)):
                    self._handles = self.names.for_printer("handles")
                    self.write_line(f"{self._handles} = {{}}")
                self.codegen_block(function.body)
                self.codegen_return()
            for directive in function.directives:
                self.write_gap()
                edges = self.value([edge for _, edge in directive.arguments])
                self.write_line(f"{name} = {name}.{directive.name}({edges})")
            self._codegen_launch(name)
        self.write_line("import os")
        self.write_line()
        for module in sorted(self._modules):
            self.write_line(f"import {module}")
        if self._constants:
            self.write_line()
        return "\n".join(self.lines + self._constants + rest) + "\n"

    def _host_dtype(self, tensor: Tensor) -> str:
        text = spelling.host_dtype(tensor.dtype)
        self._modules.update(["ml_dtypes"] * text.startswith("ml_dtypes"))
        return text

    def _codegen_launch(self, name: str) -> None:
        function = self.function
        self.write_gap()
        self.write_line('if __name__ == "__main__":')
        with self.indented():
            self.write_line(f'os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "{function.target.name}"')
            for tensor in function.parameters:
                zeros = Call("np.zeros", [literals.tuple_of(tensor.shape)], {"dtype": self._host_dtype(tensor)})
                self.write_line(f"{self.name_of[tensor]} = {zeros}")
            arguments = [self.name_of[tensor] for tensor in function.parameters]
            self.write_line(str(Call(f"nki.simulate({name}[{function.grid[0].size}])", arguments, {})))

    def expr(self, expr: Expr) -> str:
        def name(var: Var) -> str:
            return self._list_index if isinstance(var, TileAxis) else self.name_of[var]

        return expr.text(name)

    def value(self, value: Any) -> str:
        if isinstance(value, Lookup):
            return f"{literals.tuple_of(value.values)}[{self.expr(value.index)}]"
        if isinstance(value, Text):
            parts = (
                p.replace("{", "{{").replace("}", "}}") if isinstance(p, str) else f"{{{self.value(p)}}}"
                for p in value.parts
            )
            return f"f{literals.string(''.join(parts))}"
        return super().value(value)

    def tile(self, access: Access) -> str:
        return self._views.get(access) or self._views.setdefault(access, view_text(self, access))

    def loop_iterator(self, loop: Loop) -> Call:
        return Call("range", self.range_arguments(loop), {})

    def codegen(self, statement: Statement) -> None:
        if isinstance(statement, Instruction):
            self._codegen_instruction(statement)
        elif isinstance(statement, Alloc):
            self._codegen_allocation(statement.tensor)
        elif isinstance(statement, Loop):
            self.codegen_loop(statement)
        elif isinstance(statement, If):
            self.codegen_if(statement)
        elif isinstance(statement, DeviceLoop):
            self._codegen_device_loop(statement)
        else:
            assert isinstance(statement, Region)
            self._codegen_region(statement)

    def _codegen_instruction(self, instruction: Instruction) -> None:
        self.require_destination(instruction)
        if type(instruction).__module__ == ir.RankIdOp.__module__:
            self._modules.add("nki.collectives as ncc")
        call, handle, edges = emit(self, instruction), "", []
        for name, value in instruction.hints:
            if name == "name":
                call.keywords[name] = self.value(value)
            elif name == "handle":
                handle = f"{self._handles}[{self.value(value)}]"
            else:
                edges.append(_edge(name, handle, f"{self._handles}[{self.value(value)}]"))
        self.write_line(f"{handle} = {call}" if handle else str(call))
        for edge in edges:
            self.write_line(str(edge))

    def _codegen_region(self, region: Region) -> None:
        name, keywords = region.directive.name, {key: self.value(value) for key, value in region.directive.arguments}
        if name == "profiler_region":
            self.write_line(str(Call(f"nl.{name}_open", [], keywords)))
            self.codegen_block(region.body)
            self.write_line(f"nl.{name}_close()")
            return
        self.write_line(f"with nl.{name}():")
        with self.indented():
            self.codegen_block(region.body)

    def _codegen_allocation(self, tensor: Tensor) -> None:
        name = self.declare(tensor)
        if not tensor.par_dim:
            if tensor not in self._assigned:
                self.write_line(f"{name} = {self._creation(tensor)}")
            return
        self._list_index = self._list_index or self.names.for_printer("slot")
        self.write_line(f"{name} = []")
        self.write_line(f"for {self._list_index} in range({tensor.shape[0]}):")
        with self.indented():
            self.write_line(f"{name}.append({self._creation(tensor)})")

    def _creation(self, tensor: Tensor) -> Call:
        if tensor.memory is Memory.register:
            return Call("nisa.register_alloc", [], {})
        if tensor.constant is not None:
            name = self.names.for_printer(f"{self.name_of[tensor].upper()}_VALUES")
            with self.aside(self._constants, depth=0):
                self.write_line(f"{name} = {literals.array(tensor.constant, tensor.dtype, self._host_dtype(tensor))}")
            return Call("nl.shared_constant", [name], {})
        call = Call(
            "nl.ndarray", [literals.tuple_of(tensor.shape[tensor.par_dim :])], {"dtype": self.dtype(tensor.dtype)}
        )
        if tensor.memory is not Memory.sbuf:
            call.keywords["buffer"] = self.value(tensor.memory)
        if tensor.label:
            call.keywords["name"] = self.value(tensor.label)
        if isinstance(tensor.placement, AddressPlacement):
            call.keywords["address"] = self.value((tensor.placement.partition, tensor.placement.offset))
        return call

    def _codegen_device_loop(self, loop: DeviceLoop) -> None:
        body = self.names.for_printer("loop_body")
        if not self.lines[-1].endswith(":"):
            self.write_line()
        with self.names.scope():
            # A loop on each core may have this register, and the next trace names it after the first of them.
            counter = self.names.for_user(self.name_of.get(loop.register, loop.register.name))
            self.name_of[loop.register] = counter
            self.write_line(f"def {body}({counter}):")
            with self.indented():
                self.codegen_block(loop.body)
                if isinstance(loop, DeviceWhile):
                    self.write_line(f"return {self.tile(loop.next)}")
        self.write_line()
        if isinstance(loop, DeviceFor):
            step = {"step": str(loop.step)} if loop.step != 1 else {}
            self.write_line(str(Call("nl.fori_loop", [self.value(loop.start), self.value(loop.stop), body], step)))
        elif isinstance(loop, DeviceWhile):
            self.write_line(f"nl.while_loop({self.tile(loop.first)}, {body})")
