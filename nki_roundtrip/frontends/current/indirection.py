"""`tensor.indirect(index)`: columns of a tile that are chosen at run time."""

from __future__ import annotations

import copy
from typing import Any

from nki_roundtrip.frontends.current.operands import optional_integer, tile
from nki_roundtrip.frontends.current.view import View
from nki_roundtrip.tracing.cores import current_core
from penguin_ir import Access, Memory
from penguin_ir.access import identity_index
from penguin_ir.targets import TRN3

_GROUP, _TENSOR_ENGINE_GROUP = 16, 32


class IndirectView(View):
    """Each group of partitions has its own list of columns, which runs down its rows of `index` and then across."""

    __slots__ = ("column_stride", "group", "index")

    def __init__(self, data: View, index: View, num_elem: int | None) -> None:
        offsets, rows = tile(index, "index"), tile(data, "the tensor").partitions
        if current_core().function.target.generation < TRN3.generation:
            raise data.refuse("unsupported-target", "is given `.indirect()`, which needs trn3", "trace for trn3")
        if not data.storage.memory.on_chip or index.storage.memory is not Memory.sbuf or data.run_time:
            fix = "call it on a plain tile on chip, with an index in SBUF"
            raise data.refuse("unsupported-memory", f"cannot take `.indirect({index.storage.name})`", fix)
        if index.ndim != 2 or offsets.partitions != rows or offsets.indirect:
            raise index.refuse("shape-mismatch", f"cannot index {rows} partitions", f"pass a plain ({rows}, K) tile")
        count = optional_integer(num_elem, "num_elem")
        shape = rows, index.size if count is None else count
        super().__init__(data.storage, data.element, shape, (data.strides[0], 0), data.offset)
        self.index, self.column_stride, self.group = index, data.strides[1], _GROUP

    def is_indirect(self) -> bool:
        return True

    def access(self) -> Access:
        (rows, count), group = self.shape, self.group
        if rows % group or not 0 < count <= group * self.index.shape[1]:
            raise self.index.refuse(
                "shape-mismatch",
                f"does not hold {count} offsets for each group of {group} partitions",
                f"use whole groups, and a num_elem of 1 to {group * self.index.shape[1]}",
            )
        row, column = identity_index(self.shape)
        offsets = self.index.access().view([row // group * group + column % group, column // group], self.shape)
        return super().access()._replace(indirect=((0, offsets),), indirect_stride=self.column_stride)


def for_tensor_engine(value: Any, parameter: str) -> Access:
    """An operand of the Tensor engine, whose groups are larger."""
    if isinstance(value, IndirectView):
        value = copy.copy(value)
        value.group = _TENSOR_ENGINE_GROUP
    return tile(value, parameter)
