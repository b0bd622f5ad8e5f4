"""The calls of `nki.collectives`."""

from __future__ import annotations

from penguin_ir import Instruction
from penguin_ir import instructions as ir
from printer.codegen import NkiCodegen
from printer.current.emitters import emitter
from printer.literals import Call

# Only one `prepare` can wait at a time, so one reserved name serves them all.
_PREPARED = "ncc_prepared"


@emitter(
    ir.CollectiveReduceOp,
    ir.AllGatherOp,
    ir.ReduceScatterOp,
    ir.AllToAllOp,
    ir.CollectivePermuteOp,
    ir.RingPermuteOp,
    ir.RingPermuteReduceOp,
)
def _collective(out: NkiCodegen, op: Instruction, *left_out: str) -> Call:
    call = out.declared_call(f"ncc.{op.mnemonic}", op, *left_out)
    for name in call.keywords:
        value = getattr(op, name)
        if name == "replica_group":
            call.keywords[name] = f"ncc.ReplicaGroup({out.value(list(map(list, value)))})"
        elif type(value) is tuple:
            call.keywords[name] = out.value([[item] if name.endswith("_by_channel") else item for item in value])
    return call


@emitter(ir.AllGatherVOp, ir.AllToAllVOp)
def _variable_length(out: NkiCodegen, op: ir.AllGatherVOp | ir.AllToAllVOp) -> Call:
    if op.phase == "trigger":
        return Call(f"ncc.{op.mnemonic}_trigger", [_PREPARED], {})
    call = _collective(out, op, "recv_counts", "phase")
    if op.recv_counts is None:
        call.keywords["recv_counts_known"] = "True"
    return call._replace(function=f"{_PREPARED} = {call.function}_prepare") if op.phase else call


@emitter(ir.RankIdOp, ir.RingRankIdOp)
def _rank_id(out: NkiCodegen, op: ir.RankIdOp | ir.RingRankIdOp) -> Call:
    call = _collective(out, op, "dst")
    return call._replace(function=f"{out.tile(op.dst)} = {call.function}")
