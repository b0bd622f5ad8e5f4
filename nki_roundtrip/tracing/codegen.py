"""Builds a function's statements while its kernel runs, with loops and program ids left symbolic."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, NoReturn

from nki_roundtrip.tracing.salvage import tolerating
from nki_roundtrip.tracing.tracer import Tracer, active
from penguin_ir import (
    Access,
    Alloc,
    Block,
    Function,
    Instruction,
    KernelError,
    Loop,
    Statement,
    Tensor,
)
from penguin_ir.affine import ALWAYS, Predicate, Var
from penguin_ir.analysis.verify import Verifier, check_tensor
from penguin_ir.function import Hints, Number, Region


def current() -> NeuronCodegen:
    return active(NeuronCodegen)


class NeedsProgramIds(BaseException):
    """Python needs the value of these grid axes, so the kernel must be traced for each.

    It is no `Exception`, so that the kernel's own handlers let it through.
    """

    def __init__(self, axes: set[int]) -> None:
        self.axes = axes


class _Fusion(NamedTuple):
    producer: Instruction
    consumer: Instruction
    fused: Instruction


class NeuronCodegen(Tracer):
    """Appends statements to the innermost open block, and verifies each as it arrives."""

    def __init__(self, function: Function, fixed_ids: Mapping[int, int]) -> None:
        super().__init__(function)
        self.fixed_ids = fixed_ids  # The grid axes along which this trace is of one program.
        self.verifier = Verifier(function.target, function.grid, function.parameters)
        self.open: list[Statement] = []
        self.uses: Counter[Tensor] = Counter()
        self.writes: dict[Tensor, list[Instruction]] = defaultdict(list)
        self.depth_of: dict[Tensor, int] = {}
        # Called when a tensor is next touched, with whether it is being written.
        self.guards: dict[Tensor, Callable[[bool], None]] = {}
        # Raised at the end if the tensor is still there.
        self.must_vanish: dict[Tensor, KernelError] = {}
        self._blocks: list[Block] = [function.body]
        self._fusions: dict[Tensor, _Fusion] = {}

    @property
    def last_statement(self) -> Statement | None:
        return self._blocks[-1][-1] if self._blocks[-1] else None

    def last_write(self, tensor: Tensor) -> Instruction | None:
        return writes[-1] if (writes := self.writes.get(tensor)) else None

    def allocate(
        self, tensor: Tensor, fill: Number | None = None, hints: Hints = (), before: Statement | None = None
    ) -> Access:
        """Declares a tensor here, or just ahead of a statement that is still open."""
        check_tensor(tensor)
        depth = len(self.open) if before is None else self.open.index(before)
        block = self._blocks[depth]
        block.insert(len(block) - (before is not None), Alloc(tensor, fill, hints, source=self.here()))
        self.verifier.bind(tensor, sum(not isinstance(s, Region) for s in self.open[:depth]))
        self.depth_of[tensor] = depth
        return Access.whole(tensor)

    def emit(self, instruction: Instruction) -> None:
        instruction.source = self.here()
        tolerating(self.verifier.check_instruction, instruction)
        written = [access.tensor for access in instruction.written()]
        for access in instruction.accesses():
            self.uses[access.tensor] += 1
            if access.tensor in self.guards:
                self.guards[access.tensor](access.tensor in written)
        for tensor in written:
            self.writes[tensor].append(instruction)
        self._blocks[-1].append(instruction)

    def use(self, access: Access) -> Access:
        """Notes a read by something other than an instruction."""
        for part in access.with_indices():
            self.verifier.check_access(part)
            self.uses[part.tensor] += 1
        return access

    def enter(self, statement: Statement, guard: Predicate = ALWAYS) -> None:
        """Appends a statement and opens its first block."""
        statement.source = self.here()
        self._blocks[-1].append(statement)
        self.reenter(statement, statement.blocks[0], guard)

    def reenter(self, statement: Statement, block: Block, guard: Predicate = ALWAYS) -> None:
        self.open.append(statement)
        self._blocks.append(block)
        if not isinstance(statement, Region):
            self.verifier.enter(guard, statement.axis.var if isinstance(statement, Loop) else None)

    def leave(self, statement: Statement) -> None:
        self._require_closed(self.open[self.open.index(statement) + 1 :])
        self.open.pop()
        self._blocks.pop()
        if not isinstance(statement, Region):
            self.verifier.leave()

    def drop_if_empty(self, statement: Statement) -> None:
        if self.last_statement is statement and not any(statement.blocks):
            self._blocks[-1].pop()

    def _require_closed(self, statements: list[Statement]) -> None:
        if statements:
            raise KernelError(
                "dynamic-control-flow-not-supported",
                "this block is left early, by `break`, `return` or an exception, but its body is traced only once",
                "let it run to its end, or unroll the loop with nl.static_range",
                statements[-1].source,
            )

    def offer_fusion(self, temporary: Tensor, producer: Instruction, fused: Instruction) -> None:
        """Lets `fused` stand for the producer and the latest instruction, unless the temporary has other uses."""
        consumer = self.last_statement
        assert isinstance(consumer, Instruction)
        self._fusions[temporary] = _Fusion(producer, consumer, fused)

    def demand_value(self, variables: Iterable[Var], problem: str, fix: str) -> NoReturn:
        """Python needs a number that depends on these variables. Only program ids can give one."""
        varying = {var for var in variables if var.low != var.high}
        axes = {position for position, axis in enumerate(self.function.grid) if axis.var in varying}
        if axes and len(axes) == len(varying):
            raise NeedsProgramIds(axes)
        names = " and ".join(f"`{var.name}`" for var in sorted(varying, key=lambda var: var.key))
        raise KernelError("symbolic-value", f"{problem} depends on {names}, and a loop's body is traced only once", fix)

    def finish(self, result: Any) -> Function:
        self._require_closed(self.open)
        self.function.result = result
        for access in self.function.results():
            self.use(access)
        fused = {tensor: fusion for tensor, fusion in self._fusions.items() if self.uses[tensor] == 2}
        for tensor, error in self.must_vanish.items():
            if tensor not in fused:
                raise error
        if fused:
            replacements: dict[Statement, Statement | None] = {f.producer: None for f in fused.values()}
            replacements |= {f.consumer: f.fused for f in fused.values()}
            _apply_fusions(self.function.body, replacements, fused)
        return self.function


def _apply_fusions(block: Block, replacements: dict[Statement, Statement | None], gone: Mapping[Tensor, Any]) -> None:
    kept = (s for s in block if not (isinstance(s, Alloc) and s.tensor in gone))
    block[:] = [new for statement in kept if (new := replacements.get(statement, statement)) is not None]
    for statement in block:
        for nested in statement.blocks:
            _apply_fusions(nested, replacements, gone)
