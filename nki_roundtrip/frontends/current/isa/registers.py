"""Instructions that set and read registers."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.operands import emit, tile
from nki_roundtrip.frontends.current.registers import VirtualRegister, new_register, register_access
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.values import integer
from nki_roundtrip.tracing.frames import assigned_name
from penguin_ir import instructions as ir


def register_alloc(x: int | NkiTensor | None = None) -> VirtualRegister:
    register = new_register(assigned_name(follow_returns=True) or "register")
    if isinstance(x, NkiTensor):  # AWS documents only a number, and its kernels pass a tile too.
        register_load(register, x)
    elif x is not None:
        register_move(register, x)
    return register


def register_move(dst: VirtualRegister, src: Any) -> NkiInstruction:
    value = src.access() if isinstance(src, VirtualRegister) else integer(src, "src")
    return emit(ir.RegisterMoveOp(dst=register_access(dst, "dst"), src=value))


def register_load(dst: VirtualRegister, src: NkiTensor) -> NkiInstruction:
    return emit(ir.RegisterLoadOp(dst=register_access(dst, "dst"), src=tile(src, "src")))


def register_store(dst: NkiTensor, src: VirtualRegister) -> NkiInstruction:
    return emit(ir.RegisterStoreOp(dst=tile(dst, "dst"), src=register_access(src, "src")))
