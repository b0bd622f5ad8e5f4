"""Traces a grid once, or else each program that differs, and joins those into one function."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Mapping
from typing import Any

from nki_roundtrip.tracing.codegen import NeedsProgramIds, NeuronCodegen
from nki_roundtrip.tracing.tracer import Tracer
from penguin_ir import Access, Alloc, Function, If, KernelError, Memory, Tensor, first_difference, walk
from penguin_ir.affine import Expr, Predicate
from penguin_ir.limits import BETA1_STATEMENTS
from penguin_ir.passes.rewrite import map_accesses


def trace_symbolically(outline: Function, run: Callable[[Tracer], Any]) -> Function:
    """Traces once for the whole grid, or once for each id along the axes whose value Python asks for."""

    def trace_program(ids: Mapping[int, int]) -> Function:
        codegen = NeuronCodegen(dataclasses.replace(outline, body=[]), ids)
        return codegen.finish(run(codegen))

    axes: list[int] = []
    while True:
        try:
            first = trace_program(dict.fromkeys(axes, 0))
            if not axes:
                return first
            sizes = [outline.grid[axis].size for axis in axes]
            _require_room(first, math.prod(sizes))
            programs = (dict(zip(axes, point, strict=True)) for point in itertools.product(*map(range, sizes)))
            return _joined([(ids, trace_program(ids) if any(ids.values()) else first) for ids in programs])
        except NeedsProgramIds as need:
            axes = sorted({*axes, *need.axes})


def _require_room(first: Function, programs: int) -> None:
    if (count := programs * max(1, len([*walk(first.body)]))) > BETA1_STATEMENTS.value:
        problem = f"`{first.name}` would be traced for each of {programs:,} programs, to about {count:,} statements"
        raise BETA1_STATEMENTS.exceeded(problem, "check its grid")


def _joined(traces: list[tuple[Mapping[int, int], Function]]) -> Function:
    """Puts each body under a test of its program ids, after the tensors that all of them share."""
    first = traces[0][1]
    shared = _shared_allocations(first)
    joined = dataclasses.replace(first, body=list(shared))
    for ids, function in traces:
        own = _shared_allocations(function)
        outlines = (
            dataclasses.replace(first, body=list(shared)),
            dataclasses.replace(function, body=list(own)),
        )
        if difference := first_difference(*outlines):
            culprit = difference.right_statement or difference.left_statement
            raise KernelError(
                "programs-disagree",
                f"program {list(ids.values())} does not allocate and return the same shared tensors as the first",
                "make the shared_hbm tensors and the returned values the same for every program",
                culprit.source if culprit else None,
            )
        same = {theirs.tensor: mine.tensor for mine, theirs in zip(shared, own, strict=True)}
        body = map_accesses([s for s in function.body if s not in own], functools.partial(_moved, same))
        tests = (Predicate.of(Expr.of(first.grid[axis].var) - id_, is_equality=True) for axis, id_ in ids.items())
        if body:
            joined.body.append(If(Predicate.all(tests), body, [], source=body[0].source))
    return joined


def _shared_allocations(function: Function) -> list[Alloc]:
    returned = function.returned_tensors()
    allocations = (statement for statement in function.body if isinstance(statement, Alloc))
    return [alloc for alloc in allocations if alloc.tensor.memory is Memory.shared_hbm or alloc.tensor in returned]


def _moved(same: Mapping[Tensor, Tensor], access: Access) -> Access:
    return access._replace(tensor=same[access.tensor]) if access.tensor in same else access
