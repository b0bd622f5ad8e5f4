"""How `nki` spells types and enums. Everything is spelled by name, never by number."""

from enum import Enum

from penguin_ir import DType, dtypes
from penguin_ir.enums import (
    ActivationFunctionType,
    ALUOpcode,
    DgeMode,
    DmaEngine,
    Engine,
    Memory,
    OobMode,
    PerfMode,
    ReduceCmd,
)

RESERVED_NAMES = ("os", "ml_dtypes", "np", "nki", "ncc", "ncc_prepared", "nisa", "nl", "float", "range")

DTYPES = {dtype: f"nl.{dtype.name}" for dtype in dtypes.DTYPES.values()} | {dtypes.bool_: "nl.bool_"}

OPCODES: dict[Enum, str] = {op: f"nl.{op.name}" for op in (*ALUOpcode, *ActivationFunctionType)}

ENUM_PREFIXES: dict[type[Enum], str] = {
    ReduceCmd: "nisa.reduce_cmd.",
    Engine: "nisa.engine.",
    OobMode: "nisa.oob_mode.",
    DgeMode: "nisa.dge_mode.",
    DmaEngine: "nisa.dma_engine.",
    PerfMode: "nisa.matmul_perf_mode.",
    Memory: "nl.",
}


def host_dtype(dtype: DType) -> str:
    """The type of the array that holds a tensor outside the kernel."""
    scalar = dtype.storage.type
    return "np.bool_" if dtype is dtypes.bool_ else f"{scalar.__module__.replace('numpy', 'np')}.{scalar.__name__}"
