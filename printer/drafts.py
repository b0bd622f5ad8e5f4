"""Prints a draft: with the kernel's own loops and branches, and `nki.language` where that saves spelling a step out."""

from __future__ import annotations

from contextlib import nullcontext
from typing import NamedTuple

from penguin_ir import Access, Alloc, Block, Dialect, Function, If, Instruction, Memory, Source, Statement, Tensor
from penguin_ir import instructions as ir
from penguin_ir.affine import ZERO, Expr, TileAxis
from penguin_ir.function import Number
from penguin_ir.passes.port.clamps import ClampedAxis
from penguin_ir.passes.port.operators import is_composed
from penguin_ir.passes.port.views import flattened, sliced_axes
from printer.beta1.codegen import Beta1Codegen
from printer.codegen import NkiCodegen
from printer.current.codegen import CurrentCodegen
from printer.literals import Call, tuple_of


class Draft(NamedTuple):
    text: str
    sources: dict[int, Source]  # For a line of the text, the user's line that it came from.


class _KeepingOrigins(NkiCodegen):
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self.origins: list[tuple[str, Source]] = []
        self.source: Source | None = None  # Of the statement whose first line comes next.

    def write_line(self, text: str = "") -> None:
        super().write_line(text)
        if self.depth and self.source:
            self.origins.append((self.lines[-1], self.source))
            self.source = None


class _Beta1Draft(_KeepingOrigins, Beta1Codegen):
    def codegen(self, statement: Statement) -> None:
        self.source = statement.source
        super().codegen(statement)

    def _codegen_definition(self, alloc: Alloc, instruction: Statement) -> bool:
        self.source = instruction.source
        return super()._codegen_definition(alloc, instruction)


class NkiDraft(_KeepingOrigins, CurrentCodegen):
    reserved_names = (*CurrentCodegen.reserved_names, "min")  # type: ignore[assignment]

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._fill: Number | None = None
        self._lengths: dict[tuple[int, Expr], str] = {}

    def codegen_block(self, block: Block) -> None:
        named, outer_lengths = None, dict(self._lengths)
        for statement, following in zip(block, [*block[1:], None], strict=False):
            self.announce(statement)
            if isinstance(statement, Instruction):
                self._define_lengths(statement)
            self.source = statement.source
            if isinstance(statement, Alloc) and self._is_result(statement, following):
                named = statement.tensor
            elif not isinstance(statement, Instruction) or (call := self._language_call(statement)) is None:
                self.codegen(statement)
            elif (dst := statement.written()[0]).tensor is named:
                self.write_line(f"{self.declare(named)} = {call}")
                named = None
            else:
                self.write_line(f"nisa.tensor_copy(dst={self.tile(dst)}, src={call})")
        self._lengths = outer_lengths

    def announce(self, statement: Statement) -> None:
        """Called ahead of each statement, for a subclass that writes comments."""

    def _is_result(self, alloc: Alloc, op: Statement | None) -> bool:
        """Whether the tensor is just what the next call makes."""
        tensor = alloc.tensor
        if not isinstance(op, Instruction) or not is_composed(op) or op.written() != [Access.whole(tensor)]:
            return False
        is_plain = (tensor.memory, tensor.placement, tensor.shape) == (Memory.sbuf, None, op.domain)
        return is_plain and all(access.tensor is not tensor for access in op.read())

    def _language_call(self, op: Instruction) -> Call | None:
        if not is_composed(op):
            return None
        dtype, shape = {"dtype": self.dtype(op.written()[0].dtype)}, tuple_of(op.domain)
        if isinstance(op, ir.BroadcastPartition):
            return Call("nl.broadcast_to", [self.tile(op.src.collapsed()), shape], dtype)
        if isinstance(op, ir.ActivationOp):
            return Call(self.opcode(op.op), [self.tile(op.data)], dtype)
        return Call("nl.rand", [shape], dtype)

    def codegen(self, statement: Statement) -> None:
        self._fill = statement.fill if isinstance(statement, Alloc) else None
        super().codegen(statement)
        if isinstance(statement, Alloc) and statement.fill is not None and statement.tensor.placement:
            tensor = statement.tensor
            with self.indented() if tensor.par_dim else nullcontext():
                tile = self.name_of[tensor] + f"[{self._list_index}]" * tensor.par_dim
                self.write_line(f"nisa.memset(dst={tile}, value={self.value(statement.fill)})")

    def _creation(self, tensor: Tensor) -> Call:
        call = super()._creation(tensor)
        if self._fill is None or tensor.placement:
            return call
        if repr(self._fill) in ("0", "0.0"):
            return call._replace(function="nl.zeros")
        return Call("nl.full", [*call.positional, self.value(self._fill)], call.keywords)

    def codegen_scope(self, header: str, block: Block) -> None:
        super().codegen_scope(header.replace(" & ", " and ").replace(" | ", " or "), block)

    def codegen_if(self, branch: If) -> None:
        super().codegen_if(branch if branch.body else If(~branch.condition, branch.orelse, []))

    def _define_lengths(self, op: Instruction) -> None:
        for axis in (var for access in op.accesses() for var in access.variables()):
            if isinstance(axis, ClampedAxis) and (axis.size, axis.length) not in self._lengths:
                name = self._lengths[axis.size, axis.length] = self.names.for_user(
                    "columns" if axis.position else "rows"
                )
                self.write_line(f"{name} = min({axis.size}, {self.expr(axis.length)})")

    def tile(self, access: Access) -> str:
        """Slices each dimension as the kernel did, which stays plain where only a branch keeps an index in bounds."""
        tensor, listed = access.tensor, access.tensor.par_dim
        if (dims := sliced_axes(access)) is None:
            return super().tile(flattened(access))
        parts = [
            self._slice(start, axis, length) if is_slice else self.expr(start)
            for (start, axis, is_slice), length in zip(dims, access.dims, strict=True)
        ]
        text = self.name_of[tensor] + "".join(f"[{slot}]" for slot in parts[:listed])
        if access.dims != tensor.shape:
            text += f".reshape({tuple_of(access.dims[listed:])})"
        return text if set(parts[listed:]) == {":"} else f"{text}[{', '.join(parts[listed:])}]"

    def _slice(self, start: Expr, axis: TileAxis | None, length: int) -> str:
        size = axis.size if axis else 1
        if isinstance(axis, ClampedAxis):
            name = self._lengths[axis.size, axis.length]
            return f"0:{name}" if start == ZERO else f"nl.ds({self.expr(start)}, {name})"
        if start.terms:
            return f"nl.ds({self.expr(start)}, {size})"
        return ":" if (start.const, size) == (0, length) else f"{start.const}:{start.const + size}"


def print_draft(function: Function) -> Draft:
    codegen = (NkiDraft if function.dialect is Dialect.nki else _Beta1Draft)(function)
    text = codegen.codegen_module()
    lines = enumerate(text.split("\n"), 1)
    numbered = ((next(at for at, line in lines if line == written), source) for written, source in codegen.origins)
    return Draft(text, dict(numbered))
