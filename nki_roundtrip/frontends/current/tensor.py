"""`NkiTensor`: the methods that take one view of a tensor from another."""

from __future__ import annotations

import builtins
import math
from collections.abc import Iterator
from typing import Any, NoReturn

from nki_roundtrip.frontends import current
from nki_roundtrip.frontends.current.indirection import IndirectView
from nki_roundtrip.frontends.current.strides import extent, restrided, with_inferred_size
from nki_roundtrip.frontends.current.subscripts import ALL, Subscriptable
from nki_roundtrip.frontends.current.view import View, as_shape
from nki_roundtrip.frontends.lookup import unknown_name
from penguin_ir import Access, Shape
from penguin_ir.access import row_major_strides
from penguin_ir.diagnostics import OutOfBoundsError
from penguin_ir.dtypes import as_dtype


class NkiTensor(Subscriptable):
    """What a kernel holds for a tensor or a part of one."""

    __slots__ = ()

    def __class_getitem__(cls, key: Any) -> type[NkiTensor]:
        return cls  # As an annotation.

    def _replaced(self, first: int, stop: int, shape: Shape, strides: Shape) -> NkiTensor:
        return self._with(
            self.shape[:first] + shape + self.shape[stop:],
            self.strides[:first] + strides + self.strides[stop:],
            self.offset,
        )

    def __setitem__(self, key: Any, value: Any) -> None:
        target = self[key]
        if not isinstance(value, NkiTensor):
            current.isa.memset(target, value)
        elif value.access() != target.access():
            on_chip = target.storage.memory.on_chip and value.storage.memory.on_chip
            (current.isa.tensor_copy if on_chip else current.isa.dma_copy)(target, value)

    def slice(self, dim: int, start: int, end: int, step: int = 1) -> NkiTensor:
        return self[(*[ALL] * self._axis(dim), builtins.slice(start, end, step))]

    def select(self, dim: int, index: Any) -> NkiTensor:
        return self[(*[ALL] * self._axis(dim), index)]

    def vector_select(self, dim: int, vector_offset: View) -> NkiTensor:
        if dim != 0 or self.storage.memory.on_chip:
            raise self.refuse(
                "invalid-view", "cannot be gathered from like this", "use vector_select on axis 0 of a tensor in HBM"
            )
        view = self._replaced(0, 1, vector_offset.shape[:1], (0,))
        view.run_time = self._run_time_index(0, vector_offset, is_vector=True)
        return view

    def permute(self, dims: Any) -> NkiTensor:
        order = [self._axis(dim) for dim in dims]
        if sorted(order) != list(range(self.ndim)):
            raise self.refuse("invalid-axis", f"cannot be permuted by {tuple(dims)}", "name each axis once")
        self._keep_axis_0("moved", order[0] != 0)
        return self._with(tuple(self.shape[a] for a in order), tuple(self.strides[a] for a in order), self.offset)

    def broadcast(self, dim: int, size: int) -> NkiTensor:
        axis = self._single(dim)
        self._keep_axis_0("broadcast", axis == 0 and size > 1)
        return self._replaced(axis, axis + 1, as_shape(size), (0,))

    def expand_dim(self, dim: int) -> NkiTensor:
        axis = self._axis(dim, extra=1)
        self._keep_axis_0("moved", axis == 0)
        return self._replaced(axis, axis, (1,), (self.shape[axis] * self.strides[axis] if axis < self.ndim else 1,))

    def squeeze_dim(self, dim: int) -> NkiTensor:
        axis = self._single(dim)
        self._keep_axis_0("removed", axis == 0)
        return self._replaced(axis, axis + 1, (), ())

    def _single(self, dim: int) -> int:
        if self.shape[self._axis(dim)] != 1:
            raise self.refuse(
                "shape-mismatch", f"has more than one element along axis {dim}", "pick an axis of one element"
            )
        return self._axis(dim)

    def reshape_dim(self, dim: int, shape: Any) -> NkiTensor:
        return self._reshaped(self._axis(dim), self._axis(dim) + 1, as_shape(shape))

    def flatten_dims(self, start_dim: int, end_dim: int) -> NkiTensor:
        return self._reshaped(self._axis(start_dim), self._axis(end_dim) + 1, (-1,))

    def reshape(self, shape: Any, *more: int) -> NkiTensor:
        return self._reshaped(0, self.ndim, as_shape((shape, *more) if more else shape))

    def _reshaped(self, first: int, stop: int, shape: Shape) -> NkiTensor:
        old = self.shape[first:stop]
        shape = with_inferred_size(shape, math.prod(old))
        if math.prod(shape) != math.prod(old) or min(shape, default=1) < 1:
            raise self.refuse("shape-mismatch", f"cannot have {old} reshaped to {shape}", "keep the number of elements")
        keeps_first = first == 0 and shape[:1] == old[:1]
        self._keep_axis_0("reshaped", first == 0 and not keeps_first)
        if keeps_first:
            first, old, shape = 1, old[1:], shape[1:]
        strides = restrided(old, self.strides[first:stop], shape)
        if strides is None:
            raise self.refuse(
                "invalid-view",
                f"is not laid out so that {old} can be read as {shape}",
                "copy it into a new tensor first",
            )
        return self._replaced(first, stop, shape, strides)

    def rearrange(self, src_pattern: Any, dst_pattern: Any, fixed_sizes: dict[str, int] | None = None) -> NkiTensor:
        groups, wanted = (
            [(g,) if isinstance(g, str) else tuple(g) for g in pattern] for pattern in (src_pattern, dst_pattern)
        )
        names = [name for group in groups for name in group]
        if len(groups) != self.ndim or sorted(names) != sorted(name for group in wanted for name in group):
            raise self.refuse(
                "invalid-axis", f"cannot go from {src_pattern} to {dst_pattern}", "name each axis once in both"
            )
        view = self
        for axis in reversed(range(self.ndim)):
            view = view.reshape_dim(axis, [(fixed_sizes or {}).get(name, -1) for name in groups[axis]])
        view = view.permute([names.index(name) for group in wanted for name in group])
        for axis, group in enumerate(wanted):
            view = view.flatten_dims(axis, axis + len(group) - 1)
        return view

    def view(self, dtype: Any) -> NkiTensor:
        old, element = self.element.itemsize, as_dtype(dtype)
        new = element.itemsize
        shape, strides, offset = self.shape, self.strides, self.offset
        if new != old:
            outer = [stride for stride, size in zip(strides[:-1], shape, strict=False) if size > 1]
            is_aligned = not any(count * old % new for count in (shape[-1], offset, *outer))
            if not is_aligned or (strides[-1] != 1 and shape[-1] > 1) or self.run_time:
                raise self.refuse(
                    "invalid-view",
                    f"cannot be viewed as {element}",
                    f"make its last axis contiguous, and a whole number of {element} elements",
                )
            shape, offset = (*shape[:-1], shape[-1] * old // new), offset * old // new
            strides = (*(stride * old // new for stride in strides[:-1]), 1)
        return type(self)(self.storage, element, shape, strides, offset, self.run_time)

    reinterpret_cast = view

    def ap(
        self,
        pattern: Any,
        offset: int | None = None,
        scalar_offset: Any = None,
        vector_offset: Any = None,
        indirect_dim: int = 0,
        dtype: Any = None,
    ) -> NkiTensor:
        element = self.element if dtype is None else as_dtype(dtype)
        strides, shape = (as_shape([pair[field] for pair in pattern]) for field in (0, 1))
        start = self.offset * self.element.itemsize // element.itemsize + self._integer(offset or 0)
        if strides and self._is_own_width(strides[0] * element.itemsize):
            strides = (self.strides[0] * self.element.itemsize // element.itemsize, *strides[1:])
        run_time = self.run_time
        if scalar_offset is not None and vector_offset is not None:
            raise self.refuse("invalid-view", "is given both scalar_offset and vector_offset", "add them into one")
        if scalar_offset is not None and not isinstance(scalar_offset, View):
            start += self._integer(scalar_offset) * self.strides[self._axis(indirect_dim)]
        elif scalar_offset is not None or vector_offset is not None:
            is_vector = vector_offset is not None
            counts: Any = vector_offset if is_vector else scalar_offset
            found = self._run_time_index(self._axis(indirect_dim), counts, None, is_vector)
            run_time = found._replace(stride=max(1, found.stride * self.element.itemsize // element.itemsize))
            if is_vector:
                if shape[0] > vector_offset.size:
                    raise vector_offset.refuse(
                        "shape-mismatch", f"has too few indices for {shape[0]} rows", "give one for each row"
                    )
                strides = (0, *strides[1:])
        if min(shape, default=0) < 1:
            raise self.refuse("invalid-shape", f"is given the pattern {pattern}", "make every count at least 1")
        view = NkiTensor(self.storage, element, shape, strides, start, run_time)
        low, high = extent(shape, strides)
        if run_time is None and (start + low < 0 or start + high >= view.capacity):
            view = _StrayPattern(self.storage, element, shape, strides, start)
        return view._with(shape, strides, start)

    def _is_own_width(self, nbytes: int) -> bool:
        """Whether that is all of a partition in this view, but not in its tensor.

        No engine steps by part of a partition. Where AWS's kernels put one pattern on another, it means a whole one.
        """
        is_partial = self.storage.memory.on_chip and nbytes < self.storage.tile_bytes
        return is_partial and nbytes == math.prod(self.shape[1:]) * self.element.itemsize and self.is_contiguous()

    def indirect(self, index: View, num_elem: int | None = None) -> IndirectView:
        return IndirectView(self.reshape((self.shape[0], -1)), index, num_elem)

    @property
    def data(self) -> NkiTensor:
        return self  # So that code written for a tile of a grid also takes a plain tensor.

    base_tensor = data  # nki-library asks this of plain tensors as well as of its own views.

    def get_pattern(self) -> list[list[int]]:
        return [[stride, size] for stride, size in zip(self.strides, self.shape, strict=True)]

    def is_contiguous(self) -> bool:
        axes = list(zip(self.shape, self.strides, row_major_strides(self.shape), strict=True))
        return all(size == 1 or stride == dense for size, stride, dense in axes[self.storage.memory.on_chip :])

    def is_indirect(self) -> bool:
        return self.run_time is not None

    def __bool__(self) -> bool:
        return True  # Kernels write `if bias:` to ask whether there is one.

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[NkiTensor]:
        return (self[position] for position in range(len(self)))

    def __getattr__(self, name: str) -> NoReturn:
        unknown_name("a tensor", name, dir(NkiTensor))


class _StrayPattern(NkiTensor):
    """Leaves its tensor. That is an error only on use, as kernels make patterns for tiles that they then skip."""

    __slots__ = ()

    def access(self) -> Access:
        access = super().access()
        low, high = (self.offset + reach for reach in extent(self.shape, self.strides))
        if self.run_time is None and (low < 0 or high >= self.capacity):
            raise OutOfBoundsError(
                "tensor-access-out-of-bound",
                f"the pattern {self.get_pattern()} at offset {self.offset} reaches elements {low} to {high} "
                f"of `{self.storage.name}`, which has {self.capacity} in the shape {self.storage.shape}",
                "correct the strides, counts or offset",
            )
        return access
