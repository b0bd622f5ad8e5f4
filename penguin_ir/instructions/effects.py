"""Instructions that reach beyond their operands: random numbers, printing, barriers and custom code."""

from __future__ import annotations

from penguin_ir.access import Access
from penguin_ir.enums import Dialect, Engine
from penguin_ir.instructions.base import ANYWHERE, Instruction, Layout, Scalar, Value, reads, writes
from penguin_ir.tensor import Shape


class RandomSeedOp(Instruction, mnemonic="random_seed", engines=(Engine.vector,)):
    """Restarts the program's random stream from a number, or from a tile's first element."""

    seed: Value = reads(Layout.OWN, ANYWHERE)

    dialects = (Dialect.beta1,)

    @property
    def domain(self) -> Shape:
        return 1, 1


class RandomFillOp(Instruction, mnemonic="rand", engines=(Engine.vector,)):
    """Fills a tile with uniform values in [0, 1)."""

    dst: Access = writes()

    dialects = (Dialect.beta1,)


class DropoutMaskInst(Instruction, mnemonic="dropout", engines=(Engine.vector,)):
    """Zeroes each element with probability `prob`, and does not rescale the rest."""

    dst: Access = writes()
    data: Access = reads()
    prob: Value = reads(Layout.VECTOR)


class DevicePrintOp(Instruction, mnemonic="device_print", engines=(Engine.gpsimd,)):
    """Prints a tile when the kernel is simulated."""

    prefix: str
    x: Access = reads(memories=ANYWHERE)


class SyncProgramOp(Instruction, mnemonic="sync_program", engines=(Engine.sync,)):
    """Waits for every program that has the same ids along `inactive_program_axes`."""

    inactive_program_axes: Shape = ()

    dialects = (Dialect.beta1,)

    @property
    def domain(self) -> Shape:
        return 1, 1


class CustomOp(Instruction, mnemonic="builtin_custom_op", engines=(Engine.gpsimd,)):
    """Calls a prebuilt microcode function. Only a callback from the user can simulate it."""

    function_name: str
    lib_file_name: str
    ulib_to_ucode_version: str
    ulib_to_isa_version: str
    srcs: tuple[Access, ...] = reads(Layout.OWN, ANYWHERE, indirect=True)
    dsts: tuple[Access, ...] = writes(Layout.OWN, ANYWHERE, default=(), indirect=True)

    dialects = (Dialect.beta1,)
    writes_partly = True

    @property
    def domain(self) -> Shape:
        return 1, 1


class ExtendedInst(Instruction, mnemonic="extended_inst", engines=tuple(Engine)[1:]):
    """A raw opcode. Only a callback from the user can simulate it."""

    opcode: int
    engine: Engine = Engine.unknown
    latency_ns: int | float = 0
    mem_reads: tuple[Access, ...] = reads(Layout.OWN, ANYWHERE, default=(), indirect=True)
    mem_writes: tuple[Access, ...] = writes(Layout.OWN, ANYWHERE, default=(), indirect=True)
    scalars: tuple[Scalar, ...] = reads(Layout.OWN, default=())

    dialects = (Dialect.beta1,)
    writes_partly = True

    @property
    def domain(self) -> Shape:
        return 1, 1
