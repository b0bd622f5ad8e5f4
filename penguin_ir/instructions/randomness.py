"""The random number generators of the Vector and GpSimd engines. Each engine has its own in each partition."""

from __future__ import annotations

from penguin_ir import dtypes
from penguin_ir.access import Access
from penguin_ir.enums import Dialect, Engine, Memory
from penguin_ir.instructions.base import SBUF, Instruction, Layout, Value, reads, writes
from penguin_ir.targets import TRN2, TRN3, Target

# A state is six words. The Vector engine keeps four of them in each partition.
RANDOM_STATE_WORDS = {Engine.vector: 24, Engine.gpsimd: 6}
_ENGINES = tuple(RANDOM_STATE_WORDS)


def _check_reach(instruction: Instruction, name: str, engine: Engine) -> None:
    if engine is Engine.gpsimd and getattr(instruction, name).tensor.memory is Memory.psum:
        problem = f"the GpSimd engine cannot reach {instruction.describe(name)} in PSUM"
        raise instruction.refuse("unsupported-memory", problem, "use a tile in SBUF")


def _check_state(instruction: Instruction, name: str, engine: Engine, target: Target) -> None:
    instruction.require_target(target, TRN3 if engine is Engine.vector else TRN2, f"the {engine.name} engine's state")
    instruction.require_dtype(name, [dtypes.uint32])
    instruction.require_free_size(name, RANDOM_STATE_WORDS[engine], RANDOM_STATE_WORDS[engine])
    _check_reach(instruction, name, engine)


class RngOp(Instruction, mnemonic="rng", engines=_ENGINES):
    """Fills a tile with the low bits of random 32-bit words."""

    dst: Access = writes()
    engine: Engine = Engine.vector

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        self.require_dtype("dst", [dtypes.int8, dtypes.int16, dtypes.int32, dtypes.uint8, dtypes.uint16, dtypes.uint32])
        _check_reach(self, "dst", self.engine)
        if self.engine is Engine.gpsimd:
            self.require_target(target, TRN2, "the gpsimd engine's generator")


class Rand2Op(Instruction, mnemonic="rand2", engines=(Engine.vector,)):
    """Fills a tile with uniform values from `min` to `max`."""

    dst: Access = writes()
    min: Value = reads(Layout.VECTOR)
    max: Value = reads(Layout.VECTOR)

    dialects = (Dialect.nki,)

    @property
    def primary(self) -> Access:
        return self.dst

    def check(self, target: Target) -> None:
        self.require_target(target, TRN3)
        if isinstance(self.min, int | float) and isinstance(self.max, int | float) and not self.min < self.max:
            raise self.refuse("invalid-argument", f"min is {self.min} and max is {self.max}", "make min the smaller")


class SetRngSeedOp(Instruction, mnemonic="set_rng_seed", engines=(Engine.vector,)):
    """As `RandomSeedOp`, from the bits of one element, and with the states of the Vector engine."""

    src_seeds: Access = reads()

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        self.require_dtype("src_seeds", [dtypes.uint32, dtypes.int32, dtypes.float32, dtypes.tfloat32])
        if self.src_seeds.size != 1:
            raise self.refuse("shape-mismatch", f"{self.describe('src_seeds')} is not one seed", "slice it to (1, 1)")


class RandSetStateOp(Instruction, mnemonic="rand_set_state", engines=_ENGINES):
    """Loads the states of an engine's generators."""

    src_seeds: Access = reads(memories=SBUF)
    engine: Engine = Engine.gpsimd

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        _check_state(self, "src_seeds", self.engine, target)


class RandGetStateOp(Instruction, mnemonic="rand_get_state", engines=_ENGINES):
    """Stores the states of an engine's generators."""

    dst: Access = writes()
    engine: Engine = Engine.gpsimd

    dialects = (Dialect.nki,)

    def check(self, target: Target) -> None:
        _check_state(self, "dst", self.engine, target)
