"""Random numbers, and the states of their generators."""

from __future__ import annotations

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.isa import constants
from nki_roundtrip.frontends.current.operands import emit, tile, tile_or_number
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.frontends.values import choice
from penguin_ir import Access
from penguin_ir import instructions as ir
from penguin_ir.enums import Engine


def _engine(engine: constants.engine, unknown: Engine) -> Engine:
    """0.3's default, `unknown`, leaves the choice to the compiler."""
    chosen = choice(Engine, engine, "engine")
    return unknown if chosen is Engine.unknown else chosen


def _owner(state: Access) -> Engine:
    return Engine.vector if state.free_size == ir.RANDOM_STATE_WORDS[Engine.vector] else Engine.gpsimd


def rng(dst: NkiTensor, engine: constants.engine = constants.engine.vector, name: str | None = None) -> NkiInstruction:
    return emit(ir.RngOp(dst=tile(dst, "dst"), engine=_engine(engine, Engine.vector)), name)


def rand2(dst: NkiTensor, min: float | NkiTensor, max: float | NkiTensor, name: str | None = None) -> NkiInstruction:
    return emit(ir.Rand2Op(dst=tile(dst, "dst"), min=tile_or_number(min, "min"), max=tile_or_number(max, "max")), name)


def set_rng_seed(src_seeds: NkiTensor, name: str | None = None) -> NkiInstruction:
    return emit(ir.SetRngSeedOp(src_seeds=tile(src_seeds, "src_seeds")), name)


def rand_set_state(
    src_seeds: NkiTensor, engine: constants.engine = constants.engine.gpsimd, name: str | None = None
) -> NkiInstruction:
    state = tile(src_seeds, "src_seeds")
    return emit(ir.RandSetStateOp(src_seeds=state, engine=_engine(engine, _owner(state))), name)


def rand_get_state(
    dst: NkiTensor, engine: constants.engine = constants.engine.gpsimd, name: str | None = None
) -> NkiInstruction:
    state = tile(dst, "dst")
    return emit(ir.RandGetStateOp(dst=state, engine=_engine(engine, _owner(state))), name)
