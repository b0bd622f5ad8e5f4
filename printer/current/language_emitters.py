"""Instructions that only `nki.language` can spell."""

from __future__ import annotations

from penguin_ir import instructions as ir
from printer.codegen import NkiCodegen
from printer.current.emitters import emitter
from printer.literals import Call


@emitter(ir.DevicePrintOp)
def _device_print(out: NkiCodegen, op: ir.DevicePrintOp) -> Call:
    return Call("nl.device_print", [out.value(op.prefix), out.value(op.x)], {})
