"""Storage: a tensor, and where it is placed."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from penguin_ir.affine import Expr
from penguin_ir.dtypes import Array, DType
from penguin_ir.enums import Memory

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Lookup:
    """`values[index]`, for numbers that follow no formula."""

    values: tuple[int, ...]
    index: Expr


Integer = int | Expr | Lookup


@dataclass(frozen=True)
class Text:
    """A name with numbers in it that change from one iteration to the next."""

    parts: tuple[str | Integer, ...]


@dataclass(frozen=True)
class AddressPlacement:
    """The first partition, and the byte within it."""

    partition: Integer
    offset: Integer


@dataclass(frozen=True)
class ModuloPlacement:
    """Blocks rotate over a fixed number of physical tiles. Banks are for PSUM alone."""

    base_bank: int | Expr = 0
    base_addr: int | Expr = 0
    base_partition: int | Expr = 0
    num_bank_tiles: Shape = ()
    num_par_tiles: Shape = ()
    num_free_tiles: Shape = ()


@dataclass(frozen=True)
class ListedPlacement:
    """Each block's address, in row-major order: (partition, byte), after the bank in PSUM."""

    addresses: tuple[tuple[int, ...], ...]


Placement = AddressPlacement | ModuloPlacement | ListedPlacement


@dataclass(eq=False, repr=False, slots=True)
class Tensor:
    """A row-major array in one memory. Identity is equality.

    On chip, `shape[par_dim]` runs over partitions, and the dimensions before it count blocks.
    In the `nki` dialect a tensor with one block dimension is a list of tensors, in any memory, and
    tile axis 0 in its label and placement stands for the position in the list.
    """

    shape: Shape
    dtype: DType
    memory: Memory
    par_dim: int = 0
    label: str | Text = ""  # The `name=` that the compiler is given.
    placement: Placement | None = None
    constant: Array | None = None
    mutable: bool = False  # For parameters: annotated as one that the kernel may write.
    name: str = field(default="", compare=False)  # The user's variable.

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def tile_bytes(self) -> int:
        """What one tile takes of each of its partitions."""
        return math.prod(self.shape[self.par_dim + 1 :]) * self.dtype.itemsize

    def __repr__(self) -> str:
        return f"{self.name}: {self.dtype}{list(self.shape)} in {self.memory.name}"
