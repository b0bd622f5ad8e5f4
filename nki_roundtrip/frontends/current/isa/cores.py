"""The two cores, and which chip this is."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.isa import constants
from nki_roundtrip.frontends.current.operands import emit, integers, tile
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.values import alu_op, choice, integer
from nki_roundtrip.tracing.cores import current_core
from nki_roundtrip.tracing.kernel import default_target
from nki_roundtrip.tracing.tracer import is_tracing
from penguin_ir import KernelError
from penguin_ir import instructions as ir
from penguin_ir.enums import DmaEngine, Engine
from penguin_ir.targets import TRN3, Target


def current_target() -> Target:
    """Host code asks too, and gets the target that a launch would."""
    return current_core().function.target if is_tracing() else default_target(TRN3)


def get_nc_version() -> constants.nc_version:
    return constants.nc_version(current_target().generation)


def get_nc_sub_version() -> int:
    return 0


def _require_cores(function: str, cores: tuple[int, ...]) -> None:
    count = current_core().function.grid[0].size
    for core in cores:
        if core not in range(count):
            problem = f"{function} names core {core}, and the kernel is launched on {count}"
            raise KernelError("invalid-argument", problem, "launch it as kernel[2], and name only cores 0 and 1")


def sendrecv(
    src: NkiTensor,
    dst: NkiTensor,
    send_to_rank: int,
    recv_from_rank: int,
    pipe_id: int,
    dma_engine: constants.dma_engine = constants.dma_engine.dma,
    name: str | None = None,
) -> NkiInstruction:
    to, source = integers((send_to_rank, recv_from_rank), "a rank")
    _require_cores("sendrecv", (to, source))
    instruction = ir.SendRecvOp(
        dst=tile(dst, "dst"),
        src=tile(src, "src"),
        send_to_rank=to,
        recv_from_rank=source,
        pipe_id=integer(pipe_id, "pipe_id"),
        dma_engine=choice(DmaEngine, dma_engine, "dma_engine"),
    )
    return emit(instruction, name)


def sendrecv_compute(
    src: NkiTensor, dst: NkiTensor, send_to_rank: int, recv_from_rank: int, reduce_op: Any, name: str | None = None
) -> NkiInstruction:
    to, source = integers((send_to_rank, recv_from_rank), "a rank")
    _require_cores("sendrecv_compute", (to, source))
    instruction = ir.SendRecvComputeOp(
        dst=tile(dst, "dst"),
        src=tile(src, "src"),
        send_to_rank=to,
        recv_from_rank=source,
        reduce_op=alu_op(reduce_op, "reduce_op"),
    )
    return emit(instruction, name)


def core_barrier(
    data: NkiTensor, cores: Any, engine: constants.engine = constants.engine.gpsimd, name: str | None = None
) -> NkiInstruction:
    # AWS's kernels call it on one core too, where there is nobody to wait for, and some write `(0)` for `(0,)`.
    named = integers([cores] if isinstance(cores, int) else cores, "cores")
    return emit(ir.CoreBarrierOp(data=tile(data, "data"), cores=named, engine=choice(Engine, engine, "engine")), name)
