"""How large a kernel may be. Past a limit it is refused, before it has used up the machine."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from typing import NamedTuple

from penguin_ir.affine import Expr, Var
from penguin_ir.diagnostics import KernelError, Source
from penguin_ir.function import Alloc, Block, Function, If, Loop, Statement
from penguin_ir.instructions import Instruction


class Limit(NamedTuple):
    variable: str
    default: int

    @property
    def value(self) -> int:
        text = os.environ.get(self.variable) or self.default
        try:
            return int(float(text))
        except (ValueError, OverflowError):
            problem = f"{self.variable} is {text!r}"
            raise KernelError("invalid-argument", problem, "set it to a number, such as 5000 or 1e9") from None

    def exceeded(self, problem: str, fix: str, source: Source | None = None) -> KernelError:
        message = f"{problem}, and the limit is {self.value:,}"
        return KernelError("limit-exceeded", message, f"{fix}, or raise {self.variable}", source)


INSTRUCTIONS = Limit("NKI_ROUNDTRIP_MAX_INSTRUCTIONS", 10_000_000)
BETA1_STATEMENTS = Limit("NKI_ROUNDTRIP_MAX_BETA1_STATEMENTS", 500_000)  # Its loops are traced once.
NESTING = Limit("NKI_ROUNDTRIP_MAX_NESTING", 64)
TENSOR_BYTES = Limit("NKI_ROUNDTRIP_MAX_TENSOR_BYTES", 32 * 2**30)
DEVICE_ITERATIONS = Limit("NKI_ROUNDTRIP_MAX_DEVICE_ITERATIONS", 1_000_000)


def with_enclosing(
    block: Block, around: tuple[Statement, ...] = ()
) -> Iterator[tuple[Statement, tuple[Statement, ...]]]:
    """Each statement and those around it. An `elif` stands beside its `if`."""
    for statement in block:
        yield statement, around
        for nested in statement.blocks:
            is_elif = isinstance(statement, If) and nested is statement.orelse and [*map(type, nested)] == [If]
            yield from with_enclosing(nested, around if is_elif else (*around, statement))


def check_size(function: Function) -> None:
    """The limits that hold for whatever is done with a function."""
    deepest, largest = NESTING.value, TENSOR_BYTES.value
    tensors: list[Alloc] = [Alloc(tensor) for tensor in function.parameters]
    for statement, around in with_enclosing(function.body):
        if statement.block_names and len(around) >= deepest:
            problem = f"this block is nested {len(around) + 1} deep"
            raise NESTING.exceeded(problem, "merge some loops or branches", statement.source)
        if isinstance(statement, Alloc):
            tensors.append(statement)
    for alloc in tensors:
        if (tensor := alloc.tensor).nbytes > largest:
            problem = f"`{tensor.name}` of shape {tensor.shape} takes {tensor.nbytes:,} bytes"
            raise TENSOR_BYTES.exceeded(problem, "check its shape", alloc.source)


def check_running_time(function: Function) -> None:
    """The limit that holds for running it, where loops and the grid count in full."""
    count = round(max(1, _unrolled(function.body)) * math.prod(axis.size for axis in function.grid))
    if count > INSTRUCTIONS.value:
        problem = f"`{function.name}` unrolls to {count:,} instructions"
        raise INSTRUCTIONS.exceeded(problem, "simulate it with smaller shapes")


def _unrolled(block: Block) -> float:
    """About how many instructions one program runs, if each device loop runs once."""
    count = 0.0
    for statement in block:
        inside = [_unrolled(nested) for nested in statement.blocks] or [float(isinstance(statement, Instruction))]
        if isinstance(statement, Loop) and isinstance(statement.axis.stop, Expr):
            inside[0] = max(inside[0], 1) * _value_count(statement.axis.var)
        elif isinstance(statement, If) and len(statement.condition.clauses) == 1:
            # Such as one program's own body, which the other programs skip.
            fixed = [[*test.expr.variables()] for test in statement.condition.constraints() if test.is_equality]
            inside[0] /= math.prod(max(1, _value_count(own[0])) for own in fixed if len(own) == 1)
        count += max(inside)
    return count


def _value_count(var: Var) -> int:
    return max(0, (var.high - var.low) // var.step + 1)
