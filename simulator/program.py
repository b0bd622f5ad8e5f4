"""The state of one program of the grid while it runs."""

from __future__ import annotations

import copy
import functools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from penguin_ir import Access, Function, Instruction, Tensor
from penguin_ir.affine import Var
from penguin_ir.dtypes import Array
from penguin_ir.enums import Engine
from penguin_ir.targets import PARTITIONS

if TYPE_CHECKING:
    from simulator.fast.threads import Threads

# Given the arrays that a custom op reads, the arrays that it must fill, and its scalars.
Callback = Callable[[Sequence[Array], Sequence[Array], Sequence[Any]], None]
AfterWrite = Callable[[Instruction, Access, Mapping[Var, int], Array], None]


@dataclass(frozen=True)
class Options:
    """What belongs to a simulation and not to the IR."""

    # Off, tiles of bfloat16 and float8 hold float32 values, as in AWS's older simulators.
    precise_fp: bool = field(default_factory=lambda: os.environ.get("NKI_PRECISE_FP") != "0")
    # For custom ops, by opcode or function name.
    callbacks: Mapping[int | str, Callback] = field(default_factory=dict)
    # Told the fraction of the work that is done.
    progress: Callable[[float], None] | None = None
    # Takes what `device_print` writes.
    output: Callable[[str], None] = print
    # Told of every write, with the loop indices and the tile as written. Loops then run one step at a time.
    after_write: AfterWrite | None = None
    # Told of every instruction's inputs, before it runs. Loops then run one step at a time.
    after_read: Callable[[Instruction, Program, list[Any]], None] | None = None
    # The release of NKI whose values are wanted, where releases differ.
    nki_version: tuple[int, int] = (0, 7)
    # Off, every instruction runs as written, one iteration at a time.
    fast: bool = True


class Rendezvous(NamedTuple):
    """Yielded to wait for the programs that differ only along `axes`. Resumes with all their values."""

    instruction: Instruction
    axes: frozenset[int]
    value: Any = None


@dataclass
class Shared:
    """What the programs of one launch have in common."""

    buffers: dict[Tensor, Array]
    threads: Threads
    done: int = 0  # Statements, for reporting progress.


class Program:
    def __init__(self, function: Function, ids: tuple[int, ...], options: Options, shared: Shared) -> None:
        self.ids = ids
        self.shared = shared
        self.options = options
        self.is_helper = False  # Whether it runs in another thread than the caller's.
        self.values: dict[Var, Any] = {axis.var: id_ for axis, id_ in zip(function.grid, ids, strict=True)}
        self.buffers: dict[Tensor, Array] = {}
        # How many iterations each batched loop is running at once, and which of them an instruction sums over.
        self.counts: tuple[int, ...] = ()
        self.summed: tuple[int, ...] = ()
        # Where a meaning may put its result, which saves a copy.
        self.out: Array | None = None
        self.target = function.target
        self.accumulators = {engine: np.full((PARTITIONS, 1), np.nan, np.float32) for engine in Engine}
        # Under a mask that is no rectangle: which elements of the instruction's domain count.
        self.active: Array | None = None
        # Under any mask: the part of each axis of the domain that the operands have shrunk to.
        self.box: tuple[range, ...] | None = None

    def forked(self, is_helper: bool) -> Program:
        """A copy to run some iterations in. It shares the buffers that exist now."""
        fork = copy.copy(self)
        fork.values, fork.buffers, fork.is_helper = dict(self.values), dict(self.buffers), is_helper
        fork.accumulators = {engine: held.copy() for engine, held in self.accumulators.items()}
        return fork

    @functools.cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng([len(self.ids), *self.ids])
