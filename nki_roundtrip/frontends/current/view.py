"""A strided window on a tensor, and the access that it stands for."""

from __future__ import annotations

import math
import operator
from enum import StrEnum
from typing import Any, NamedTuple, Self

from nki_roundtrip.frontends.current.dtype import FOR_KERNELS, dtype
from nki_roundtrip.frontends.current.strides import terms_of
from nki_roundtrip.tracing.cores import current_core
from penguin_ir import Access, DType, KernelError, Memory, Shape, Tensor
from penguin_ir.access import row_major_strides
from penguin_ir.affine import Expr, tile_index
from penguin_ir.diagnostics import KernelTypeError


class MemoryRegion(StrEnum):
    sbuf = "sbuf"
    psum = "psum"
    private_hbm = "private_hbm"
    shared_hbm = "shared_hbm"


_REGIONS = {Memory[region.name]: region for region in MemoryRegion}


class _ArgumentRegion:
    """Where an argument lies. AWS's own kernels expect both `nl.hbm` and `nl.shared_hbm` to equal it."""

    name = value = "shared_hbm"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ArgumentRegion) or other in (MemoryRegion.private_hbm, MemoryRegion.shared_hbm)

    def __hash__(self) -> int:
        return hash(MemoryRegion.shared_hbm)

    def __repr__(self) -> str:
        return self.name


def as_shape(shape: Any) -> Shape:
    try:
        return tuple(map(operator.index, shape)) if isinstance(shape, (tuple, list)) else (operator.index(shape),)
    except TypeError:
        raise KernelTypeError(
            "invalid-shape", f"{shape!r} is not a shape", "use integers; `//` keeps a division whole"
        ) from None


class RunTimeOffset(NamedTuple):
    """Steps of `stride` elements: one count for the whole view, or one for each position along axis 0."""

    counts: View
    stride: int
    is_vector: bool


class View:
    """Immutable. The element at a position lies `offset + position · strides` elements into the tensor."""

    __slots__ = ("_access", "element", "offset", "run_time", "shape", "storage", "strides")

    def __init__(
        self,
        storage: Tensor,
        element: DType,
        shape: Shape,
        strides: Shape,
        offset: int = 0,
        run_time: RunTimeOffset | None = None,
    ) -> None:
        self.storage = storage
        self.element = element
        self.shape = shape
        self.strides = strides
        self.offset = offset
        self.run_time = run_time
        self._access: Access | None = None

    @classmethod
    def of(cls, tensor: Tensor) -> Self:
        return cls(tensor, tensor.dtype, tensor.shape, row_major_strides(tensor.shape))

    def _with(self, shape: Shape, strides: Shape, offset: int) -> Self:
        if len(shape) < 2 and (not shape or self.storage.memory.on_chip):
            shape, strides = (*shape, 1), (*strides, 1)
        return type(self)(self.storage, self.element, shape, strides, offset, self.run_time)

    @property
    def dtype(self) -> dtype:
        return FOR_KERNELS[self.element]

    @property
    def buffer(self) -> MemoryRegion | _ArgumentRegion:
        is_argument = self.storage in current_core().function.parameters
        return _ArgumentRegion() if is_argument else _REGIONS[self.storage.memory]

    @property
    def name(self) -> str:
        return str(self.storage.label)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def capacity(self) -> int:
        """How many elements of this type the tensor holds."""
        return self.storage.nbytes // self.element.itemsize

    def access(self) -> Access:
        if self._access is None:
            self._access = self._as_access()
        return self._access

    def _as_access(self) -> Access:
        if 0 in self.shape:  # Kernels take empty views for a core with no work, and then leave them alone.
            raise self.refuse("empty-slice", "has no elements", "skip the instruction where the slice is empty")
        index = (Expr(self.offset, terms_of(self.shape, self.strides)),)
        if self.run_time is None:
            return Access(self.storage, self.element, (self.capacity,), index, self.shape)
        indirect = ((0, self._counts(self.run_time)),)
        return Access(self.storage, self.element, (self.capacity,), index, self.shape, indirect, self.run_time.stride)

    def _counts(self, run_time: RunTimeOffset) -> Access:
        """The run-time offsets, repeated over this view. A table of them is read column by column."""
        counts = run_time.counts
        index = Expr(counts.offset)
        if run_time.is_vector:
            row, rows = tile_index(0, self.shape[0]), counts.shape[0]
            column_stride = next(
                (s for s, size in zip(counts.strides[1:], counts.shape[1:], strict=True) if size > 1), 0
            )
            index += row % rows * counts.strides[0] + row // rows * column_stride
        return Access(counts.storage, counts.element, (counts.capacity,), (index,), self.shape)

    def refuse(self, code: str, problem: str, fix: str) -> KernelError:
        return KernelError(code, f"`{self.storage.name}` of shape {self.shape} {problem}", fix)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<tensor `{self.storage.name}` {self.element}{list(self.shape)} in {self.storage.memory.name}>"
