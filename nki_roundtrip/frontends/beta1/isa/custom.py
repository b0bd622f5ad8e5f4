"""Ops whose meaning only their author knows, and the question of which chip this is."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.beta1 import operands
from nki_roundtrip.frontends.beta1.isa import constants
from nki_roundtrip.frontends.beta1.lowering import perform
from nki_roundtrip.tracing.codegen import current
from penguin_ir import instructions as ir
from penguin_ir.enums import Engine
from simulator import Callback


def get_nc_version() -> constants.nc_version:
    return constants.nc_version(current().function.target.generation)


def _note_callback(key: int | str, callback: Callback | None) -> None:
    if callback is not None:
        current().callbacks[key] = callback


def builtin_custom_op(
    function_name: str,
    lib_file_name: str,
    ulib_to_ucode_version: str,
    ulib_to_isa_version: str,
    srcs: Any,
    dsts: Any,
    **kwargs: Any,
) -> None:
    _note_callback(function_name, kwargs.pop("simulate", None))
    instruction = ir.CustomOp(
        function_name=str(function_name),
        lib_file_name=str(lib_file_name),
        ulib_to_ucode_version=str(ulib_to_ucode_version),
        ulib_to_isa_version=str(ulib_to_isa_version),
        srcs=tuple(operands.tile(src, "srcs") for src in srcs),
        dsts=tuple(operands.destination(dst, "dsts") for dst in dsts),
    )
    perform(instruction, kwargs.pop("mask", None), kwargs)


def extended_inst(
    opcode: int,
    engine: constants.engine = constants.engine.unknown,
    latency_ns: float = 0,
    mem_reads: Any = (),
    mem_writes: Any = (),
    scalars: Any = (),
    simulate: Callback | None = None,
    **kwargs: Any,
) -> None:
    instruction = ir.ExtendedInst(
        opcode=operands.count(opcode, "opcode"),
        engine=operands.choice(Engine, engine, "engine"),
        latency_ns=operands.number(latency_ns, "latency_ns"),
        mem_reads=tuple(operands.tile(src, "mem_reads") for src in mem_reads),
        mem_writes=tuple(operands.destination(dst, "mem_writes") for dst in mem_writes),
        scalars=tuple(operands.scalar(item, "scalars") for item in scalars),
    )
    _note_callback(instruction.opcode, simulate)
    perform(instruction, kwargs.pop("mask", None), kwargs)
