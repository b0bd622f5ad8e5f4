"""Instructions on registers, and between the two cores of a logical one."""

from __future__ import annotations

from penguin_ir import dtypes
from penguin_ir.access import Access
from penguin_ir.affine import Expr
from penguin_ir.enums import COMPARISON_OPS, ALUOpcode, Dialect, DmaEngine, Engine, Memory
from penguin_ir.instructions.base import ANYWHERE, HBM, REGISTER, SBUF, Instruction, Layout, reads, writes
from penguin_ir.targets import Target
from penguin_ir.tensor import Shape


class RegisterMoveOp(Instruction, mnemonic="register_move", engines=(Engine.sync,)):
    """Sets a register to a number or to another register."""

    dst: Access = writes(memories=REGISTER)
    src: Access | int | Expr = reads(memories=REGISTER)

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


class ScalarLoadOp(Instruction, mnemonic="scalar_load", engines=(Engine.sync,)):
    """Reads one element into a scalar: a register that is written only once, and has arithmetic."""

    dst: Access = writes(memories=REGISTER)
    src: Access = reads(memories=HBM | SBUF, indirect=True)

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        self.require_dtype("src", [dtypes.int32])


class ScalarStoreOp(Instruction, mnemonic="scalar_store", engines=(Engine.sync,)):
    """Writes a scalar to one element."""

    dst: Access = writes(memories=HBM | SBUF, indirect=True)
    value: Access = reads(memories=REGISTER)

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        self.require_dtype("dst", [dtypes.int32])


class ScalarArithOp(Instruction, mnemonic="scalar_alu", engines=(Engine.sync,)):
    """`data1 op data2` on scalars. It wraps at 32 bits, and division rounds towards zero."""

    dst: Access = writes(memories=REGISTER)
    data1: Access | int | Expr = reads(memories=REGISTER)
    data2: Access | int | Expr = reads(memories=REGISTER)
    op: ALUOpcode

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        names = ("add", "subtract", "multiply", "divide", "fmod", "maximum", "minimum")
        self.require_op("op", COMPARISON_OPS | {ALUOpcode[name] for name in names})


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


class SendRecvComputeOp(Instruction, mnemonic="sendrecv_compute", engines=(Engine.dma,)):
    """As `sendrecv`, but `dst` gets `src reduce_op received`."""

    dst: Access = writes(memories=SBUF | {Memory.private_hbm})
    src: Access = reads(memories=SBUF | {Memory.private_hbm})
    send_to_rank: int | Expr = reads(Layout.OWN)
    recv_from_rank: int | Expr = reads(Layout.OWN)
    reduce_op: ALUOpcode

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        self.require_op("reduce_op", [ALUOpcode.add, ALUOpcode.maximum, ALUOpcode.minimum])
        self.require_dtype("dst", [self.src.dtype])
        if self.dst.tensor.memory is not self.src.tensor.memory:
            problem = f"{self.describe('src')} and {self.describe('dst')} are in different memories"
            raise self.refuse("unsupported-memory", problem, "keep both in SBUF, or both in private HBM")


class CoreBarrierOp(Instruction, mnemonic="core_barrier", engines=tuple(Engine)):
    """Waits for the other core, after which each sees what the other wrote to `data`."""

    data: Access = reads(memories=ANYWHERE)  # AWS documents shared HBM, and its kernels pass SBUF too.
    cores: Shape
    engine: Engine = Engine.gpsimd

    dialects = (Dialect.nki,)
