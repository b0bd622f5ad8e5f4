"""Random numbers, printing, barriers and custom ops."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import numpy as np

from penguin_ir import Instruction
from penguin_ir import instructions as ir
from penguin_ir.dtypes import Array
from simulator.numerics import f32, unwritten
from simulator.program import Program, Rendezvous
from simulator.semantics.registry import Masking, meaning


@meaning(ir.RandomSeedOp)
def random_seed(op: ir.RandomSeedOp, program: Program, seed: Any) -> tuple[()]:
    program.random = np.random.default_rng(int(np.asarray(seed).flat[0]) % 2**32)
    return ()


@meaning(ir.RandomFillOp, masking=Masking.RESULT)
def rand(op: ir.RandomFillOp, program: Program) -> Array:
    return program.random.random(op.dst.shape, np.float32)


@meaning(ir.DropoutMaskInst)
def dropout(op: ir.DropoutMaskInst, program: Program, data: Array, prob: Any) -> Array:
    return np.where(program.random.random(data.shape, np.float32) < f32(prob), np.zeros((), data.dtype), data)


@meaning(ir.DevicePrintOp, keeps_axes=True)
def device_print(op: ir.DevicePrintOp, program: Program, x: Array) -> tuple[()]:
    program.options.output(f"{op.prefix}\n{f32(x) if op.x.dtype.is_float else x}")
    return ()


@meaning(ir.SyncProgramOp)
def sync_program(op: ir.SyncProgramOp, program: Program) -> Generator[Rendezvous, Any, tuple[()]]:
    yield Rendezvous(op, frozenset(range(len(program.ids))) - set(op.inactive_program_axes))
    return ()


def _call_back(op: Instruction, key: int | str, program: Program, inputs: list[Array], scalars: list[Any]) -> Any:
    callback = program.options.callbacks.get(key)
    if callback is None:
        raise op.refuse(
            "no-simulation-callback",
            f"nothing says what {key!r} computes",
            f"call nki_roundtrip.register_callback({key!r}, function) before the launch",
        )
    outputs = [unwritten(access.shape, access.dtype) for access in op.written()]
    callback([array.copy() for array in inputs], outputs, scalars)
    return tuple(outputs)


@meaning(ir.CustomOp, keeps_axes=True)
def builtin_custom_op(op: ir.CustomOp, program: Program, srcs: list[Array]) -> Any:
    return _call_back(op, op.function_name, program, srcs, [])


@meaning(ir.ExtendedInst, keeps_axes=True)
def extended_inst(op: ir.ExtendedInst, program: Program, mem_reads: list[Array], scalars: list[Any]) -> Any:
    return _call_back(op, op.opcode, program, mem_reads, scalars)
