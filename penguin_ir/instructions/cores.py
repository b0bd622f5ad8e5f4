"""Instructions on registers, and between the two cores of a logical one."""

from __future__ import annotations

from penguin_ir.access import Access
from penguin_ir.affine import Expr
from penguin_ir.enums import Dialect, DmaEngine, Engine
from penguin_ir.instructions.base import ANYWHERE, HBM, REGISTER, SBUF, Instruction, Layout, Value, reads, writes
from penguin_ir.targets import Target
from penguin_ir.tensor import Shape


class RegisterMoveOp(Instruction, mnemonic="register_move", engines=(Engine.sync,)):
    """Sets a register to a number or to another register."""

    dst: Access = writes(memories=REGISTER)
    src: Value = reads(memories=REGISTER)

    dialects = (Dialect.nki,)


class RegisterLoadOp(Instruction, mnemonic="register_load", engines=(Engine.sync,)):
    """Reads one element into a register."""

    dst: Access = writes(memories=REGISTER)
    src: Access = reads(memories=ANYWHERE, indirect=True)

    dialects = (Dialect.nki,)


class RegisterStoreOp(Instruction, mnemonic="register_store", engines=(Engine.sync,)):
    """Writes a register to one element."""

    dst: Access = writes(memories=ANYWHERE, indirect=True)
    src: Access = reads(memories=REGISTER)

    dialects = (Dialect.nki,)


class SendRecvOp(Instruction, mnemonic="sendrecv", engines=(Engine.dma,)):
    """Sends a tile to one core while receiving a tile from one."""

    dst: Access = writes(memories=SBUF)
    src: Access = reads(memories=SBUF)
    send_to_rank: int | Expr = reads(Layout.OWN)
    recv_from_rank: int | Expr = reads(Layout.OWN)
    pipe_id: int | Expr = reads(Layout.OWN)
    dma_engine: DmaEngine = DmaEngine.dma

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        self.require_dtype("dst", [self.src.dtype])


class CoreBarrierOp(Instruction, mnemonic="core_barrier", engines=tuple(Engine)):
    """Waits for the other core, after which each sees what the other wrote to `data`."""

    data: Access = reads(memories=HBM)
    cores: Shape
    engine: Engine = Engine.gpsimd

    dialects = (Dialect.nki,)
