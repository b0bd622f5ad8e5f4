"""How an instruction is declared. Everything that handles instructions in general reads this."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import MISSING, dataclass, field
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple, dataclass_transform

from penguin_ir.access import Access
from penguin_ir.affine import ALWAYS, Expr, Predicate, Var, tile_index
from penguin_ir.diagnostics import KernelError
from penguin_ir.dtypes import DType
from penguin_ir.enums import ALUOpcode, Dialect, Engine, Memory, OobMode, ReduceCmd
from penguin_ir.function import Hints, Number, Statement
from penguin_ir.targets import Target
from penguin_ir.tensor import Shape

Scalar = Number | Expr
Value = Access | Scalar
# For each axis of an operand, the axis of the instruction's domain that it follows, if any.
AxisMap = tuple[int | None, ...]

SBUF = frozenset({Memory.sbuf})
PSUM = frozenset({Memory.psum})
HBM = frozenset({Memory.private_hbm, Memory.shared_hbm})
ON_CHIP = SBUF | PSUM
ANYWHERE = ON_CHIP | HBM
REGISTER = frozenset({Memory.register})


class Layout(Enum):
    """How an operand's shape follows from the instruction's domain."""

    TILE = auto()  # As many partitions, and as many elements in each.
    VECTOR = auto()  # One element in each partition, or a number.
    ROWS = auto()  # As many partitions, of any length.
    OWN = auto()  # By a rule of the instruction's own.


class Operand(NamedTuple):
    name: str
    is_written: bool
    layout: Layout
    memories: frozenset[Memory]
    may_be_indirect: bool


def reads(
    layout: Layout = Layout.TILE,
    memories: frozenset[Memory] = ON_CHIP,
    *,
    default: Any = MISSING,
    indirect: bool = False,
) -> Any:
    return field(default=default, metadata={"operand": (False, layout, memories, indirect)})


def writes(
    layout: Layout = Layout.TILE,
    memories: frozenset[Memory] = ON_CHIP,
    *,
    default: Any = None,
    indirect: bool = False,
) -> Any:
    return field(default=default, metadata={"operand": (True, layout, memories, indirect)})


def _constructor(kind: type[Instruction]) -> Callable[..., None]:
    """As `dataclass` would make it, but without compiling one for each class at every start-up."""
    first = object.__new__(kind)
    for declared in dataclasses.fields(kind):
        setattr(first, declared.name, declared.default)
    defaults = vars(first)  # Copies of an instance's dictionary share its keys, and take half the memory.
    required = {name for name, default in defaults.items() if default is MISSING}

    def construct(self: Instruction, **given: Any) -> None:
        self.__dict__ = fields = defaults | given
        if len(fields) > len(defaults) or not required <= given.keys():
            raise TypeError(f"{type(self).__name__} takes {list(defaults)}, and was given {list(given)}")

    return construct


INSTRUCTIONS: list[type[Instruction]] = []


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field, reads))
@dataclass(eq=False, repr=False, kw_only=True)
class Instruction(Statement):
    """One operation on tiles. It reads all of its inputs before it writes anything.

    A subclass is a dataclass. Fields made by `reads` and `writes` are its operands, and the rest
    are attributes; all are named as NKI's keywords are. `mask` selects points of the `domain`:
    an element of an operand is touched only if some selected point maps to it.
    """

    mask: Predicate = ALWAYS
    hints: Hints = ()

    mnemonic: ClassVar[str]
    engines: ClassVar[tuple[Engine, ...]]
    operands: ClassVar[tuple[Operand, ...]]
    inputs: ClassVar[tuple[Operand, ...]]
    outputs: ClassVar[tuple[Operand, ...]]
    defaults: ClassVar[dict[str, Any]]  # Every field of the subclass in order; MISSING if it is required.
    affine_fields: ClassVar[frozenset[str]]  # Those whose integers may depend on loop variables.

    def __init_subclass__(cls, mnemonic: str, engines: tuple[Engine, ...]) -> None:
        dataclass(init=False, eq=False, repr=False, kw_only=True, match_args=False)(cls)
        cls.__init__ = _constructor(cls)  # type: ignore[method-assign]
        own = [f for f in dataclasses.fields(cls) if f.name not in ("source", "mask", "hints")]
        cls.mnemonic = mnemonic
        cls.engines = engines
        cls.defaults = {f.name: f.default for f in own}
        cls.operands = tuple(Operand(f.name, *f.metadata["operand"]) for f in own if f.metadata)
        cls.affine_fields = frozenset(f.name for f in own if re.search(r"\b(Expr|Scalar|Value)\b", str(f.type)))
        cls.inputs = tuple(operand for operand in cls.operands if not operand.is_written)
        cls.outputs = tuple(operand for operand in cls.operands if operand.is_written)
        INSTRUCTIONS.append(cls)

    @property
    def primary(self) -> Access:
        """The first input that is a tile, or else the destination."""
        first = getattr(self, (self.inputs or self.outputs)[0].name)
        return first if type(first) is Access else next(access for _, access in self.tiles(self.inputs + self.outputs))

    @property
    def domain(self) -> Shape:
        return self.primary.shape

    def layout(self, operand: Operand) -> Layout:
        return operand.layout

    def axis_map(self, operand: Operand, access: Access) -> AxisMap:
        layout, rank = self.layout(operand), len(access.shape)
        if layout is Layout.TILE:
            return tuple(range(rank))
        return (None if layout is Layout.OWN else 0,) + (None,) * (rank - 1)

    def result_shape(self) -> Shape:
        """The shape of `dst`, up to how its free elements are split into axes."""
        return self.domain

    def result_dtype(self) -> DType:
        """The type that Beta 1 gives `dst` when the call names none."""
        return self.primary.dtype

    def result_memory(self) -> Memory:
        """Where Beta 1 puts `dst` when the call is not assigned to a tile."""
        return Memory.sbuf

    @property
    def combiner(self) -> ALUOpcode | None:
        """The operator that merges the result into what `dst` holds; None if it overwrites."""
        return None

    @property
    def skips(self) -> bool:
        """Whether it leaves out the elements whose run-time index is out of bounds."""
        return getattr(self, "oob_mode", None) is OobMode.skip

    @property
    def accumulator_command(self) -> ReduceCmd:
        """What it does to its engine's accumulators."""
        return getattr(self, "reduce_cmd", ReduceCmd.idle)

    @property
    def reads_accumulators(self) -> bool:
        """Whether it adds to what an earlier instruction left in them, or reads that out."""
        command = self.accumulator_command
        return command is ReduceCmd.reduce or (command is ReduceCmd.idle and bool(getattr(self, "reduce_res", None)))

    @property
    def uses_accumulators(self) -> bool:
        return self.accumulator_command is not ReduceCmd.idle or self.reads_accumulators

    # With a combiner: whether an element that was never written is overwritten instead.
    starts_afresh: ClassVar[bool] = False
    # DMA streams elements in order, so its operands need only have equally many.
    keeps_partitions: ClassVar[bool] = True
    # Whether it can leave a part of a destination as it was, even with no mask.
    writes_partly: ClassVar[bool] = False
    # The generations of NKI that have the instruction.
    dialects: ClassVar[tuple[Dialect, ...]] = tuple(Dialect)

    def check(self, target: Target) -> None:
        """Raises if a rule beyond the operands' layouts and memories is broken."""

    def tiles(self, operands: tuple[Operand, ...]) -> Iterator[tuple[Operand, Access]]:
        for operand in operands:
            value = getattr(self, operand.name)
            if type(value) is Access:
                yield operand, value
            elif type(value) is tuple:
                yield from ((operand, item) for item in value if isinstance(item, Access))

    def accesses(self) -> Iterator[Access]:
        for _, access in self.tiles(self.operands):
            yield from access.with_indices()

    def written(self) -> list[Access]:
        return [access for _, access in self.tiles(self.outputs)]

    def read(self) -> list[Access]:
        found = [access for _, tile in self.tiles(self.inputs) for access in tile.with_indices()]
        for access in self.written():
            found += list(access.with_indices())[0 if self.combiner else 1 :]
        return found

    def scalar_variables(self) -> Iterator[Var]:
        """The variables in the mask and in every field that is not a tile."""
        for value in (self.mask, *(getattr(self, name) for name in self.defaults)):
            for item in value if type(value) is tuple else (value,):
                if isinstance(item, Expr | Predicate):
                    yield from item.variables()

    def mask_of(self, operand: Operand, access: Access) -> Predicate:
        """The mask, over the axes of one operand."""
        axes = enumerate(self.axis_map(operand, access))
        return self.mask.project({at: tile_index(own, access.shape[own]) for own, at in axes if at is not None})

    def __repr__(self) -> str:
        values = ((name, getattr(self, name)) for name in self.defaults)
        shown = [f"{name}={value!r}" for name, value in values if value is not self.defaults[name]]
        return f"{type(self).__name__}({', '.join(shown + [f'mask={self.mask}'] * (self.mask != ALWAYS))})"

    def describe(self, name: str) -> str:
        """An operand as messages name it."""
        access = getattr(self, name)
        return f"{name} `{access.tensor.name}` of shape {access.shape}"

    def refuse(self, code: str, problem: str, fix: str) -> KernelError:
        return KernelError(code, f"{self.mnemonic}: {problem}", fix, self.source)

    def require_target(self, target: Target, oldest: Target, what: str = "it") -> None:
        if target.generation < oldest.generation:
            problem = f"{what} needs {oldest.name} or later, and the target is {target.name}"
            raise self.refuse(
                "unsupported-target", problem, f"pass --target {oldest.name}, or set NEURON_PLATFORM_TARGET_OVERRIDE"
            )

    def require_op(self, name: str, allowed: Collection[Enum]) -> None:
        value = getattr(self, name)
        if value is not None and value not in allowed:
            choices = ", ".join(sorted(member.name for member in allowed))
            raise self.refuse("unsupported-operator", f"{name} cannot be {value.name}", f"use one of {choices}")

    def require_dtype(self, name: str, allowed: Collection[DType], code: str = "operand-dtype") -> None:
        value = getattr(self, name)
        if isinstance(value, Access) and value.dtype not in allowed:
            choices = " or ".join(dtype.name for dtype in allowed)
            raise self.refuse(code, f"{name} `{value.tensor.name}` is {value.dtype}", f"make it {choices}")

    def require_free_size(self, name: str, least: int, most: int) -> None:
        size = math.prod(getattr(self, name).shape[1:])
        if not least <= size <= most:
            wanted = str(most) if least == most else f"at most {most}" if least <= 1 else f"{least} to {most}"
            raise self.refuse(
                "size-of-dimension-exceed-arch-limit" if size > most > least else "shape-mismatch",
                f"{self.describe(name)} has {size} elements in each partition, and must have {wanted}",
                "split the work into smaller tiles" if size > most > least else "pass a tile of that size",
            )

    def require_direct(self, name: str) -> None:
        access = getattr(self, name)
        if access.indirect:
            raise self.refuse(
                "indirect-indices-are-not-supported-with-nki-api",
                f"{name} `{access.tensor.name}` is indexed by the tile `{access.indirect[0][1].tensor.name}`",
                "gather it first with nl.load, nisa.dma_copy or nisa.tensor_copy_dynamic_src",
            )

    def require_rank(self, name: str, most: int) -> None:
        if len(getattr(self, name).shape) > most:
            raise self.refuse(
                "exceed-max-supported-dimension",
                f"{self.describe(name)} has more than {most} dimensions",
                "reshape it, or loop over the extra dimensions",
            )
