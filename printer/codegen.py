"""What printing has in common between the dialects: lines, names, values and control flow."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from typing import Any, ClassVar

from penguin_ir import Access, Alloc, Block, DeviceLoop, DType, Function, If, Instruction, Loop, Statement, Tensor, walk
from penguin_ir.affine import Expr, Var
from penguin_ir.enums import ActivationFunctionType, ALUOpcode, ReduceCmd
from printer import literals
from printer.literals import Call
from printer.names import Names


class MissingDestinationError(ValueError):
    """An instruction cannot be printed because it has nowhere to write."""


class NkiCodegen(ABC):
    """Writes one function as an NKI module. A subclass supplies what is particular to a dialect."""

    reserved_names: ClassVar[tuple[str, ...]]
    dtype_map: ClassVar[dict[DType, str]]
    opcode_map: ClassVar[dict[Enum, str]]
    enum_prefixes: ClassVar[dict[type[Enum], str]]

    def __init__(self, function: Function) -> None:
        self.function = function
        self.lines: list[str] = []
        self.depth = 0
        self.names = Names(self.reserved_names, _wished_names(function))
        self.name_of: dict[Tensor | Var, str] = {}

    def write_line(self, text: str = "") -> None:
        """The only way that anything is output."""
        self.lines.append("    " * self.depth + text if text else "")

    @contextmanager
    def indented(self) -> Iterator[None]:
        self.depth += 1
        written = len(self.lines)
        yield
        if len(self.lines) == written:
            self.write_line("pass")
        self.depth -= 1

    @contextmanager
    def aside(self, lines: list[str], depth: int) -> Iterator[None]:
        """Writes into another part of the module, which is put in place later."""
        resumed = self.lines, self.depth
        self.lines, self.depth = lines, depth
        yield
        self.lines, self.depth = resumed

    def write_gap(self) -> None:
        self.write_line()
        self.write_line()

    def declare(self, thing: Tensor | Var) -> str:
        name = self.name_of[thing] = self.names.for_user(thing.name)
        return name

    @classmethod
    def opcode(cls, op: ALUOpcode | ActivationFunctionType) -> str:
        """An operator, by a name that the preamble binds."""
        return cls.opcode_map[op]

    @classmethod
    def reduce_cmd(cls, command: ReduceCmd) -> str:
        return f"{cls.enum_prefixes[ReduceCmd]}{command.name}"

    @classmethod
    def dtype(cls, dtype: DType) -> str:
        return cls.dtype_map[dtype]

    def expr(self, expr: Expr) -> str:
        return expr.text(self.name_of.__getitem__)

    def value(self, value: Any) -> str:
        """An operand or attribute. A type that is not listed is refused, not guessed at."""
        if isinstance(value, Access):
            return self.tile(value)
        if isinstance(value, (bool, int, float)):
            return literals.number(value)
        if isinstance(value, (ALUOpcode, ActivationFunctionType)):
            return self.opcode(value)
        if isinstance(value, ReduceCmd):
            return self.reduce_cmd(value)
        if isinstance(value, Enum):
            return f"{self.enum_prefixes[type(value)]}{value.name}"
        if isinstance(value, Expr):
            return self.expr(value)
        if isinstance(value, str):
            return literals.string(value)
        if isinstance(value, tuple):
            return literals.tuple_of(map(self.value, value))
        if isinstance(value, list):
            return literals.list_of(map(self.value, value))
        if value is None:
            return "None"
        raise TypeError(f"the printer has no spelling for a {type(value).__name__}")

    def declared_call(self, function: str, instruction: Instruction, *left_out: str) -> Call:
        """A call with the instruction's fields as keywords, except for those at their defaults."""
        keywords = {}
        fields = vars(instruction)
        for name, default in instruction.defaults.items():
            value = fields[name]
            if value is not default and name not in left_out and (type(value) is not type(default) or value != default):
                keywords[name] = self.value(value)
        return Call(function, [], keywords)

    def codegen_block(self, block: Block) -> None:
        for statement in block:
            self.codegen(statement)

    def codegen_return(self) -> None:
        result = self.function.result
        if result is not None:
            text = self.value(result)
            self.write_line(f"return {text[1:-1] if type(result) is tuple and len(result) > 1 else text}")

    def codegen_scope(self, header: str, block: Block) -> None:
        self.write_line(f"{header}:")
        with self.indented(), self.names.scope():
            self.codegen_block(block)

    def codegen_if(self, branch: If) -> None:
        keyword = "if"
        while True:
            self.codegen_scope(f"{keyword} {branch.condition.text(self.name_of.__getitem__)}", branch.body)
            if len(branch.orelse) != 1 or not isinstance(branch.orelse[0], If):
                break
            keyword, branch = "elif", branch.orelse[0]
        if branch.orelse:
            self.codegen_scope("else", branch.orelse)

    def codegen_loop(self, loop: Loop) -> None:
        iterator = self.loop_iterator(loop)
        with self.names.scope():
            self.codegen_scope(f"for {self.declare(loop.axis.var)} in {iterator}", loop.body)

    def range_arguments(self, loop: Loop) -> list[str]:
        axis = loop.axis
        stop = self.run_time_bound(axis.stop) if isinstance(axis.stop, Access) else self.expr(axis.stop)
        if axis.step != 1:
            return [self.expr(axis.start), stop, str(axis.step)]
        return [stop] if axis.start == Expr() else [self.expr(axis.start), stop]

    def run_time_bound(self, access: Access) -> str:
        return self.tile(access)

    @staticmethod
    def require_destination(instruction: Instruction) -> None:
        if getattr(instruction, "dst", ...) is None:
            raise MissingDestinationError(f"{type(instruction).__name__} destination cannot be None")

    @abstractmethod
    def codegen_module(self) -> str: ...

    @abstractmethod
    def codegen(self, statement: Statement) -> None: ...

    @abstractmethod
    def tile(self, access: Access) -> str: ...

    @abstractmethod
    def loop_iterator(self, loop: Loop) -> Call: ...


def _wished_names(function: Function) -> Iterator[str]:
    yield function.name
    yield from (tensor.name for tensor in function.parameters)
    yield from (axis.var.name for axis in function.grid)
    for statement in walk(function.body):
        if isinstance(statement, Alloc):
            yield statement.tensor.name
        elif isinstance(statement, Loop):
            yield statement.axis.var.name
        elif isinstance(statement, DeviceLoop):
            yield statement.register.name
