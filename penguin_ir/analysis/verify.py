"""Checks that a function is well formed. The tracer feeds the same checks one statement at a time."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from penguin_ir.access import Access
from penguin_ir.affine import ALWAYS, Predicate, TileAxis, Var
from penguin_ir.analysis.bounds import check_bounds, doubtful_dims
from penguin_ir.diagnostics import KernelError
from penguin_ir.function import Alloc, Block, DeviceLoop, DoWhile, Function, GridAxis, If, Loop, Statement
from penguin_ir.instructions import Instruction, Layout, Operand
from penguin_ir.targets import PARTITIONS, Target
from penguin_ir.tensor import Tensor


def verify(function: Function) -> None:
    """Raises a `KernelError` at the first statement that breaks a rule."""
    verifier = Verifier(function.target, function.grid, function.parameters)
    verifier.check_block(function.body)
    for access in function.results():
        verifier.check_access(access)


@dataclass
class _Scope:
    guard: Predicate
    names: list[Tensor | Var] = field(default_factory=list)


class Verifier:
    """Knows which tensors and variables are in scope, and under what conditions a statement runs."""

    def __init__(self, target: Target, grid: Iterable[GridAxis], parameters: Iterable[Tensor]) -> None:
        self.target = target
        self.visible: set[Tensor | Var] = {*parameters, *(axis.var for axis in grid)}
        self._scopes = [_Scope(ALWAYS)]

    def enter(self, guard: Predicate = ALWAYS, var: Var | None = None) -> None:
        self._scopes.append(_Scope(guard))
        if var is not None:
            self.bind(var)

    def leave(self) -> None:
        self.visible.difference_update(self._scopes.pop().names)

    def bind(self, name: Tensor | Var, depth: int = -1) -> None:
        self.visible.add(name)
        self._scopes[depth].names.append(name)

    @contextmanager
    def _scope(self, guard: Predicate = ALWAYS, var: Var | None = None) -> Iterator[None]:
        self.enter(guard, var)
        yield
        self.leave()

    def check_block(self, block: Block) -> None:
        for statement in block:
            try:
                self._check_statement(statement)
            except KernelError as error:
                error.source = error.source or statement.source
                raise

    def _check_statement(self, statement: Statement) -> None:
        if isinstance(statement, Instruction):
            self.check_instruction(statement)
        elif isinstance(statement, Alloc):
            check_tensor(statement.tensor)
            self.bind(statement.tensor)
        elif isinstance(statement, Loop):
            self.check_loop(statement)
            with self._scope(statement.axis.domain(), statement.axis.var):
                self.check_block(statement.body)
        elif isinstance(statement, If):
            self.check_variables(statement.condition.variables())
            for guard, block in zip((statement.condition, ~statement.condition), statement.blocks, strict=True):
                with self._scope(guard):
                    self.check_block(block)
        elif isinstance(statement, DoWhile | DeviceLoop):
            with self._scope():
                if isinstance(statement, DeviceLoop):
                    self.bind(statement.register)
                self.check_block(statement.body)
                for access in statement.accesses():
                    self.check_access(access)
        else:
            self.check_block(*statement.blocks)

    def check_loop(self, loop: Loop) -> None:
        for bound in (loop.axis.start, loop.axis.stop):
            if isinstance(bound, Access):
                self.check_access(bound)
            else:
                self.check_variables(bound.variables())

    def check_instruction(self, instruction: Instruction) -> None:
        self.check_variables(instruction.scalar_variables())
        for operand, tile in instruction.tiles(instruction.inputs + instruction.outputs):
            for access in tile.with_indices():
                self.check_access(access, instruction, operand)
        check_operands(instruction, self.target)

    def check_access(
        self, access: Access, instruction: Instruction | None = None, operand: Operand | None = None
    ) -> None:
        if access.tensor not in self.visible:
            name = access.tensor.name
            raise KernelError(
                "local-variable-used-out-of-scope",
                f"`{name}` is used outside the loop or branch that made it",
                f"allocate `{name}` before that block, and assign to `{name}[...]` inside it",
            )
        self.check_variables(access.variables())
        if doubtful_dims(access):
            guards = [scope.guard for scope in self._scopes]
            if instruction is None or operand is None:
                check_bounds(access, (), guards)
            else:
                check_bounds(access, instruction.axis_map(operand, access), [*guards, instruction.mask])

    def check_variables(self, variables: Iterable[Var]) -> None:
        for var in variables:
            if var not in self.visible and not isinstance(var, TileAxis):
                raise KernelError(
                    "local-variable-used-out-of-scope",
                    f"the loop variable `{var.name}` is used after its loop",
                    "move this into the loop, or use a number in its place",
                )


def check_tensor(tensor: Tensor) -> None:
    if tensor.shape and min(tensor.shape) < 1:
        raise KernelError(
            "invalid-shape",
            f"`{tensor.name}` has the shape {tensor.shape}",
            "make every dimension at least 1",
        )
    if tensor.memory.on_chip and tensor.shape[tensor.par_dim] > PARTITIONS:
        raise _too_many_partitions(f"`{tensor.name}` of shape {tensor.shape}", tensor.shape[tensor.par_dim])


def _too_many_partitions(what: str, count: int) -> KernelError:
    return KernelError(
        "num-partition-exceed-arch-limit",
        f"{what} needs {count} partitions, and the chip has {PARTITIONS}",
        f"loop over tiles of at most {PARTITIONS} rows",
    )


def check_operands(instruction: Instruction, target: Target) -> None:
    """The rules of an instruction's declaration, which hold wherever it stands."""
    for operand, access in instruction.tiles(instruction.inputs + instruction.outputs):
        _check_placement(instruction, operand, access)
        if operand.name != "dst":
            _check_layout(instruction, operand, access)
    if "engine" in instruction.defaults:
        instruction.require_op("engine", (*instruction.engines, instruction.defaults["engine"]))
    instruction.check(target)
    if (dst := getattr(instruction, "dst", None)) is not None:
        wanted = instruction.result_shape()
        if dst.size != math.prod(wanted) or (dst.partitions != wanted[0] and instruction.keeps_partitions):
            raise instruction.refuse(
                "store-dst-shape-smaller-than-other-shape" if dst.size < math.prod(wanted) else "shape-mismatch",
                f"{instruction.describe('dst')} cannot take a result of shape {wanted}",
                f"index `{dst.tensor.name}` so that the shapes agree",
            )


