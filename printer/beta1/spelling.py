"""How Beta 1 spells types and enums. Everything is spelled by name, never by number."""

from enum import Enum

from penguin_ir import AxisType, dtypes
from penguin_ir.enums import (
    COMPARISON_OPS,
    ActivationFunctionType,
    ALUOpcode,
    DgeMode,
    Engine,
    Memory,
    OobMode,
    ReduceCmd,
)

IMPORTS = (
    "import neuronxcc.nki as nki",
    "import neuronxcc.nki.isa as nisa",
    "import neuronxcc.nki.language as nl",
    "import neuronxcc.nki.typing as nt",
    "import numpy as np",
    "from neuronxcc.nki import trace",
    "from neuronxcc.nki.language import par_dim",
)

RESERVED_NAMES = (*(line.split()[-1] for line in IMPORTS), "float", "range", "tuple")

_NUMPY_LACKS = (
    dtypes.bfloat16,
    dtypes.tfloat32,
    dtypes.float8_e4m3,
    dtypes.float8_e4m3fn,
    dtypes.float8_e5m2,
)

DTYPES = {dtype: f"{'nl' if dtype in _NUMPY_LACKS else 'np'}.{dtype.name}" for dtype in dtypes.DTYPES.values()}
DTYPES[dtypes.bool_] = "np.bool_"

OPCODES: dict[Enum, str] = {
    op: f"{'np' if op in COMPARISON_OPS else 'nl'}.{op.name}" for op in (*ALUOpcode, *ActivationFunctionType)
}

ENUM_PREFIXES: dict[type[Enum], str] = {
    ReduceCmd: "nisa.reduce_cmd.",
    Engine: "nisa.engine.",
    OobMode: "nisa.oob_mode.",
    DgeMode: "nisa.dge_mode.",
    Memory: "nl.",
}

LOOP_ITERATORS = {AxisType.Parallel: "nl.affine_range", AxisType.Sequential: "nl.sequential_range"}

GRID_FACTORS = {AxisType.SPMD: "{}", AxisType.Shard: "nl.nc({})", AxisType.Thread: "nl.cc_pipeline({})"}
