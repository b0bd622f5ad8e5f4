"""Beta 1's rules that can be judged only once the whole kernel is traced."""

from __future__ import annotations

from nki_roundtrip.tracing.salvage import tolerating
from penguin_ir import Alloc, AxisType, Block, Function, If, Instruction, KernelError, Loop, Tensor, walk
from penguin_ir import instructions as ir
from penguin_ir.affine import Var
from penguin_ir.enums import LANGUAGE_ONLY_OPS


def checked(function: Function) -> Function:
    statements = list(walk(function.body))
    instructions = [statement for statement in statements if isinstance(statement, Instruction)]
    allocations = {statement.tensor: statement for statement in statements if isinstance(statement, Alloc)}
    tolerating(_check_outputs, function, instructions, allocations)
    is_placed = any(tensor.placement for tensor in allocations)
    if is_placed and not any(directive.name == "force_auto_alloc" for directive in function.directives):
        tolerating(_check_direct_allocation, instructions, allocations)
    for loop in statements:
        if isinstance(loop, Loop) and loop.axis.type is AxisType.Parallel and (loop.axis.trip_count or 0) > 1:
            tolerating(_check_overwrites, loop)
    return function


def _check_outputs(function: Function, instructions: list[Instruction], allocations: dict[Tensor, Alloc]) -> None:
    written = {access.tensor: instruction for instruction in instructions for access in instruction.written()}
    returned = function.returned_tensors()
    for tensor in function.parameters:
        if tensor.mutable and tensor in written and tensor not in returned:
            problem = f"the mutable parameter `{tensor.name}` is written but not returned"
            raise KernelError(
                "mutable-parameter-not-returned",
                problem,
                f"add `{tensor.name}` to the return statement",
                written[tensor].source,
            )
    for tensor, alloc in allocations.items():
        if tensor in returned and tensor not in written and alloc.fill is None and tensor.constant is None:
            raise KernelError(
                "tensor-output-not-written-to",
                f"`{tensor.name}` is returned but never written",
                f"store to `{tensor.name}`, and check that the loop around the store runs at least once",
                alloc.source,
            )


def _check_direct_allocation(instructions: list[Instruction], allocations: dict[Tensor, Alloc]) -> None:
    """With direct allocation the compiler makes no tiles of its own, so it can supply no hidden operand."""
    for tensor, alloc in allocations.items():
        if tensor.placement and alloc.fill is not None and not dict(alloc.hints).get("lazy_initialization"):
            raise KernelError(
                "tensor-creation-on-scratchpad-with-init-value-not-supported",
                f"`{tensor.name}` has both an address and an initial value",
                f"make it with nl.ndarray, then assign `{tensor.name}[...] = {alloc.fill}`",
                alloc.source,
            )
    for op in instructions:
        if (
            isinstance(op, ir.ActivationOp)
            and op.bias is None
            and op.op not in LANGUAGE_ONLY_OPS
            and op.dst.tensor.placement
        ):
            raise op.refuse(
                "bias-tensor-must-be-specified-in-allocation",
                f"writing the placed tile `{op.dst.tensor.name}` needs a bias",
                "call nisa.activation with a tile of zeros as bias",
            )
        if isinstance(op, ir.TransposeOp) and op.needs_tensor_engine and op.dst.tensor.placement:
            raise op.refuse(
                "transpose-on-tensor-engine-not-allowed-in-allocated-kernel",
                f"writing the placed tile `{op.dst.tensor.name}` needs an identity matrix",
                "allocate one, and call nisa.nc_matmul with it",
            )


def _check_overwrites(loop: Loop) -> None:
    """Refuses a write that every iteration makes to the same place, and that nothing in the loop reads."""
    var = loop.axis.var
    nested = list(walk(loop.body))
    harmless = {statement.tensor for statement in nested if isinstance(statement, Alloc)}
    for statement in nested:
        reads = statement.read() if isinstance(statement, Instruction) else statement.accesses()
        harmless.update(access.tensor for access in reads)
    for instruction in _unconditional(loop.body, var):
        for access in instruction.written():
            is_fixed = not access.indirect and var not in {*access.variables(), *instruction.mask.variables()}
            # A result that is made only for its reduction is thrown away.
            is_by_product = len(instruction.written()) > 1 or getattr(instruction, "reduce_op", None)
            if is_fixed and not instruction.writes_partly and not is_by_product and access.tensor not in harmless:
                raise KernelError(
                    "unexpected-output-dependencies",
                    f"each iteration of the affine_range `{var.name}` writes the same part of `{access.tensor.name}`",
                    f"index `{access.tensor.name}` by `{var.name}`, or use nl.sequential_range",
                    instruction.source,
                )


def _unconditional(block: Block, var: Var) -> list[Instruction]:
    """The instructions whose running does not depend on `var`."""
    found = []
    for statement in block:
        if isinstance(statement, Instruction):
            found.append(statement)
        elif isinstance(statement, If) and var in statement.condition.variables():
            continue
        elif not isinstance(statement, Loop) or var not in statement.axis.domain().variables():
            found += [instruction for nested in statement.blocks for instruction in _unconditional(nested, var)]
    return found
