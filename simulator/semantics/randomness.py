"""XORWOW generators, one set for each engine.

AWS names the algorithm, but not the order of a state's words, how a seed expands, or which generator gives
which element. So streams repeat as the device's do, without being the same numbers.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from penguin_ir import Access, Memory, Tensor, dtypes
from penguin_ir import instructions as ir
from penguin_ir.dtypes import Array
from penguin_ir.enums import Engine
from penguin_ir.targets import PARTITIONS
from simulator.numerics import f32
from simulator.program import Program
from simulator.semantics.registry import meaning

_STATES = {
    engine: Tensor((PARTITIONS, words), dtypes.uint32, Memory.register, name=f"{engine.name}_random_state")
    for engine, words in ir.RANDOM_STATE_WORDS.items()
}
_SHIFTED_WORDS = 5  # The sixth word of a state is a counter.
_COUNTER_STEP = 362437
_FRACTION_BITS = 23


def _restart(program: Program, engine: Engine, source: np.random.Generator) -> None:
    program.buffers[_STATES[engine]] = source.integers(1, 1 << 32, _STATES[engine].shape, np.uint32)


def _states(program: Program, engine: Engine, tile: Access) -> Array:
    """A view of the states in the partitions that a tile covers."""
    tensor = _STATES[engine]
    if tensor not in program.buffers:
        _restart(program, engine, np.random.default_rng([engine.value, *program.ids]))
    start = tile.index[-1].split_tile_axes()
    assert start is not None
    first = start[0].evaluate(program.values) * tile.tensor.shape[tile.tensor.par_dim] // tile.dims[-1]
    return program.buffers[tensor][first : first + tile.partitions]


def _random_words(program: Program, engine: Engine, dst: Access) -> Array:
    """A word for each element. The generators of a partition take turns."""
    state = _states(program, engine, dst).reshape(dst.partitions, -1, _SHIFTED_WORDS + 1).transpose(2, 0, 1)
    steps = -(-dst.free_size // state.shape[-1])
    words = list(state[:_SHIFTED_WORDS])
    for step in range(steps):
        oldest, newest = words[step] ^ words[step] >> 2, words[-1]
        words.append(newest ^ newest << 4 ^ oldest ^ oldest << 1)
    history = np.stack(words)
    counters = state[-1] + np.arange(1, steps + 1, dtype=np.uint32)[:, None, None] * _COUNTER_STEP
    state[:_SHIFTED_WORDS], state[-1] = history[steps:], counters[-1]
    drawn: Array = history[_SHIFTED_WORDS:] + counters
    return drawn.swapaxes(0, 1).reshape(dst.partitions, -1)[:, : dst.free_size]


@meaning(ir.RngOp)
def rng(op: ir.RngOp, program: Program) -> Array:
    return _random_words(program, op.engine, op.dst).astype(op.dst.dtype.storage)


@meaning(ir.Rand2Op)
def rand2(op: ir.Rand2Op, program: Program, low: Any, high: Any) -> Array:
    fraction = f32(_random_words(program, Engine.vector, op.dst) % (1 << _FRACTION_BITS)) / (1 << _FRACTION_BITS)
    return f32(f32(low) + fraction * (f32(high) - f32(low)))


@meaning(ir.SetRngSeedOp)
def set_rng_seed(op: ir.SetRngSeedOp, program: Program, seed: Array) -> tuple[()]:
    program.random = np.random.default_rng(seed.view(np.uint32).item())  # The stream of dropout.
    _restart(program, Engine.vector, program.random)
    return ()


@meaning(ir.RandSetStateOp)
def rand_set_state(op: ir.RandSetStateOp, program: Program, seeds: Array) -> tuple[()]:
    _states(program, op.engine, op.src_seeds)[...] = seeds
    return ()


@meaning(ir.RandGetStateOp)
def rand_get_state(op: ir.RandGetStateOp, program: Program) -> Array:
    return _states(program, op.engine, op.dst)
