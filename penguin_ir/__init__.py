"""Penguin IR: what an NKI kernel does, in one form for both generations of the language."""

from penguin_ir.access import Access
from penguin_ir.analysis.compare import Difference, first_difference
from penguin_ir.analysis.verify import verify
from penguin_ir.diagnostics import InternalError, KernelError, Source
from penguin_ir.dtypes import DType
from penguin_ir.enums import AxisType, Dialect, Memory
from penguin_ir.function import (
    Alloc,
    Axis,
    Block,
    DeviceFor,
    DeviceLoop,
    DeviceWhile,
    DoWhile,
    Function,
    GridAxis,
    If,
    Loop,
    Region,
    Statement,
    walk,
)
from penguin_ir.instructions import Instruction
from penguin_ir.targets import Target
from penguin_ir.tensor import Shape, Tensor

__all__ = [
    "Access",
    "Alloc",
    "Axis",
    "AxisType",
    "Block",
    "DType",
    "DeviceFor",
    "DeviceLoop",
    "DeviceWhile",
    "Dialect",
    "Difference",
    "DoWhile",
    "Function",
    "GridAxis",
    "If",
    "Instruction",
    "InternalError",
    "KernelError",
    "Loop",
    "Memory",
    "Region",
    "Shape",
    "Source",
    "Statement",
    "Target",
    "Tensor",
    "first_difference",
    "verify",
    "walk",
]
