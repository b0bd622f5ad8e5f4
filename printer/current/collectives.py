"""The calls for `nki.collectives`, and for MX matmuls."""

from penguin_ir import instructions as ir
from printer.current.emitters import emitter, with_accumulate

emitter(ir.MatMulMXOp)(with_accumulate)