def _check_placement(instruction: Instruction, operand: Operand, access: Access) -> None:
    name, memory = access.tensor.name, access.tensor.memory
    if memory not in operand.memories:
        allowed = " or ".join(sorted({m.name.rpartition("_")[2].upper() for m in operand.memories}))
        raise instruction.refuse(
            "unsupported-memory",
            f"{operand.name} `{name}` is in {memory.name}, and must be in {allowed}",
            f"copy `{name}` there first" if memory.on_chip else "move it with nl.load or nl.store",
        )
    if memory.on_chip and access.partitions > PARTITIONS:
        raise _too_many_partitions(f"the tile {access.shape} of `{name}`", access.partitions)
    # In `nki`, any operand may move by one offset or have its columns chosen. Only some may have their rows chosen.
    if access.indirect and not operand.may_be_indirect and (not access.indirect_stride or access.chooses_rows):
        instruction.require_direct(operand.name)


def _check_layout(instruction: Instruction, operand: Operand, access: Access) -> None:
    layout, domain = instruction.layout(operand), instruction.domain
    if layout is Layout.OWN or (access.shape == domain and layout is not Layout.VECTOR):
        return
    if layout is Layout.TILE and not instruction.keeps_partitions and access.size == math.prod(domain):
        return
    wanted_free = {Layout.TILE: math.prod(domain[1:]), Layout.VECTOR: 1, Layout.ROWS: access.free_size}[layout]
    if (access.partitions, access.free_size) == (domain[0], wanted_free):
        return
    what = f"{instruction.describe(operand.name)} does not fit `{instruction.primary.tensor.name}` of shape {domain}"
    if layout is Layout.VECTOR:
        code = "activation-scale-scalar-or-vector" if operand.name == "scale" else "shape-mismatch"
        raise instruction.refuse(code, what, f"pass a tile of shape ({domain[0]}, 1)")
    if access.partitions != domain[0]:
        fix = "give both the same number of partitions; `broadcast_to` repeats a single one"
        raise instruction.refuse("num-partition-mismatch", what, fix)
    raise instruction.refuse("shape-mismatch", what, "slice them to the same number of elements")
