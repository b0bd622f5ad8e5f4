"""Views that are taken with integers, slices and run-time indices."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple, Self

from nki_roundtrip.frontends.current.view import RunTimeOffset, View
from nki_roundtrip.tracing.salvage import tolerate
from penguin_ir import Memory
from penguin_ir.diagnostics import KernelTypeError, OutOfBoundsError

ALL = slice(None)


class DynamicSlice(NamedTuple):
    """What `nl.ds` gives for a start that is known only at run time."""

    start: View
    size: int


class Subscriptable(View):
    """On chip, axis 0 runs over partitions, and a view keeps it there."""

    __slots__ = ()

    def __getitem__(self, key: Any) -> Self:
        items = key if type(key) is tuple else (key,)
        shape, strides, offset = [], [], self.offset
        sizes, steps = self.shape, self.strides
        run_time = None
        axis = 0
        for at, item in enumerate(items):
            if item is Ellipsis:
                given = sum(other is not None for other in items) - 1
                return self[(*items[:at], *[ALL] * (self.ndim - given), *items[at + 1 :])]
            if item is None:
                shape.append(1)
                strides.append(1)
                continue
            if axis == len(sizes):
                raise self.refuse("too-many-indices", f"is given {len(items)} indices", f"give it at most {axis}")
            size, stride = sizes[axis], steps[axis]
            if type(item) is slice:
                start, stop, step = item.start, item.stop, item.step
                if step is None and type(start) is type(stop) is int and 0 <= start <= stop <= size:
                    count, step = stop - start, 1
                else:
                    start, count, step = (0, size, 1) if start is stop is step is None else self._run(axis, item)
                shape.append(count)
                strides.append(stride * step)
                offset += start * stride
            elif isinstance(item, View | DynamicSlice):
                run_time = self._run_time_index(axis, item.start if isinstance(item, DynamicSlice) else item, run_time)
                shape += [item.size] * isinstance(item, DynamicSlice)
                strides += [stride] * isinstance(item, DynamicSlice)
            else:
                offset += self._position(axis, item) * stride
                if axis == 0 and self.storage.memory.on_chip:
                    shape.append(1)
                    strides.append(stride)
            axis += 1
        if self.run_time and self.run_time.is_vector and items and items[0] != ALL:
            self._keep_axis_0("sliced")
        view = self._with(tuple(shape) + sizes[axis:], tuple(strides) + steps[axis:], offset)
        if run_time:
            view.run_time = run_time
        return view

    def _integer(self, value: Any) -> int:
        try:
            return operator.index(value)
        except TypeError:
            problem = f"`{self.storage.name}` is indexed by {value!r}"
            raise KernelTypeError(
                "invalid-index", problem, "use integers, slices or nl.ds; `//` keeps a division whole"
            ) from None

    def _position(self, axis: int, index: Any) -> int:
        position, size = self._integer(index), self.shape[axis]
        if not -size <= position < size:
            tolerate(self._out_of_bounds(axis, f"index {position}"))
            return position
        return position % size

    def _run(self, axis: int, item: slice) -> tuple[int, int, int]:
        """The start, length and step of a slice. Unlike Python's, it may not reach past the end."""
        size = self.shape[axis]
        start, stop, step = (
            None if bound is None else self._integer(bound) for bound in (item.start, item.stop, item.step)
        )
        # A stride may put the stop past the end, as long as no element lies there.
        if abs(start or 0) > size or (
            stop is not None and stop > size and max(range(start or 0, stop, abs(step or 1))[-1:], default=0) >= size
        ):
            tolerate(self._out_of_bounds(axis, f"the slice {start or 0}:{size if stop is None else stop}"))
            size = max(size, stop or 0)
        run = range(*slice(start, stop, step or 1).indices(size))
        if step == 0:
            raise self.refuse("invalid-index", f"is sliced with a step of 0 on axis {axis}", "use a step of 1 or more")
        return run.start, len(run), run.step

    def _out_of_bounds(self, axis: int, what: str) -> OutOfBoundsError:
        return OutOfBoundsError(
            "tensor-access-out-of-bound",
            f"{what} is out of bounds for axis {axis} of `{self.storage.name}`, whose shape is {self.shape}",
            f"keep within {self.shape[axis]}; `min` gives a last tile its shorter size",
        )

    def _run_time_index(
        self, axis: int, index: View, earlier: RunTimeOffset | None = None, is_vector: bool = False
    ) -> RunTimeOffset:
        if self.run_time or earlier:
            raise self.refuse(
                "unsupported-feature", "already has a run-time index", "add the indices into one tile first"
            )
        if not is_vector and index.size != 1:
            raise index.refuse(
                "shape-mismatch", "is used as one run-time index", "pass one element, or use vector_offset"
            )
        if index.run_time or not (index.storage.memory.on_chip or index.storage.memory is Memory.register):
            raise index.refuse(
                "unsupported-memory",
                "holds run-time indices, and is not a plain tile in SBUF",
                "copy it into one first",
            )
        return RunTimeOffset(index, self.strides[axis], is_vector)

    def _keep_axis_0(self, verb: str, is_touched: bool = True) -> None:
        is_vector = self.run_time is not None and self.run_time.is_vector
        if is_touched and (self.storage.memory.on_chip or is_vector):
            what = "run-time rows" if is_vector else "partitions"
            raise self.refuse(
                "invalid-view", f"cannot have axis 0 {verb}: it runs over {what}", "leave axis 0 as it is"
            )

    def _axis(self, dim: int, extra: int = 0) -> int:
        if not -self.ndim - extra <= dim < self.ndim + extra:
            raise self.refuse("invalid-axis", f"has no axis {dim}", f"use an axis below {self.ndim + extra}")
        return dim % (self.ndim + extra)
