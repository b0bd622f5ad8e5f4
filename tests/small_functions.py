"""Small random functions, and an unroller that visits every element. They judge the analyses by brute force."""

import itertools
import random

from penguin_ir import Access, Alloc, Axis, AxisType, Dialect, Function, GridAxis, If, Loop, Memory, Tensor, dtypes
from penguin_ir import instructions as ir
from penguin_ir.affine import ALWAYS, Expr, Predicate, tile_index
from penguin_ir.enums import ALUOpcode
from penguin_ir.targets import TRN1


class Maker:
    """Tensors are 2 blocks of 2 partitions by 8. With `plain`, there are no loops, branches or masks."""

    def __init__(self, seed, plain=False, programs=1):
        self.random, self.plain = random.Random(seed), plain
        grid = GridAxis.over("program", ((programs, AxisType.SPMD),))
        allocs = [Alloc(self.tensor()) for _ in range(2)]
        body = self.block([alloc.tensor for alloc in allocs], [grid.var] * (programs > 1), depth=0)
        self.function = Function("made", Dialect.beta1, TRN1, (grid,), (), [*allocs, *body])

    def tensor(self):
        return Tensor((2, 2, 8), dtypes.float32, Memory.sbuf, par_dim=1, name="t")

    def block(self, tensors, variables, depth):
        block = []
        for _ in range(8 if self.plain else self.random.randint(1, 4)):
            roll = 1 if self.plain or depth == 3 else self.random.random()
            if roll < 0.3:
                start = self.random.choice([Expr(), Expr(), Expr(1), *map(Expr.of, variables[-1:])])
                step = self.random.choice([1, 1, 1, 2, -1])
                stop = self.random.choice([Expr(2), Expr(4), *(Expr.of(var) + 1 for var in variables[-1:])])
                axis = Axis.over("i", AxisType.Sequential, *((start, stop) if step > 0 else (stop, start)), step)
                if axis.var.low <= axis.var.high:
                    block.append(Loop(axis, self.block(tensors, [*variables, axis.var], depth + 1)))
            elif roll < 0.4 and variables:
                body, orelse = (self.block(tensors, variables, depth + 1) for _ in range(2))
                block.append(If(self.condition(variables), body, self.random.choice([orelse, []])))
            elif roll < 0.47:
                block.append(Alloc(self.tensor(), self.random.choice([None, 0])))
                tensors = [*tensors, block[-1].tensor]
            else:
                block.append(self.instruction(tensors, variables))
        return block

    def condition(self, variables):
        var = Expr.of(self.random.choice(variables))
        return self.random.choice([Predicate.of(var - 1), Predicate.of(1 - var), Predicate.of(var % 2, True)])

    def instruction(self, tensors, variables):
        width = 4 if self.plain else self.random.choice([1, 2, 4, 8, 8])
        dst, src = (self.access(self.random.choice(tensors), variables, width) for _ in range(2))
        mask = ALWAYS
        if variables and self.random.random() < 0.2:
            limit = Predicate.of(5 - tile_index(1, width) - Expr.of(self.random.choice(variables)) * 2)
            mask = self.random.choice([limit, self.condition(variables)])
        roll = self.random.random()
        if roll < 0.25:
            return ir.MemsetOp(dst=dst, value=1.0, mask=mask)
        return ir.DMACopyOp(dst=dst, src=src, dst_rmw_op=ALUOpcode.add if roll < 0.4 else None, mask=mask)

    def access(self, tensor, variables, width):
        """Some are strided, reversed, or of the same bytes as 16-bit elements."""
        dtype, length = (dtypes.uint16, 16) if not self.plain and self.random.random() < 0.15 else (tensor.dtype, 8)
        step = 1 if self.plain else self.random.choice([1, 1, -1] + [2] * (2 * width <= length))
        reach = abs(step) * (width - 1)
        start = Expr(self.random.choice([0, 4])) if self.plain else self.index(variables, length - reach, width)
        column = start + tile_index(1, width) * step + (reach if step < 0 else 0)
        return Access(
            tensor, dtype, (2, 2, length), (self.index(variables, 2, 1), tile_index(0, 2), column), (2, width)
        )

    def index(self, variables, limit, stride):
        expr = Expr(self.random.randrange(2) * stride)
        for var in variables:
            expr += self.random.choice([Expr(), Expr(), Expr.of(var), Expr.of(var) * stride, Expr.of(var) // 2])
        return expr % limit


def unrolled(function):
    """Each run of each statement: the statement, the loops around it, and the values of all the variables."""

    def run(block, loops, values):
        for statement in block:
            if isinstance(statement, Loop):
                axis = statement.axis
                for value in range(axis.start.evaluate(values), axis.stop.evaluate(values), axis.step):
                    yield from run(statement.body, (*loops, statement), values | {axis.var: value})
            elif isinstance(statement, If):
                taken = statement.body if statement.condition.evaluate(values) else statement.orelse
                yield from run(taken, loops, values)
            else:
                yield statement, loops, values

    (grid,) = function.grid
    return (each for program in range(grid.size) for each in run(function.body, (), {grid.var: program}))


def bytes_of(access, values, mask=ALWAYS):
    """The offsets of the bytes that the access touches where the mask holds."""
    flat, size = access.flat_index(), access.dtype.itemsize
    found = set()
    for position in itertools.product(*map(range, access.shape)):
        point = values | {axis: position[axis.position] for axis in flat.tile_axes() | mask.tile_axes()}
        if mask.evaluate(point):
            first = flat.evaluate(point) * size
            found.update(range(first, first + size))
    return found
