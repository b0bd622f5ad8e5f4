"""Prints a draft: with the kernel's own loops and branches, and `nki.language` where that saves spelling a step out."""

from __future__ import annotations

from contextlib import nullcontext
from typing import NamedTuple

from penguin_ir import Access, Alloc, Block, Dialect, Function, If, Instruction, Memory, Source, Statement, Tensor
from penguin_ir import instructions as ir
from penguin_ir.enums import LANGUAGE_ONLY_OPS
from penguin_ir.function import Number
from penguin_ir.passes.port.views import flattened
from printer import NkiCodegen
from printer.beta1.codegen import Beta1Codegen
from printer.beta1.subscripts import Subscripts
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
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._fill: Number | None = None
        self._subscripts = Subscripts(self)  # type: ignore[arg-type]

    def codegen_block(self, block: Block) -> None:
        named = None
        for statement, following in zip(block, [*block[1:], None], strict=False):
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

    def _is_result(self, alloc: Alloc, op: Statement | None) -> bool:
        """Whether the tensor is just what the next call makes."""
        tensor = alloc.tensor
        if not isinstance(op, Instruction) or not _is_composed(op) or op.written() != [Access.whole(tensor)]:
            return False
        is_plain = (tensor.memory, tensor.placement, tensor.shape) == (Memory.sbuf, None, op.domain)
        return is_plain and all(access.tensor is not tensor for access in op.read())

    def _language_call(self, op: Instruction) -> Call | None:
        if not _is_composed(op):
            return None
        dtype, shape = {"dtype": self.dtype(op.written()[0].dtype)}, tuple_of(op.domain)
        if isinstance(op, ir.BroadcastPartition):
            return Call("nl.broadcast_to", [self.tile(op.src.collapsed()), shape], dtype)
        if isinstance(op, ir.TensorSelect):
            arms = (arm.reshape(op.domain) if isinstance(arm, Access) else arm for arm in (op.x, op.y))
            return Call("nl.where", [self.tile(op.condition), *map(self.value, arms)], dtype)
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

    def codegen_if(self, branch: If) -> None:
        if not branch.body:
            branch = If(~branch.condition, branch.orelse, [])
        super().codegen_if(branch)

    def tile(self, access: Access) -> str:
        """Slices each dimension as the kernel did, which stays plain where only a branch keeps an index in bounds."""
        tensor, listed = access.tensor, access.tensor.par_dim
        is_plain = access.dtype is tensor.dtype and tensor.memory is not Memory.register
        parts = self._subscripts.slices(access) if is_plain and access.collapsed().shape == access.shape else None
        # In HBM an integer drops its axis, where Beta 1 keeps a last axis of one element.
        if parts is None or (access.shape[1:] == (1,) and not tensor.memory.on_chip):
            return super().tile(flattened(access))
        text = self.name_of[tensor] + "".join(f"[{slot}]" for slot in parts[:listed])
        if access.dims != tensor.shape:
            text += f".reshape({tuple_of(access.dims[listed:])})"
        return text if set(parts[listed:]) <= {":"} else f"{text}[{', '.join(parts[listed:])}]"


def _is_composed(op: Instruction) -> bool:
    """Whether `nki.language` makes it of several instructions."""
    if isinstance(op, ir.ActivationOp):
        return op.op in LANGUAGE_ONLY_OPS
    return isinstance(op, ir.BroadcastPartition | ir.TensorSelect | ir.RandomFillOp)


def print_draft(function: Function) -> Draft:
    codegen = (NkiDraft if function.dialect is Dialect.nki else _Beta1Draft)(function)
    text = codegen.codegen_module()
    lines = enumerate(text.split("\n"), 1)
    numbered = ((next(at for at, line in lines if line == written), source) for written, source in codegen.origins)
    return Draft(text, dict(numbered))
